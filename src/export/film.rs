//! A stretch of a run as an animated GIF.

use std::sync::Arc;

use anyhow::Result;

use super::Screen;
use crate::{
    framework::Motion,
    render::{
        Theme,
        encode::gif::{Animation, TICKS_A_SECOND},
        layout::Alphabet,
        vector::Canvas,
    },
    run::Speed,
    stage::Stage,
};

/// The longest that a film lasts.
const SECONDS: f64 = 10.0;

/// The steps that a film shows, and how quickly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Film {
    /// The step at which it opens.
    pub from: u64,
    to: u64,
    /// Steps a second.
    rate: f64,
}

impl Film {
    /// All the steps from one to another: at `speed`, or faster if that would take too long.
    pub fn new(from: u64, to: u64, speed: Speed) -> Self {
        let needed = to.saturating_sub(from) as f64 / SECONDS;
        Self { from: from.min(to), to, rate: if speed == Speed::Max { needed } else { speed.rate().max(needed) } }
    }

    /// As many of the steps before `to` as there is time for at `speed`.
    pub fn ending_at(to: u64, speed: Speed) -> Self {
        Self::new(to.saturating_sub(Self::steps_at(speed)), to, speed)
    }

    /// How many steps there is time for.
    pub fn steps_at(speed: Speed) -> u64 {
        ((speed.rate() * SECONDS) as u64).max(1)
    }

    /// The step on screen so many ticks in, and how it is to be shown.
    fn at(self, tick: u32) -> (u64, Motion) {
        let steps = f64::from(tick) * self.rate / f64::from(TICKS_A_SECOND);
        let step = self.from.saturating_add(steps as u64);
        match self.rate {
            // A step is acted out in the first four fifths of its time.
            ..=2.0 => (step.saturating_add(1).min(self.to), Motion::Slow((1.25 * steps.fract()).min(1.0))),
            ..=100.0 => (step, Motion::Steady),
            _ => (step, Motion::Fast),
        }
    }

    /// The GIF. It takes `stage` on from the first step to the last, and `progress` hears the share that is done.
    pub fn shoot(self, stage: &mut Stage, theme: Theme, screen: Screen, progress: impl Fn(f64)) -> Result<Vec<u8>> {
        let ticks = ((self.to - self.from) as f64 / self.rate * f64::from(TICKS_A_SECOND)).round() as u32;
        let (cell, mut canvas, mut animation) = (screen.cell(10, 1920), Canvas::default(), Animation::default());
        let (mut tick, at_rest) = (0, stage.camera.motion);
        loop {
            let is_last = tick + 1 >= ticks || stage.run.step >= stage.run.last_step();
            let (step, pace) = if is_last { (self.to, at_rest) } else { self.at(tick) };
            Arc::make_mut(&mut stage.run).advance_to(step, &stage.score);
            stage.camera.motion = pace;
            tick += screen.sheet(stage, Alphabet::Unicode, |sheet| {
                // The end is held for a moment before the film begins again, if there is time.
                let spare = (SECONDS as u32 * TICKS_A_SECOND).saturating_sub(tick).clamp(1, TICKS_A_SECOND);
                animation.push(canvas.sheet(sheet, theme, cell), if is_last { spare } else { 1 })
            })?;
            if is_last {
                return Ok(animation.finish()?);
            }
            progress(f64::from(tick) / f64::from(ticks));
        }
    }
}
