//! Whether draws come from a target: their moments and probabilities against its exact ones.

use rayon::prelude::*;

use super::findings::{Findings, least_ess};
use crate::{
    figure::number,
    geometry::{Interval, Window, Xy},
    math::{log10, pow, square},
    stats::{Correlation, Series},
    target::Target,
};

/// One mean, as the draws give it and as it really is.
pub struct Test {
    pub name: String,
    pub value: f64,
    pub exact: f64,
    pub se: f64,
    ess: f64,
}

impl Test {
    /// The miss, in standard errors.
    pub fn z(&self) -> f64 {
        (self.value - self.exact) / self.se
    }

    /// Four errors keep false alarms rare over all the tests together. The error of few effective
    /// draws is itself unsure, so they must miss by more.
    pub fn fails(&self) -> bool {
        self.ess >= 50.0 && self.z().abs() > 4.0 + 300.0 / self.ess
    }
}

/// The tests of a lane's draws against a target.
pub struct Trial {
    /// The variables that stand for the target's x and y. Draws of a single variable are of x alone.
    pub places: Vec<usize>,
    means: Vec<Option<f64>>,
    pub tests: Vec<Test>,
    /// The share of draws at which the target's density is zero.
    outside: f64,
    pub notes: Vec<String>,
}

/// A function of a draw, with its mean and variance under the target.
struct Question {
    name: String,
    exact: f64,
    variance: f64,
    function: Box<dyn Fn(Xy) -> f64 + Sync + Send>,
}

impl Trial {
    pub fn new(findings: &Findings, places: Vec<usize>, target: &Target) -> Self {
        let lane = &findings.lane;
        let names: Vec<_> = places.iter().map(|&place| &lane.variables[place][..]).collect();
        let (x, y) = (lane.draws(places[0]), lane.draws(places[places.len() - 1]));
        let chains: Vec<Vec<Xy>> =
            x.iter().zip(y).map(|(x, y)| x.iter().zip(y).map(|(&x, &y)| [x, y]).collect()).collect();
        // A chain that has missed a tail underrates its own error. So each test allows for the spread that the target
        // gives its function, and for no more effective draws than the slowest variable has.
        let ess = |&place: &usize| findings.summaries[place].mixing.map_or(0.0, |mixing| least_ess(&mixing));
        let slowest = places.iter().map(ess).fold(f64::INFINITY, f64::min);
        let test = |Question { name, exact, variance, function }| {
            let mut series = vec![Series::default(); chains.len()];
            series.iter_mut().zip(&chains).for_each(|(series, draws)| series.extend(draws, |&draw| function(draw)));
            let estimate = Series::pooled(&series.iter().collect::<Vec<_>>(), Correlation::AllLags);
            let ess = estimate.ess.unwrap_or(slowest).min(slowest);
            let se = (variance / ess).sqrt().max(estimate.se.unwrap_or(0.0));
            Some(Test { name, value: estimate.value?, exact, se, ess })
        };
        let tests = questions(target, &names).into_par_iter().filter_map(test).collect();
        let density = target.density();
        let is_outside = |draw: &&Xy| places.len() == 2 && density.log_density(*draw) == f64::NEG_INFINITY;
        let outside = chains.iter().flatten().filter(is_outside).count() as f64 / (chains.len() * lane.length()) as f64;

        let means = (0..places.len()).map(|axis| target.mean(axis).ok()).collect();
        let mut notes: Vec<_> = target
            .mean(0)
            .and(target.covariance())
            .err()
            .map(|reason| format!("some exact answers are withheld: {reason}"))
            .into_iter()
            .collect();
        if names != ["x", "y"] {
            let roles: Vec<_> = names.iter().zip(["x", "y"]).map(|(name, role)| format!("{name} as {role}")).collect();
            notes.push(format!("judged against the target with {}", roles.join(" and ")));
        }
        Self { places, means, tests, outside, notes }
    }

    /// The exact mean of a variable, if it is one of the target's.
    pub fn mean_of(&self, place: usize) -> Option<f64> {
        self.means[self.places.iter().position(|&judged| judged == place)?]
    }

    /// The plainest evidence that the draws are not from the target.
    pub fn mismatch(&self) -> Option<String> {
        let worst = self.tests.iter().filter(|test| test.fails()).max_by(|a, b| a.z().abs().total_cmp(&b.z().abs()));
        let miss = worst.map(|test| {
            let [value, exact] = [test.value, test.exact].map(|figure| number::to_error(figure, 2.0 * test.se));
            let errors = number::compact(test.z().abs());
            format!("{} is {value}, not {exact}, a miss of {errors} errors; the sampler is wrong, or has not found all of the target", test.name)
        });
        // Rounding in a file can put a rare draw just over an edge, but not one in a hundred.
        let strays = || format!("the target's density is zero at {} of the draws", number::percent(self.outside));
        (self.outside > 0.01).then(strays).or(miss)
    }
}

/// The questions that can be put to draws of variables with these names.
fn questions(target: &Target, names: &[&str]) -> Vec<Question> {
    let mut questions = Vec::new();
    let (means, covariance) = ([0, 1].map(|axis| target.mean(axis).ok()), target.covariance().ok());
    // Without a fourth moment, a second has no standard error.
    let second_moment = |name: String, [first, second]: [usize; 2]| {
        let (exact, centre) = (covariance?[first][second], [means[0]?, means[1]?]);
        let function = move |draw: Xy| (draw[first] - centre[first]) * (draw[second] - centre[second]);
        let variance = target.expectation(&|draw| square(function(draw))).ok()? - exact * exact;
        Some(Question { name, exact, variance, function: Box::new(function) })
    };
    for (axis, name) in names.iter().enumerate() {
        let variance = covariance.map(|covariance| covariance[axis][axis]);
        questions.extend(means[axis].zip(variance).map(|(exact, variance)| Question {
            name: format!("E[{name}]"),
            exact,
            variance,
            function: Box::new(move |draw| draw[axis]),
        }));
        questions.extend(second_moment(format!("Var[{name}]"), [axis; 2]));

        // Probabilities exist however heavy the tails, and catch a wrong shape with the right moments.
        let side = target.window().side(axis);
        let (centre, spread) = (means[axis].unwrap_or(side.centre()), variance.map_or(side.width() / 8.0, f64::sqrt));
        let unit = pow(10.0, log10(spread / 2.0).floor());
        for cut in [-0.8, 0.8].map(|deviations| ((centre + deviations * spread) / unit).round() * unit) {
            let mut sides = [Interval::new(f64::NEG_INFINITY, f64::INFINITY); 2];
            sides[axis].upper = cut;
            let exact = target.probability(Window { x: sides[0], y: sides[1] }).ok();
            questions.extend(exact.filter(|exact| (0.02..0.98).contains(exact)).map(|exact| Question {
                name: format!("P({name} ≤ {})", number::plain(cut)),
                exact,
                variance: exact * (1.0 - exact),
                function: Box::new(move |draw| f64::from(draw[axis] <= cut)),
            }));
        }
    }
    if let [x, y] = names {
        questions.extend(second_moment(format!("Cov[{x}, {y}]"), [0, 1]));
    }
    questions
}
