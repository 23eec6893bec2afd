//! The options, and the keys that change them.

use crate::{
    framework::{ControlTable, LAST_STEP},
    model::ising::{Ising, Sampler},
    names,
    scene::prelude::*,
};

/// The two signs of the coupling, negative first.
pub const KINDS: [(&str, &str); 2] =
    [("ferromagnet", "J < 0: neighbours like to agree"), ("antiferromagnet", "J > 0: neighbours like to differ")];

const SAMPLERS: &[Sampler] = &[Sampler::Metropolis];
const COLDEST: f64 = 10.0;
/// A scan keeps a lattice at each of some tens of temperatures.
const LARGEST_SCANNED: usize = 1024;
/// The notches of β|J|, closest around the critical point.
const STRENGTHS: [f64; 20] =
    [0.0, 0.1, 0.2, 0.3, 0.35, 0.38, 0.4, 0.42, 0.43, 0.44, 0.45, 0.46, 0.48, 0.5, 0.55, 0.6, 0.7, 0.8, 1.0, 2.0];
const SIZES: [usize; 11] = [2, 4, 8, 16, 32, 64, 128, 500, 1000, 2048, 4096];

#[derive(Args, Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Settings {
    /// Spins along a side of the torus, from 2 to 4096 [default: 500, or 32 with --scan]
    #[arg(long, value_name = "M", value_parser = count::<usize>(2..=4096))]
    pub size: Option<usize>,
    /// The inverse temperature β; the critical point is 0.4407 / |J|
    #[arg(long, default_value = "0.44", value_parser = real(0.0..=COLDEST))]
    pub beta: f64,
    /// J in U = J Σ x x′: negative for the ferromagnet, positive for the antiferromagnet
    #[arg(long, value_name = "J", default_value = "-1", value_parser = real(-10.0..=10.0))]
    pub coupling: f64,
    /// The sampler of a lane; it can be repeated [default: metropolis]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sampler: Vec<Sampler>,
    /// The sweeps that estimates leave out, at the start and after each change of β
    #[arg(long, value_name = "N", default_value = "200", value_parser = count::<u64>(0..=LAST_STEP))]
    pub burn_in: u64,
    /// Also run a ladder of temperatures from β = 0, to draw the curves and estimate log Z
    #[arg(long)]
    pub scan: bool,
}

impl Settings {
    fn size(&self) -> usize {
        self.size.unwrap_or(if self.scan { 32 } else { 500 })
    }

    pub fn model(&self) -> Result<Ising> {
        let size = self.size();
        ensure!(
            self.coupling.abs() >= 1e-3,
            "--coupling must be at least 0.001 away from 0; for independent spins, use --beta 0"
        );
        ensure!(
            !self.scan || size <= LARGEST_SCANNED,
            "--scan keeps a lattice for every temperature, so --size can be at most {LARGEST_SCANNED}"
        );
        Ok(Ising { size, beta: self.beta, coupling: self.coupling })
    }

    pub fn samplers(&self) -> Vec<Sampler> {
        variants::lanes(&self.sampler, SAMPLERS)
    }

    pub fn controls<S: 'static>() -> ControlTable<S, Self> {
        let kinds = |now: &Self, _: &Focus<S>| {
            KINDS.map(|(name, summary)| Choice::new(name, summary, KINDS[usize::from(now.coupling > 0.0)].0)).into()
        };
        variants::controls("sampler", SAMPLERS)
            .within(|next: &mut Self| &mut next.sampler)
            .knob(Knob::Main, "β", Then::RestartIf(|next| next.scan), |next, notches, _| {
                let beta = |strength: f64| ((1e4 * strength / next.coupling.abs()).round() / 1e4).min(COLDEST);
                next.beta = turn(&STRENGTHS.map(beta), next.beta, notches);
                Ok(())
            })
            .knob(Knob::Second, "size", Then::Restart, |next, notches, _| {
                next.size = Some(turn(&SIZES, next.size(), notches));
                Ok(())
            })
            .picker(Picker::Target, "coupling", Then::Restart, kinds, |next, name, _| {
                let ferromagnet = names::find("coupling", name, &KINDS, |kind| kind.0)? == &KINDS[0];
                next.coupling = if ferromagnet { -next.coupling.abs() } else { next.coupling.abs() };
                Ok(())
            })
            .magnifying()
    }
}
