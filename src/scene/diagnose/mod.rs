//! The user's own chains, replayed and judged.

mod exact;
mod files;
mod findings;
mod pair;
mod pictures;
mod tables;

use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;

use self::{files::FileOptions, findings::Findings, pair::Replay};
use super::{
    About, Camera, Change, Choice, Controls, Input, LAST_STEP, LaneReport, Picker, Scene, View,
    chains::{Ground, TargetOptions},
};
use crate::{
    figure::{Line, Panel, Tone},
    names,
    table::chains,
};

/// The files, what to plot, and what to judge them against.
#[derive(Args, Clone, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Settings {
    #[command(flatten)]
    #[serde(flatten)]
    files: FileOptions,
    /// The variable plotted across [default: x, or the first]
    #[arg(long, value_name = "NAME")]
    x: Option<String>,
    /// The variable plotted upwards [default: y, or the next]
    #[arg(long, value_name = "NAME")]
    y: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    target: TargetOptions,
}

impl Settings {
    fn ground(&self) -> Result<Option<Ground>> {
        let TargetOptions { target, density, log_density, window } = &self.target;
        if target.is_none() && density.is_none() && log_density.is_none() {
            ensure!(window.is_none(), "--window frames a target; give --target, --density or --log-density too");
            return Ok(None);
        }
        let target = self.target.target("")?;
        Ok(Some(Ground::new(target.clone(), self.target.window(&target)?)))
    }

    /// The places among `variables` of the two to plot. They are the same only if there is no other.
    fn pair(&self, variables: &[String]) -> Result<[usize; 2]> {
        let numbered: Vec<_> = variables.iter().enumerate().collect();
        let find = |typed: &str| match variables.iter().position(|name| name == typed) {
            Some(place) => Ok(place),
            None => names::find("variable", typed, &numbered, |(_, name)| name).map(|&(place, _)| place),
        };
        let [x, y] = [&self.x, &self.y].map(|typed| typed.as_deref().map(find).transpose());
        let (x, y) = (x?, y?);
        let otherwise = |name: &str, taken: Option<usize>| {
            let free = || (0..variables.len()).filter(move |&place| Some(place) != taken);
            let by_name = find(name).ok().filter(|&place| Some(place) != taken);
            by_name.or_else(|| free().min_by_key(|&place| variables[place] == "lp__")).unwrap_or(0)
        };
        let x = x.unwrap_or_else(|| otherwise("x", y.or(find("y").ok())));
        Ok([x, y.unwrap_or_else(|| otherwise("y", Some(x)))])
    }
}

#[derive(Clone)]
pub struct Diagnose {
    subject: Line,
    lanes: Vec<Replay>,
    step: u64,
}

impl Diagnose {
    fn variables(&self) -> &[String] {
        &self.lanes[0].findings.lane.variables
    }
}

impl Scene for Diagnose {
    type Settings = Settings;

    const ABOUT: About = About {
        name: "diagnose",
        title: "Your own chains",
        summary: "Replay and judge draws from R, Python or Stan: R-hat, ESS, and the exact answer if you name the target",
        explanation: "The steps replay your draws in order. The numbers and the verdict are of the whole file.\n\n\
            R-hat compares the halves of all the chains, and should be under 1.01. The bulk and tail ESS say how many \
            independent draws the chains are worth in the middle and at the 5% and 95% quantiles; each should be at \
            least 400. MCSE is the Monte Carlo standard error of the mean.\n\n\
            These can show that chains have not converged, but never that they converge to the right law. For that, \
            name the target with t, or type it with e: means, variances and probabilities are then tested against \
            their exact values.\n\n\
            Try v for the other views, and [ ] and { } for other variables.",
        unit: "draw",
        steps: LAST_STEP,
        speed: 100.0,
        views: &[
            View { name: "traces", summary: "two variables replayed, as a scatter and against time" },
            View { name: "table", summary: "every variable's mean, sd, quantiles, MCSE, ESS and R-hat" },
            View {
                name: "ranks",
                summary: "each chain's ranks among all the draws, which are flat if the chains agree",
            },
            View { name: "autocorrelation", summary: "how long the chains remember their past" },
            View { name: "marginals", summary: "histograms, and with a target the tests against its exact answers" },
        ],
        controls: Controls {
            knob: Some("variable"),
            second_knob: Some("other variable"),
            sampler: Some("variable"),
            target: Some("target"),
            density: true,
            ..Controls::NONE
        },
    };

    fn open(settings: &Settings, _seed: u64) -> Result<Self> {
        let ground = settings.ground()?.map(Arc::new);
        let replay = |lane: chains::Lane| {
            let pair = settings.pair(&lane.variables)?;
            Ok(Replay::new(Arc::new(Findings::new(lane)), pair, ground.clone()))
        };
        let lanes = settings.files.lanes()?.into_iter().map(replay).collect::<Result<_>>()?;
        Ok(Self { subject: settings.files.subject(), lanes, step: 0 })
    }

    fn advance(&mut self, steps: u64) {
        self.step += steps;
        self.lanes.iter_mut().for_each(|lane| lane.advance_to(self.step));
    }

    fn picture(&self, camera: Camera) -> Panel<'_> {
        // A table needs the whole width, so other lanes wait behind Tab.
        let camera = Camera { solo: camera.solo || camera.view == 1, ..camera };
        camera.lanes(self.lanes.len(), |index| {
            let lane = &self.lanes[index];
            (
                lane.findings.lane.name.clone(),
                tables::size(&lane.findings),
                pictures::view(lane, Tone::Lane(index), camera),
            )
        })
    }

    fn report(&self) -> Vec<LaneReport> {
        self.lanes.iter().map(|lane| lane.findings.report(lane.pair.trial.as_deref(), &lane.pair.verdict)).collect()
    }

    fn subject(&self) -> Line {
        self.subject.clone()
    }

    fn lanes(&self) -> usize {
        self.lanes.len()
    }

    fn last_step(&self) -> Option<u64> {
        self.lanes.iter().map(|lane| lane.findings.lane.length() as u64).max()
    }

    fn choices(&self, picker: Picker, _focus: usize) -> Vec<Choice> {
        let pair = &self.lanes[0].pair;
        if picker == Picker::Target {
            let in_use = pair.ground.as_ref().map_or("", |ground| ground.target.name());
            return Choice::targets(in_use);
        }
        let summaries = self.variables().iter().zip(&self.lanes[0].findings.summaries);
        summaries
            .map(|(name, summary)| Choice::new(name, &tables::in_brief(summary), &self.variables()[pair.places[0]]))
            .collect()
    }

    fn respond(&self, now: &Settings, input: Input, _focus: usize) -> Result<Option<Change<Settings>>> {
        if let Some(target) = TargetOptions::chosen(&input)? {
            return Ok(Some(Change::Continue(Settings { target, ..now.clone() })));
        }
        let (variables, places) = (self.variables(), self.lanes[0].pair.places);
        let turned = |axis: usize, notches: i32| {
            let place = (places[axis] as i64 + i64::from(notches)).rem_euclid(variables.len() as i64);
            (axis, variables[place as usize].clone())
        };
        let (axis, name) = match input {
            Input::Knob(notches) => turned(0, notches),
            Input::SecondKnob(notches) => turned(1, notches),
            Input::Chosen(Picker::Sampler, name) => (0, name),
            _ => return Ok(None),
        };
        // Taking the other axis's variable swaps the two.
        let mut names = places.map(|place| variables[place].clone());
        if names[1 - axis] == name {
            names.swap(0, 1);
        }
        names[axis] = name;
        let [x, y] = names.map(Some);
        let next = Settings { x, y, ..now.clone() };
        self.lanes.iter().try_for_each(|lane| next.pair(&lane.findings.lane.variables).map(drop))?;
        Ok(Some(Change::Continue(next)))
    }

    fn adjusts(from: &Settings, to: &Settings) -> bool {
        let all_but_the_pair =
            |settings: &Settings| toml::Table::try_from(Settings { x: None, y: None, ..settings.clone() }).ok();
        all_but_the_pair(from) == all_but_the_pair(to)
    }

    fn adjust(&mut self, to: &Settings) {
        for lane in &mut self.lanes {
            if let Ok(places) = to.pair(&lane.findings.lane.variables) {
                *lane = Replay::new(lane.findings.clone(), places, lane.pair.ground.clone());
                lane.advance_to(self.step);
            }
        }
    }
}
