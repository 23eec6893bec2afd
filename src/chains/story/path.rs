//! A simulated path: of fixed length and then tested, or doubled until it turns and then drawn from.

use super::{
    Act, JUDGED, WORKING, along, said,
    trial::{ratio, verdict},
};
use crate::{
    figure::{Axis, Glyph, Layer, Line, Phrase, Plot, Stroke, Styled, Ticks, Tone, number},
    framework::Camera,
    geometry::{Interval, Xy},
    sampler::{Event, Role, Story},
};

/// The phase at which the particle sets off, and the one at which its path is complete.
const LAUNCHED: f64 = 0.1;
const TRAVELLED: f64 = 0.53;

/// Why a path stopped early, or of its own accord.
#[derive(Clone, Copy)]
enum Ending {
    Turned { ends: [Xy; 2], whole: bool },
    Diverged(Xy),
    Escaped(Xy),
}

/// A path, as far as it has been travelled.
#[derive(Default)]
struct Trail {
    /// Each stretch begins at the point that it grew from. A path of fixed length is one stretch.
    stretches: Vec<Vec<Xy>>,
    /// An arrow for the direction of each doubling.
    doublings: Vec<&'static str>,
    /// Each point with its error in energy.
    errors: Vec<(Xy, f64)>,
    ending: Option<Ending>,
}

impl Trail {
    fn of(story: &Story, share: f64) -> Self {
        let leaps = story.events.iter().filter(|event| matches!(event, Event::Leapt { .. })).count();
        let mut left = if share >= 1.0 { usize::MAX } else { (share * (leaps + 1) as f64).max(0.0) as usize };
        let (mut trail, mut ends) = (Self { stretches: vec![vec![story.from]], ..Self::default() }, [story.from; 2]);
        for event in &story.events {
            match *event {
                _ if left == 0 => break,
                Event::Doubled { forwards } => {
                    trail.stretches.push(vec![ends[usize::from(forwards)]]);
                    trail.doublings.push(if forwards { "→" } else { "←" });
                }
                Event::Leapt { at, time, energy_error } => {
                    left -= 1;
                    ends[usize::from(time > 0)] = at;
                    trail.stretches.last_mut().into_iter().for_each(|stretch| stretch.push(at));
                    trail.errors.push((at, energy_error));
                }
                Event::Turned { ends, whole } => trail.ending = Some(Ending::Turned { ends, whole }),
                Event::Diverged { at } => trail.ending = Some(Ending::Diverged(at)),
                Event::Escaped { at } => trail.ending = Some(Ending::Escaped(at)),
                _ => {}
            }
        }
        trail
    }

    fn tip(&self) -> Option<Xy> {
        self.stretches.last()?.last().copied()
    }

    /// The path and its points. A last stretch that went wrong is drawn as thrown away.
    fn draw(&self, (tone, meaning): (Tone, &'static str), act: &mut Act) {
        if let (Some(Ending::Turned { ends, .. }), true) = (self.ending, act.slow) {
            act.mark(Layer::Path(ends.into(), WORKING, Stroke::Dashed), "the ends that have begun to close in");
        }
        let spoilt = !matches!(self.ending, None | Some(Ending::Turned { whole: true, .. }));
        for (index, stretch) in self.stretches.iter().enumerate().rev() {
            match spoilt && index + 1 == self.stretches.len() {
                true => act.line(stretch.clone(), Tone::Reject, "a stretch of path that is thrown away"),
                false => act.line(stretch.clone(), tone, meaning),
            }
        }
        match (self.ending, self.tip()) {
            // The point that a divergence reaches is usually far off the map, so the last sound one is marked.
            (Some(Ending::Diverged(at)), Some(tip)) => {
                act.mark(Layer::Path(vec![tip, at], Tone::Reject, Stroke::Dashed), "the path flew off this way");
                act.cross(tip, "the path was rejected from here on");
            }
            (Some(Ending::Escaped(at)), Some(tip)) => act.attempt(tip, at, 1.0, Some(false)),
            _ => {}
        }
    }

    /// Why it stopped, in a word.
    fn reason(&self) -> Option<Phrase> {
        Some(match self.ending? {
            Ending::Turned { .. } => "U-turn".into(),
            Ending::Diverged(_) => "diverged".tone(Tone::Reject),
            Ending::Escaped(_) => "outside".tone(Tone::Reject),
        })
    }

    fn ending(&self) -> Option<Line> {
        let (tone, wordings) = match self.ending? {
            Ending::Turned { whole: true, .. } => {
                (Tone::Warn, ["U-turn: the ends are closing in, so stop", "U-turn: ends closing in", "U-turn: stop"])
            }
            Ending::Turned { .. } => (
                Tone::Warn,
                ["U-turn inside the last doubling: drop it", "U-turn in last: dropped", "U-turn: last cut"],
            ),
            Ending::Diverged(_) => {
                (Tone::Reject, ["divergence: the energy error passed 1,000", "divergence: ΔH > 1,000", "divergence"])
            }
            Ending::Escaped(_) => {
                (Tone::Reject, ["the path left the support", "it left the support", "left the support"])
            }
        };
        Some(said(wordings.map(|words| words.tone(tone))))
    }
}

/// The share of the path that has been travelled at this phase; negative before the start.
fn travelled(phase: f64) -> f64 {
    (phase - LAUNCHED) / (TRAVELLED - LAUNCHED)
}

/// The error in energy along a simulated path, if the step has one.
pub fn energy<'a>(story: &Story, camera: Camera) -> Option<Plot<'a>> {
    matches!(story.events.first(), Some(Event::Launched { .. })).then(|| {
        let leaps = story.events.iter().filter_map(|event| match *event {
            Event::Leapt { time, energy_error, .. } => Some([time as f64, energy_error]),
            _ => None,
        });
        let mut errors: Vec<Xy> = std::iter::once([0.0; 2]).chain(leaps).collect();
        let spanning = |axis: usize, least| {
            Interval::spanning(errors.iter().map(|error| error[axis])).map_or(least, |span| span.union(least))
        };
        let times = Axis::new("step", spanning(0, Interval::new(0.0, 1.0)).padded(0.03)).ticks(Ticks::Whole);
        let plot = Plot::new(times, Axis::new("ΔH", spanning(1, Interval::around(0.0, 0.5)).padded(0.05)));
        errors.truncate(1 + Trail::of(story, travelled(super::phase(story, camera))).errors.len());
        errors.sort_by(|a, b| a[0].total_cmp(&b[0]));
        plot.with(Layer::Level(0.0, Tone::Faint).means("no error in energy"))
            .with(Layer::Path(errors, Tone::Ink, Stroke::Solid).means("ΔH, the error in energy along the path"))
    })
}

fn signed(value: f64) -> Phrase {
    format!("{}{}", if value > 0.0 { "+" } else { "" }, number::significant(value, 2)).bold()
}

fn energy_row(error: f64) -> Line {
    ("energy error ΔH = ".muted() + signed(error)).or("ΔH = ".muted() + signed(error))
}

pub fn act(story: &Story, phase: f64, act: &mut Act) {
    let Some(&Event::Launched { velocity, step, steady }) = story.events.first() else { return };
    let (from, judged) = (story.from, phase >= JUDGED);
    let share = travelled(phase);
    let trail = Trail::of(story, share);
    act.here = if judged { story.to } else { from };
    act.cue(Role::Prepare, "");
    if act.slow && share < 0.2 {
        // As far as two steps would go on level ground.
        let ahead = [0, 1].map(|axis| from[axis] + 2.0 * step * velocity[axis]);
        act.arrow(
            [from, along(from, ahead, phase / LAUNCHED)],
            if steady { "" } else { "push" },
            "the way that it sets off",
        );
    }
    let is_rejected = judged && story.test().is_some_and(|test| !test.accepted);
    let look = match judged {
        false => (Tone::Muted, "the simulated path"),
        true if is_rejected => (Tone::Reject, "a path whose end was rejected"),
        true => (Tone::Accept, "the path just travelled"),
    };
    trail.draw(look, act);
    if steady && act.slow {
        let hops = trail.errors.iter().map(|&(at, _)| (at, 1.0));
        act.mark(Layer::Discs(hops.collect(), Tone::Ink), "the end of each hop: at one speed, all are as long");
        let highest = trail.errors.iter().map(|&(at, _)| at).max_by(|a, b| a[1].total_cmp(&b[1]));
        act.names.extend(highest.filter(|_| share >= 1.0).map(|at| (at, "  equal hops: one speed  ")));
    }
    if let Some(tip) = trail.tip().filter(|_| trail.ending.is_none() && (is_rejected || !judged)) {
        act.offer = story.test().map(|_| tip);
        match is_rejected {
            true => act.cross(tip, "the proposal just rejected"),
            false => act.mark(Layer::Marker(tip, Glyph::Ring, Tone::Ink), "the end of the path"),
        }
    }

    let (steps, size) = (number::counted(trail.errors.len(), "step"), number::significant(step, 2));
    act.caption = Some(match (share < 0.0, steady) {
        (true, false) => said(["a random push: the arrow is the momentum", "a random momentum"]),
        (true, true) => said(["a random direction, at unit speed", "a random direction"]),
        (false, false) => said([format!("leapfrog: {steps} of ε = {size}"), format!("{steps} of ε = {size}"), steps]),
        (false, true) => {
            said([format!("steered uphill: {steps} of ε = {size}"), format!("{steps} of ε = {size}"), steps])
        }
    });
    if share < 0.0 {
        return;
    }
    let so_far = match story.test() {
        Some(_) => trail.reason().unwrap_or_else(|| number::count(trail.errors.len() as u64).into()),
        None => super::times(trail.doublings.len().max(1)).into(),
    };
    act.cue(Role::Leap, so_far);
    match story.test() {
        _ if share < 1.0 => {}
        Some(test) => act.trial(test, phase),
        None => act.cue(Role::Turn, trail.reason().unwrap_or_else(|| "too long".into())),
    }
    act.cues.extend(story.events.iter().find_map(|event| match *event {
        Event::Chosen { among, .. } if judged => Some((Role::Choose, format!("1 of {among}").into())),
        _ => None,
    }));
    let latest = energy_row(trail.errors.last().map_or(0.0, |&(_, error)| error));
    act.rows = match story.test() {
        Some(test) if share >= 1.0 => {
            let alpha = ratio(test.alpha());
            let alpha = match trail.ending {
                None => ("α = min(1, exp(−ΔH)) = ".muted() + alpha.clone())
                    .or(if test.alpha() < 1.0 { "α = exp(−ΔH) = " } else { "ΔH ≤ 0, so α = " }.muted() + alpha.clone())
                    .or("α = ".muted() + alpha),
                Some(_) => ("α = ".muted() + alpha).into(),
            };
            vec![trail.ending().unwrap_or(latest), alpha, verdict(test, judged)]
        }
        Some(_) => vec![latest],
        None => doubling_rows(story, &trail, if share < 1.0 { Some(latest) } else { None }, judged),
    };
}

/// The doublings so far; then how the path is going, or why it stopped; and the point drawn.
fn doubling_rows(story: &Story, trail: &Trail, going: Option<Line>, judged: bool) -> Vec<Line> {
    let (spaced, tight) = (trail.doublings.join(" ").bold(), trail.doublings.concat().bold());
    let doublings = ("doubled in time: ".muted() + spaced.clone()).or("doubled ".muted() + spaced).or(tight);
    let limit = || {
        said(
            ["no U-turn within the greatest depth", "greatest depth reached", "depth reached"]
                .map(|words| words.tone(Tone::Warn)),
        )
    };
    let chosen = story.events.iter().find_map(|event| match *event {
        Event::Chosen { at, among } if judged => {
            let error = trail.errors.iter().find(|&&(point, _)| point == at).map_or(0.0, |&(_, error)| error);
            let (sign, tone) = if story.accepted { ("✓", Tone::Accept) } else { ("stays:", Tone::Warn) };
            let drew = format!("{sign} drew 1 of {among}").tone(tone).bold();
            Some(
                (drew.clone() + " by weight exp(−ΔH); its ΔH = ".muted() + signed(error))
                    .or(drew.clone() + ", ΔH ".muted() + signed(error))
                    .or(drew),
            )
        }
        _ => None,
    });
    vec![doublings, going.or_else(|| trail.ending()).unwrap_or_else(limit), chosen.unwrap_or_default()]
}
