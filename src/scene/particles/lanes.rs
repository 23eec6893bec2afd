//! A lane for each method, and the numbers that it has behind `n`.

use super::{Lane, Particles};
use crate::{
    particle::{Ensemble, Progress},
    scene::prelude::*,
};

impl Lane {
    /// A method keeps its colour whatever its company.
    pub fn tone(&self) -> Tone {
        Tone::Lane(self.ensemble.method.colour)
    }

    pub fn name(&self) -> Phrase {
        self.ensemble.method.name.tone(self.tone()).bold()
    }
}

impl Particles {
    /// The lanes on screen.
    pub(super) fn shown(&self, camera: Camera) -> &[Lane] {
        if camera.solo { &self.lanes[camera.focus..=camera.focus] } else { &self.lanes }
    }

    /// One plot in each lane, over a chart that compares them. The numbers take the place of the chart.
    pub(super) fn side_by_side<'a>(
        &'a self,
        camera: Camera,
        plot: impl Fn(&'a Lane) -> Slot<'a>,
        chart: Option<Slot<'a>>,
    ) -> Panel<'a> {
        let lanes = camera.lanes_in(self.lanes.iter().map(Lane::tone), |index| {
            let lane @ Lane { ensemble, .. } = &self.lanes[index];
            let body = [
                Panel::line(status(ensemble)).slot().part(Part::Numbers),
                plot(lane).at_least(5).weight(1).priority(Priority::High),
                Panel::Lines(readouts(ensemble, self.estimates(lane))).slot().part(Part::Numbers),
                Panel::line(cost(ensemble)).slot().priority(Priority::Low).part(Part::Numbers),
            ];
            (ensemble.method.name.to_owned(), ensemble.method.gist.muted().into(), Panel::rows(body))
        });
        let chart = chart.filter(|_| !camera.shows(Part::Numbers));
        let slots = [lanes.slot().weight(3).priority(Priority::Essential), Slot::gap()];
        // Without their maps the lanes are only headings, and the chart names them itself.
        let slots = slots.into_iter().skip(usize::from(chart.is_some() && !camera.shows(Part::Map)));
        Panel::rows(slots.chain(chart).chain([self.exact()]))
    }

    /// The exact answers. Why one is missing belongs to the plain picture.
    pub(super) fn exact<'a>(&self) -> Slot<'a> {
        let mut means = words::exact(&self.target, &self.problem.quantities[..2]);
        let Ok(log_z) = self.target.log_z() else { return Panel::line(means).slot() };
        let log_z = "  log Z = ".tone(Tone::Truth) + number::fixed(log_z, 4).tone(Tone::Truth).bold();
        let with_means = means.0.pop().unwrap_or_default() + log_z.clone();
        Panel::line(with_means.or("▸ exact".tone(Tone::Truth) + log_z)).slot().part(Part::Numbers)
    }
}

/// What the method is doing.
fn status(ensemble: &Ensemble) -> Line {
    let wordings = match ensemble.progress() {
        _ if ensemble.method.is_approximation => return "an approximation".tone(Tone::Warn).into(),
        Progress::Batches(batch) => {
            let batch = number::count(batch);
            [
                format!("draws from q, weighed by f/q: batch {batch}"),
                format!("batch {batch} from q"),
                format!("batch {batch}"),
            ]
        }
        Progress::Temperature(lambda) => {
            let lambda = number::fixed(lambda, 3);
            [format!("moving from q to f: λ = {lambda}"), format!("q to f: λ = {lambda}"), format!("λ = {lambda}")]
        }
        Progress::Enclosed(share) => {
            let share = format!("{}%", number::significant(100.0 * share, 2));
            [format!("live particles in the top {share} of q"), format!("in top {share} of q"), format!("top {share}")]
        }
        Progress::Moving | Progress::Finished => ["finished"; 3].map(String::from),
    };
    wordings.into_iter().map(Styled::muted).collect()
}

fn readouts(ensemble: &Ensemble, estimates: &[Estimate]) -> Vec<Line> {
    let log_z = match ensemble.method.is_approximation {
        true => "log Z: not given".muted().into(),
        false => ["log Z", "lnZ"].into_iter().flat_map(|name| readout::estimate(name, &estimates[2]).0).collect(),
    };
    vec![readout::estimate("E[x]", &estimates[0]), readout::estimate("E[y]", &estimates[1]), log_z]
}

pub fn cost(ensemble: &Ensemble) -> Line {
    let (particles, work) = (number::count(ensemble.particles as u64), number::compact(ensemble.evaluations as f64));
    let wordings = [
        format!("{particles} particles, {work} evaluations"),
        format!("N={particles}, {work} evals"),
        format!("{work} evals"),
    ];
    wordings.into_iter().map(Phrase::from).map(Styled::muted).collect()
}
