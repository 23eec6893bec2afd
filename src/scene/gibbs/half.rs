//! Half of a Gibbs step: a line through the chain, the law along it, and the draw from that law.

use crate::{
    chains::{Lane, story},
    model::conditional::Conditional,
    sampler::Event,
    scene::prelude::*,
    target::ConditionalForm,
};

/// The share of a half-step at which a draw is made. A slice move lands at its end.
const DRAWN: f64 = 0.8;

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
}

impl Half {
    /// The halves of a lane's latest step, if it moved along each axis in turn.
    pub fn both(lane: &Lane) -> Option<[Self; 2]> {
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
            Some(Self { axis, from, moved, law })
        };
        Some([half(0)?, half(1)?])
    }

    /// Whether it is over at this phase of the step, once its turn has come.
    fn is_over(&self, lane: &Lane, phase: f64) -> Option<bool> {
        let end = if let Move::Drawn(_) = self.moved { DRAWN } else { 1.0 };
        Some(story::progress(lane.story.as_ref()?, self.axis, phase)? >= end)
    }

    /// The law on axes of its own, with the draw.
    pub fn plot<'a>(&self, lane: &Lane, phase: f64) -> Plot<'a> {
        let area = self.law.curve.iter().map(|&[place, height]| (place, Interval::new(0.0, height))).collect();
        let drawn = self.is_over(lane, phase).map(|is_over| {
            let at = if is_over { self.moved.end() } else { self.from[self.axis] };
            [
                Layer::Band(area, Tone::Warn, Fill::Soft).means("the target's height along the line of the move"),
                Layer::Marker([at, 0.0], Glyph::Disc, Tone::Ink).means("where the chain is now"),
            ]
        });
        let places = Axis::new(&lane.problem.variables[self.axis], lane.problem.window.side(self.axis));
        let (shape, kink) = match lane.target.conditional(self.axis) {
            Some(ConditionalForm::Normal(_)) => (": a bell", None),
            Some(ConditionalForm::Kinked(place)) => (": no bell", Some(place)),
            None => ("", None),
        };
        let kink = kink.filter(|_| drawn.is_some()).and_then(|kink| {
            let &at = self.law.curve.iter().find(|[place, _]| *place >= kink)?;
            Some(Layer::Label(at, " ← kink".into(), Tone::Ink, Anchor::Start))
        });
        let [name, other] = [self.axis, 1 - self.axis].map(|axis| &lane.problem.variables[axis]);
        Plot::new(places, Axis::hidden(Interval::new(0.0, 1.1 * self.law.peak())))
            .titled(format!("{} {name}, given {other}{shape}", ["first", "then"][self.axis]).bold())
            .with_all(drawn.into_iter().flatten())
            .with_all(kink)
    }

    /// What is given and what is drawn, over the law's mean and variance. Without a phase, no figures are shown.
    pub fn arithmetic(&self, lane: &Lane, phase: Option<f64>) -> Vec<Line> {
        let (name, other) = (&lane.problem.variables[self.axis], &lane.problem.variables[1 - self.axis]);
        let is_over = phase.and_then(|phase| self.is_over(lane, phase));
        // Places are shown only as finely as the law's spread warrants.
        let spread = self.law.moments.map_or(1.0, |[_, variance]| variance.sqrt());
        let digits = |value| number::to_error(value, (0.99 * spread).min(0.5));
        let mut given = format!("{name} given {other}").bold();
        if is_over.is_some() {
            given = given + format!(" = {}", number::fixed_or_small(self.from[1 - self.axis], 2));
        }
        let (shape, formulas) = match lane.target.conditional(self.axis) {
            Some(ConditionalForm::Normal(formulas)) => (" is normal", Some(formulas)),
            Some(ConditionalForm::Kinked(_)) => (" is not normal", None),
            None => ("", None),
        };
        let verb = if let Move::Drawn(_) = self.moved { "draw" } else { "slice to" };
        let outcome = |lead: String| {
            let end = |is_over| if is_over { digits(self.moved.end()) } else { "?".into() };
            is_over.map_or_else(Phrase::default, |is_over| lead.muted() + end(is_over).bold())
        };
        let (long, short) = (outcome(format!("  {verb} {name} = ")), outcome(" → ".into()));
        let shaped = given.clone() + shape.muted();
        let heading = (shaped.clone() + long).or(shaped + short.clone()).or(given.clone() + short).or(given);
        let moment = |index: usize| {
            let label = ["  mean     ", "  variance "][index].muted();
            let formula = formulas.map(|formulas| formulas[index].to_owned());
            if is_over.is_none() {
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
