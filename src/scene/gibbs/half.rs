//! Half of a Gibbs step: a line through the chain, the law along it, and the draw from that law.

use crate::{
    chains::Lane, model::conditional::Conditional, sampler::Event, scene::prelude::*, target::ConditionalForm,
};

/// The shares of a half-step at which the curve has risen, the move begins, and the draw is made.
const RISEN: f64 = 0.25;
const MOVING: f64 = 0.55;
const DRAWN: f64 = 0.85;

/// How the chain came to move along a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    /// By an exact draw from the law, to this place.
    Drawn(f64),
    /// By a slice move to this place, which keeps the law without drawing afresh from it.
    Sliced(f64),
}

#[derive(Clone)]
pub struct Half {
    pub axis: usize,
    pub from: Xy,
    pub moved: Move,
    pub law: Conditional,
    tone: Tone,
}

impl Half {
    /// The halves of a lane's latest step, if it moved along each axis in turn.
    pub fn both(lane: &Lane, index: usize) -> Option<[Self; 2]> {
        let events = &lane.story.as_ref()?.events;
        let half = |axis: usize| {
            let landing = |after: usize| {
                let landed = |event: &Event| if let Event::Landed { at } = event { Some(at[axis]) } else { None };
                events[after..].iter().find_map(landed)
            };
            let (from, moved) = events.iter().enumerate().find_map(|(place, event)| match *event {
                Event::Conditional { axis: along, from, to } if along == axis => Some((from, Move::Drawn(to[axis]))),
                Event::Sliced { axis: along, from, .. } if along == axis => Some((from, Move::Sliced(landing(place)?))),
                _ => None,
            })?;
            let (target, window) = (&lane.target, lane.problem.window);
            let through = oriented(axis, [moved.end(), from[1 - axis]]);
            let law = Conditional::along(&*target.density(), axis, through, window.side(axis));
            Some(Self { axis, from, moved, law, tone: Tone::Lane(index + 1 + 2 * axis) })
        };
        Some([half(0)?, half(1)?])
    }

    /// How far this half has been acted out when the whole step is at `phase`, once its turn has come.
    fn progress(&self, phase: f64) -> Option<f64> {
        Some((2.0 * phase - self.axis as f64).min(1.0)).filter(|&progress| progress >= 0.0)
    }

    /// Where this half has taken the chain, once it has begun.
    pub fn position(&self, phase: f64) -> Option<Xy> {
        let share = ((self.progress(phase)? - MOVING) / (DRAWN - MOVING)).clamp(0.0, 1.0);
        let along = Interval::new(self.from[self.axis], self.moved.end()).at(share);
        Some(oriented(self.axis, [along, self.from[1 - self.axis]]))
    }

    /// The law standing on its line in the map.
    pub fn standing<'a>(&self, window: Window, phase: f64) -> Vec<Layer<'a>> {
        let Some(progress) = self.progress(phase) else { return Vec::new() };
        let (base, across) = (self.from[1 - self.axis], window.side(1 - self.axis));
        let towards = if across.fraction(base) > 0.72 { -0.26 } else { 0.26 };
        let scale = towards * across.width() * (progress / RISEN).min(1.0) / self.law.peak();
        let curve = self.law.curve.iter().map(|&[place, height]| oriented(self.axis, [place, base + scale * height]));
        let strips = self.law.curve.array_windows().filter(|[[_, height], _]| *height > 0.01 * self.law.peak());
        let strips = strips.map(|&[[start, before], [end, after]]| {
            let top = base + scale * before.midpoint(after);
            let [x, y] = oriented(self.axis, [Interval::new(start, end), Interval::new(top.min(base), top.max(base))]);
            Window { x, y }
        });
        vec![
            Layer::Boxes(strips.collect(), self.tone, Fill::Wash),
            Layer::Path(curve.collect(), self.tone, Stroke::Solid),
        ]
    }

    /// The law on axes of its own, with the draw.
    pub fn plot<'a>(&self, window: Window, phase: f64) -> Plot<'a> {
        let heights = Axis::new("f", Interval::new(0.0, 1.1 * self.law.peak()));
        let area = self.law.curve.iter().map(|&[place, height]| (place, Interval::new(0.0, height))).collect();
        let drawn = self.position(phase).map(|at| {
            [
                Layer::Band(area, self.tone, Fill::Wash),
                Layer::Path(self.law.curve.clone(), self.tone, Stroke::Solid),
                Layer::Marker([at[self.axis], 0.0], Glyph::Disc, Tone::Ink),
            ]
        });
        Plot::new(Axis::new(AXES[self.axis], window.side(self.axis)), heights).with_all(drawn.into_iter().flatten())
    }

    /// What is given and what is drawn, over the law's mean and variance. Without a phase, no figures are shown.
    pub fn arithmetic(&self, form: Option<ConditionalForm>, phase: Option<f64>) -> Vec<Line> {
        let (name, other) = (AXES[self.axis], AXES[1 - self.axis]);
        let progress = phase.and_then(|phase| self.progress(phase));
        // Places are shown only as finely as the law's spread warrants.
        let spread = self.law.moments.map_or(1.0, |[_, variance]| variance.sqrt());
        let digits = |value| number::to_error(value, (0.99 * spread).min(0.5));
        let mut given = format!("{name} given {other}").tone(self.tone).bold();
        if progress.is_some() {
            given = given + format!(" = {}", number::fixed_or_small(self.from[1 - self.axis], 2)).tone(self.tone);
        }
        let (shape, formulas) = match form {
            Some(ConditionalForm::Normal(formulas)) => (" is normal", Some(formulas)),
            Some(ConditionalForm::NotNormal) => (" is not normal", None),
            None => ("", None),
        };
        let verb = if let Move::Drawn(_) = self.moved { "draw" } else { "slice to" };
        let outcome = |lead: String| {
            let end = |progress| if progress < DRAWN { "?".into() } else { digits(self.moved.end()) };
            progress.map_or_else(Phrase::default, |progress| lead.muted() + end(progress).bold())
        };
        let (long, short) = (outcome(format!("  {verb} {name} = ")), outcome(" → ".into()));
        let shaped = given.clone() + shape.muted();
        let heading = (shaped.clone() + long).or(shaped + short.clone()).or(given.clone() + short).or(given);
        let moment = |index: usize| {
            let label = ["  mean     ", "  variance "][index].muted();
            let formula = formulas.map(|formulas| formulas[index].to_owned());
            if progress.is_none() {
                return (label + formula.unwrap_or_default().muted()).into();
            }
            let figures = self.law.moments.map(|[mean, variance]| [digits(mean), number::significant(variance, 3)]);
            let figure = figures.map_or("none found".into(), |figures| figures[index].clone());
            let formula = formula.map_or_else(String::new, |formula| formula + " = ").muted();
            (label.clone() + formula + figure.clone().bold()).or(label + figure.bold())
        };
        vec![heading, moment(0), moment(1)]
    }
}

impl Move {
    fn end(self) -> f64 {
        let (Self::Drawn(to) | Self::Sliced(to)) = self;
        to
    }
}

/// What lies along and across the line, as x and y.
fn oriented<T>(axis: usize, [along, across]: [T; 2]) -> [T; 2] {
    if axis == 0 { [along, across] } else { [across, along] }
}
