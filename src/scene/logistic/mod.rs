//! Bayes without a closed form: logistic regression, on Challenger or on the user's data.

mod curves;
mod lane;
mod pictures;
mod settings;
mod study;

use std::{convert::Infallible, sync::Arc};

use anyhow::{Result, ensure};

use self::{lane::Lane, settings::Settings, study::Study};
use super::{
    About, Camera, Change, Choice, Controls, DrawSink, Draws, Input, LaneReport, Picker, Scene, View, datafile,
    readout, values::turn,
};
use crate::{
    figure::{Line, Panel, Priority, Styled, number},
    random::Stream,
    sampler::Spec,
};

const MOST_LANES: usize = 8;

#[derive(Clone)]
pub struct Logistic {
    study: Arc<Study>,
    lanes: Vec<Lane>,
}

impl Scene for Logistic {
    type Settings = Settings;

    const ABOUT: About = About {
        name: "logistic",
        title: "Every draw is a curve",
        summary: "Bayesian logistic regression, on the Challenger flights or on your own data",
        explanation: "The chance of the outcome is 1 / (1 + exp(−θᵀx)). With a normal prior the posterior of θ has no \
            closed form, so a chain explores it. Each point that the chain visits is one curve through the data, and \
            the spread of the curves is what the data leave unknown.\n\n\
            The predictive averages the chance over all the curves. The plug-in takes it from the one curve of the \
            maximum likelihood estimate (MLE), and so is too sure far from the data. The Laplace approximation is the \
            normal law fitted at the posterior's peak. The evidence, p(y), comes from bridge sampling between the two.\n\n\
            Try v for the other views, { } to move the point of prediction, and [ ] for the prior's width.",
        unit: "step",
        steps: 10_000,
        speed: 20.0,
        views: &[
            View { name: "fit", summary: "the chain among the coefficients, and each draw's curve over the data" },
            View { name: "predictive", summary: "the predictive against the plug-in, at a chosen point" },
            View { name: "coefficients", summary: "credible intervals, the MLE and the Laplace approximation" },
            View { name: "evidence", summary: "the log evidence with its error bar, closing on the truth" },
        ],
        controls: Controls {
            knob: Some("prior"),
            second_knob: Some("predict at"),
            sampler: Some("sampler"),
            target: Some("predictor"),
            ..Controls::NONE
        },
    };

    fn open(settings: &Settings, seed: u64) -> Result<Self> {
        ensure!(settings.sampler.len() <= MOST_LANES, "--sampler can be given at most {MOST_LANES} times");
        let study = Arc::new(Study::new(settings)?);
        let mut specs: Vec<Spec> = settings.sampler.iter().map(|typed| typed.value.clone()).collect();
        if specs.is_empty() {
            specs.push(study.default_sampler().parse()?);
        }
        let lane = |(spec, index)| Lane::new(&study, spec, settings.burn_in, Stream::new(seed).child(index));
        Ok(Self { lanes: specs.iter().zip(0..).map(lane).collect::<Result<_>>()?, study })
    }

    fn advance(&mut self, steps: u64) {
        for lane in &mut self.lanes {
            let Ok(()) = lane.advance(steps, |_, _, _| Ok::<_, Infallible>(()));
        }
    }

    fn picture(&self, camera: Camera) -> Panel<'_> {
        // One lane needs the whole width, so the others wait behind Tab.
        Camera { solo: true, ..camera }.lanes(self.lanes.len(), |index| {
            let lane = &self.lanes[index];
            let view = match camera.view {
                _ if self.study.plotted.is_none() && camera.view < 2 => pictures::coefficients(lane),
                0 => curves::fit(lane, camera),
                1 => curves::predictive(lane),
                2 => pictures::coefficients(lane),
                _ => pictures::evidence(lane),
            };
            let notes = [lane.troubles(), self.study.notes.clone()].concat();
            let view = view.slot().weight(1).priority(Priority::Essential);
            // The evidence's view gives the reason itself.
            let withheld = self.study.quadrature.as_ref().err().filter(|_| camera.view < 3);
            let withheld =
                withheld.map(|reason| Panel::line(reason.to_string().muted().or("no exact answer".muted())).slot());
            let body = Panel::rows(datafile::notes(&notes).chain([view]).chain(withheld));
            (lane.chain.spec().to_string(), readout::acceptance(lane.acceptance()), body)
        })
    }

    fn report(&self) -> Vec<LaneReport> {
        self.lanes.iter().map(Lane::report).collect()
    }

    fn subject(&self) -> Line {
        let rows = format!("n = {}", number::count(self.study.rows as u64));
        let source = &self.study.source;
        format!("{source}; {rows}").or(source.clone()).or(rows)
    }

    fn lanes(&self) -> usize {
        self.lanes.len()
    }

    fn bytes(&self) -> usize {
        self.lanes.iter().map(Lane::bytes).sum()
    }

    fn choices(&self, picker: Picker, focus: usize) -> Vec<Choice> {
        let slopes = &self.study.coefficients[1..];
        if picker == Picker::Target {
            return slopes
                .iter()
                .map(|slope| Choice::new(&slope.name, "plot this predictor", &slopes[0].name))
                .collect();
        }
        let runs = |entry| Lane::new(&self.study, &Spec::from(entry), 0, Stream::new(0)).is_ok();
        Choice::samplers(self.lanes[focus].chain.spec(), runs)
    }

    fn respond(&self, now: &Settings, input: Input, focus: usize) -> Result<Option<Change<Settings>>> {
        let mut next = now.clone();
        match (input, &self.study.plotted) {
            (Input::Knob(notches), _) => {
                next.prior_sd = turn(&[0.1, 0.25, 0.5, 1.0, 1.5, 2.5, 5.0, 10.0, 25.0, 100.0], now.prior_sd, notches);
                return Ok(Some(Change::Continue(next)));
            }
            (Input::SecondKnob(notches), Some(plotted)) => {
                let stride = 10_f64.powf((plotted.extent.width() / 15.0).log10().round());
                let at = ((self.study.question.at[0] / stride).round() + f64::from(notches)) * stride;
                next.at.retain(|place| {
                    place.value.column.as_ref().is_some_and(|name| !name.eq_ignore_ascii_case(&plotted.name))
                });
                next.at.push(number::plain(at).parse().map_err(anyhow::Error::msg)?);
                return Ok(Some(Change::Continue(next)));
            }
            (Input::Chosen(Picker::Sampler, name), _) => {
                let specs = self.lanes.iter().map(|lane| lane.chain.spec().to_string().parse());
                next.sampler = specs.collect::<Result<_, _>>()?;
                next.sampler[focus] = name.parse()?;
            }
            (Input::Chosen(Picker::Target, name), Some(_)) => {
                let slopes = &self.study.coefficients[1..];
                let first = &crate::names::find("predictor", &name, slopes, |slope| &slope.name)?.name;
                next.predictor = slopes.iter().map(|slope| slope.name.clone()).collect();
                next.predictor.sort_by_key(|name| name != first);
                next.at.retain(|place| place.value.column.is_some());
            }
            _ => return Ok(None),
        }
        Ok(Some(Change::Restart(next)))
    }

    fn advance_into(&mut self, steps: u64, sink: &mut DrawSink) -> Result<()> {
        let variables: Vec<_> = self.study.coefficients.iter().map(|coefficient| &coefficient.name[..]).collect();
        self.lanes.iter_mut().try_for_each(|lane| {
            let name = lane.chain.spec().to_string();
            lane.advance(steps, |first, values, accepted| {
                sink(Draws { lane: &name, chain: 1, first, variables: &variables, values, accepted: &[accepted] })
            })
        })
    }
}
