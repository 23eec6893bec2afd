//! The options, and the keys that change them.

use std::str::FromStr;

use anyhow::{Context, anyhow};

use super::lane::Method;
use crate::{
    framework::ControlTable,
    model::option::{Contract, Dynamics, Heston, Payoff},
    names,
    scene::prelude::*,
};

const METHODS: &[Method] = &[Method::Plain, Method::Antithetic, Method::Control];
const VOLATILITY: f64 = 0.2;
const VOLATILITIES: [f64; 11] = [0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.61, 0.8, 1.0, 1.5];
const PERIODS: [usize; 9] = [1, 2, 4, 8, 12, 26, 52, 252, 1000];
const MODELS: [(&str, &str); 2] =
    [("gbm", "Geometric Brownian motion: Black and Scholes's model"), ("heston", "A volatility that is itself random")];

/// Heston's parameters, or none for geometric Brownian motion.
#[derive(Clone, Copy, Debug)]
pub struct Model(Option<Heston>);

impl FromStr for Model {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, parameters) = text.split_once(':').unwrap_or((text, ""));
        if names::find("model", name, &MODELS, |model| model.0)? == &MODELS[0] {
            ensure!(parameters.trim().is_empty(), "gbm has no parameters of its own; use --volatility");
            return Ok(Self(None));
        }
        let mut heston = Heston::default();
        for pair in parameters.split(',').filter(|pair| !pair.trim().is_empty()) {
            let (key, value) =
                pair.split_once('=').context("write each parameter as key=value, such as heston:xi=0.5")?;
            let (field, range) =
                match *names::find("parameter", key, &["v0", "kappa", "theta", "xi", "rho"], |key| key)? {
                    "v0" => (&mut heston.v0, 0.0..=25.0),
                    "kappa" => (&mut heston.kappa, 1e-4..=1000.0),
                    "theta" => (&mut heston.theta, 0.0..=25.0),
                    "xi" => (&mut heston.xi, 0.0..=10.0),
                    _ => (&mut heston.rho, -1.0..=1.0),
                };
            *field = real(range)(value).map_err(|error| anyhow!("{}: {error}", key.trim()))?;
        }
        Ok(Self(Some(heston)))
    }
}

#[derive(Args, Clone, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Settings {
    /// The stock's price now, S(0)
    #[arg(long, value_name = "PRICE", default_value = "100", value_parser = real(1e-4..=1e9))]
    spot: f64,
    /// The agreed price, K
    #[arg(long, value_name = "PRICE", default_value = "100", value_parser = real(1e-4..=1e9))]
    strike: f64,
    /// The yearly interest rate, continuously compounded: 0.05 is 5%
    #[arg(long, value_name = "R", default_value = "0.05", value_parser = real(-1.0..=1.0))]
    rate: f64,
    /// The yearly volatility of gbm: 0.2 is 20% [default: 0.2]
    #[arg(long, value_name = "SIGMA", value_parser = real(0.0..=5.0))]
    volatility: Option<f64>,
    /// The years to maturity, T
    #[arg(long, value_name = "YEARS", default_value = "1", value_parser = real(1e-4..=100.0))]
    maturity: f64,
    /// The steps that each path takes
    #[arg(long, value_name = "N", default_value = "252", value_parser = count::<usize>(1..=100_000))]
    periods: usize,
    /// What the option pays
    #[arg(long, default_value = "call", ignore_case = true)]
    payoff: Payoff,
    /// How the stock moves: gbm, or heston[:v0=…,kappa=…,theta=…,xi=…,rho=…]
    #[arg(long, default_value = "gbm")]
    model: Typed<Model>,
    /// The method of a lane; it can be repeated [default: all three]
    #[arg(long, ignore_case = true)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    method: Vec<Method>,
}

impl Settings {
    pub fn contract(&self) -> Contract {
        let Self { spot, strike, rate, maturity, periods, payoff, .. } = *self;
        let gbm = Dynamics::Gbm { volatility: self.volatility.unwrap_or(VOLATILITY) };
        Contract {
            spot,
            strike,
            rate,
            maturity,
            periods,
            payoff,
            dynamics: self.model.value.0.map_or(gbm, Dynamics::Heston),
        }
    }

    pub fn ignores_volatility(&self) -> bool {
        self.volatility.is_some() && self.model.value.0.is_some()
    }

    pub fn methods(&self) -> Vec<Method> {
        variants::lanes(&self.method, METHODS)
    }

    /// Knobs keep the step and the noise, so that the same paths are seen to change.
    pub fn controls<S: 'static>() -> ControlTable<S, Self> {
        variants::controls("method", METHODS)
            .within(|next: &mut Self| &mut next.method)
            .knob(Knob::Main, "volatility", Then::Continue, |next, notches, _| next.turn_volatility(notches))
            .ladder(Knob::Second, "periods", Then::Continue, &PERIODS, |next| &mut next.periods)
            .picker(
                Picker::Target,
                "payoff, model",
                Then::Restart,
                |now, _| contracts(&now.contract()),
                |next, name, _| {
                    match variants::named("payoff", name) {
                        Ok(payoff) => next.payoff = payoff,
                        Err(_) => (next.model, next.volatility) = (name.parse()?, None),
                    }
                    Ok(())
                },
            )
    }

    fn turn_volatility(&mut self, notches: i32) -> Result<()> {
        match self.contract().dynamics {
            Dynamics::Gbm { volatility } => self.volatility = Some(turn(&VOLATILITIES, volatility, notches)),
            Dynamics::Heston(Heston { v0, kappa, theta, xi, rho }) => {
                let xi = turn(&VOLATILITIES, xi, notches);
                self.model = format!("heston:v0={v0},kappa={kappa},theta={theta},xi={xi},rho={rho}").parse()?;
            }
        }
        Ok(())
    }
}

/// The payoffs and the models, for one picker.
fn contracts(in_use: &Contract) -> Vec<Choice> {
    let model = MODELS[usize::from(matches!(in_use.dynamics, Dynamics::Heston(_)))].0;
    let models = MODELS.map(|(name, summary)| Choice::new(name, summary, model));
    variants::choices(&in_use.payoff).into_iter().chain(models).collect()
}
