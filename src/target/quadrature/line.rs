//! Adaptive Clenshaw–Curtis quadrature of several integrands at once along one line.
//!
//! The rule is closed, so a jump or a spike at a panel's end cannot hide from it. Two searches
//! back up the usual bisection: one pins down jumps, and one follows the *logarithm* of the
//! density up to peaks that are too narrow for any node to have felt.

use std::array::from_fn;
use std::f64::consts::PI;
use std::sync::LazyLock;

use crate::formula::OUTSIDE;
use crate::geometry::Interval;
use crate::math::cos;

/// The degree of the polynomial fitted on each panel.
const DEGREE: usize = 16;
const NODES: usize = DEGREE + 1;
const MOST_PANELS: usize = 300;
/// The height whose exponential is zero.
const UNDERFLOW: f64 = -745.0;
/// A peak is resolved once the nodes beside it are within this much of its height.
const RESOLVED: f64 = 8.0;

/// `N` integrals, or the integrands at one point, with what is needed to judge them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sum<const N: usize> {
    pub value: [f64; N],
    /// The integral of the absolute value.
    pub size: [f64; N],
    pub error: [f64; N],
    /// The part of `size` that lies near the limit of the region explored.
    pub remote: [f64; N],
    /// The greatest log density met.
    pub height: f64,
}

impl<const N: usize> Sum<N> {
    pub const ZERO: Self =
        Self { value: [0.0; N], size: [0.0; N], error: [0.0; N], remote: [0.0; N], height: f64::NEG_INFINITY };

    #[inline(always)]
    pub fn add(&mut self, weight: f64, other: &Self) {
        for k in 0..N {
            self.value[k] += weight * other.value[k];
            self.size[k] += weight * other.size[k];
            self.error[k] += weight * other.error[k];
            self.remote[k] += weight * other.remote[k];
        }
        self.height = self.height.max(other.height);
    }
}

/// Nodes on [0, 1], their weights, and the weights that give the last two Chebyshev coefficients.
struct Rule {
    nodes: [f64; NODES],
    weights: [f64; NODES],
    residuals: [[f64; NODES]; 2],
}

static RULE: LazyLock<Rule> = LazyLock::new(|| {
    let halved = |index: usize| if index.is_multiple_of(DEGREE) { 0.5 } else { 1.0 };
    let cosine = |order: usize, node: usize| cos(PI * (order * node) as f64 / DEGREE as f64);
    let coefficient = |order, node| 2.0 / DEGREE as f64 * halved(order) * halved(node) * cosine(order, node);
    Rule {
        // The end nodes sit a hair inside, so a panel that ends on a jump sees only its own side.
        nodes: from_fn(|node| (0.5 - 0.5 * cosine(1, node)).clamp(1e-11, 1.0 - 1e-11)),
        weights: from_fn(|node| (0..=DEGREE).step_by(2).map(|k| coefficient(k, node) / (1.0 - (k * k) as f64)).sum()),
        residuals: [DEGREE - 1, DEGREE].map(|order| from_fn(|node| coefficient(order, node))),
    }
});

/// One piece of the line.
pub(super) struct Panel<const N: usize> {
    span: Interval,
    sum: Sum<N>,
    /// This panel's own share of `sum.error`, which splitting it can reduce.
    roughness: [f64; N],
    values: [[f64; N]; NODES],
    heights: [f64; NODES],
}

impl<const N: usize> Panel<N> {
    fn new(span: Interval, integrand: &mut impl FnMut(f64) -> Sum<N>) -> Self {
        let rule = &*RULE;
        let (mut sum, mut residuals) = (Sum::ZERO, [[0.0; N]; 2]);
        let (mut values, mut heights) = ([[0.0; N]; NODES], [0.0; NODES]);
        for node in 0..NODES {
            let sample = integrand(span.at(rule.nodes[node]));
            sum.add(span.width() * rule.weights[node], &sample);
            for (residual, weights) in residuals.iter_mut().zip(&rule.residuals) {
                *residual = from_fn(|k| residual[k] + weights[node] * sample.value[k]);
            }
            (values[node], heights[node]) = (sample.value, sample.height);
        }
        let roughness = from_fn(|k| span.width() * (residuals[0][k].abs() + residuals[1][k].abs()));
        sum.error = from_fn(|k| sum.error[k] + roughness[k]);
        Self { span, sum, roughness, values, heights }
    }

    fn node(&self, index: usize) -> f64 {
        self.span.at(RULE.nodes[index])
    }

    pub fn centre(&self) -> f64 {
        self.span.centre()
    }

    /// A place near an end at which integrand `k` seems to have a pole. Cutting there closes in faster than halving.
    fn beside_pole(&self, k: usize) -> Option<f64> {
        let soars = |nodes: [usize; 3]| {
            let [end, next, third] = nodes.map(|node| self.values[node][k].abs());
            end > 30.0 * next && next > third && next < 3.0 * third
        };
        let ends = [([0, 1, 2], 0.125), ([DEGREE, DEGREE - 1, DEGREE - 2], 0.875)];
        ends.into_iter().find(|&(nodes, _)| soars(nodes)).map(|(_, share)| self.span.at(share))
    }

    /// Each node with its contribution to the first integral.
    pub fn contributions(&self) -> impl Iterator<Item = (f64, f64)> {
        (0..NODES).map(|node| (self.node(node), self.span.width() * RULE.weights[node] * self.values[node][0]))
    }

    /// Where integrand `k` jumps, or leaves zero, if it seems to.
    fn edge(&self, k: usize, integrand: &mut impl FnMut(f64) -> Sum<N>) -> Option<f64> {
        let value = |node: usize| self.values[node][k];
        let change = |gap: usize| (value(gap + 1) - value(gap)).abs();
        let steepest = (0..DEGREE).max_by(|&a, &b| change(a).total_cmp(&change(b)))?;
        let leaves_zero = |&gap: &usize| (value(gap) == 0.0) != (value(gap + 1) == 0.0);
        let support = (0..DEGREE).filter(leaves_zero).find(|&gap| change(gap) > 1e-4 * change(steepest));
        let beside = [steepest.wrapping_sub(1), steepest + 1].into_iter().filter(|&gap| gap < DEGREE);
        let gap = support.or((change(steepest) > 3.0 * beside.map(change).sum::<f64>()).then_some(steepest))?;
        let [mut left, mut right] = [gap, gap + 1].map(|node| (self.node(node), value(node)));
        for _ in 0..44 {
            let place = left.0.midpoint(right.0);
            let here = integrand(place).value[k];
            let like_left = match support {
                Some(_) => (here == 0.0) == (left.1 == 0.0),
                None => (here - left.1).abs() < (here - right.1).abs(),
            };
            *(if like_left { &mut left } else { &mut right }) = (place, here);
            if support.is_none() && (right.1 - left.1).abs() < 0.5 * change(gap) {
                return None;
            }
        }
        Some(left.0.midpoint(right.0))
    }
}

/// Panels that cover the line from the first of the sorted `breaks` to the last, refined until each
/// integral's error is below `tolerance` times its size, or until refining is hopeless or `out_of_time`.
pub(super) fn cover<const N: usize>(
    breaks: &[f64],
    tolerance: f64,
    out_of_time: &dyn Fn() -> bool,
    integrand: impl FnMut(f64) -> Sum<N>,
) -> Vec<Panel<N>> {
    let mut line = Line { panels: Vec::with_capacity(32), integrand, out_of_time };
    for ends in breaks.windows(2) {
        line.panels.push(Panel::new(Interval::new(ends[0], ends[1]), &mut line.integrand));
    }
    line.uncover_peaks();
    for _ in 0..4 {
        line.refine(tolerance);
        if !line.uncover_peaks() {
            break;
        }
    }
    line.panels
}

/// The integrals over all the panels.
pub(super) fn total<const N: usize>(panels: &[Panel<N>]) -> Sum<N> {
    let mut total = Sum::ZERO;
    panels.iter().for_each(|panel| total.add(1.0, &panel.sum));
    total
}

struct Line<'a, const N: usize, F> {
    out_of_time: &'a dyn Fn() -> bool,
    panels: Vec<Panel<N>>,
    integrand: F,
}

impl<const N: usize, F: FnMut(f64) -> Sum<N>> Line<'_, N, F> {
    /// Cuts the panel that holds `place`, unless that is already a panel's end.
    fn split(&mut self, place: f64) -> bool {
        let index = self.panels.partition_point(|panel| panel.span.upper <= place);
        let Some(span) = self.panels.get(index).map(|panel| panel.span) else { return false };
        let possible = self.panels.len() < MOST_PANELS && span.padded(-1e-12).contains(place) && place > span.lower;
        if possible {
            self.panels[index] = Panel::new(Interval::new(span.lower, place), &mut self.integrand);
            self.panels.insert(index + 1, Panel::new(Interval::new(place, span.upper), &mut self.integrand));
        }
        possible
    }

    fn refine(&mut self, tolerance: f64) {
        while !(self.out_of_time)() {
            let size = total(&self.panels).size;
            let roughness = |k: usize| self.panels.iter().map(|panel| panel.roughness[k]).sum::<f64>();
            let Some(k) = (0..N).find(|&k| roughness(k) > tolerance * size[k] + 1e-250) else { return };
            let Some(worst) = self.panels.iter().max_by(|a, b| a.roughness[k].total_cmp(&b.roughness[k])) else {
                return;
            };
            let middle = worst.span.centre();
            let edge = worst.beside_pole(k).or_else(|| worst.edge(k, &mut self.integrand));
            if !(edge.is_some_and(|edge| self.split(edge)) || self.split(middle)) {
                return;
            }
        }
    }

    /// Puts a panel's end on each peak that the nodes straddle but do not resolve. True if there was one.
    fn uncover_peaks(&mut self) -> bool {
        let mut profile: Vec<(f64, f64)> = Vec::with_capacity(self.panels.len() * NODES);
        for panel in &self.panels {
            // Neighbouring panels all but share a node: the higher stands for both.
            let shared = profile.pop().map_or(f64::NEG_INFINITY, |(_, height)| height);
            profile.push((panel.span.lower, shared.max(panel.heights[0])));
            profile.extend((1..NODES).map(|node| (panel.node(node), panel.heights[node])));
        }
        let mut found = false;
        for &[left, top, right] in profile.array_windows() {
            if top.1 > left.1
                && top.1 >= right.1
                && !(self.out_of_time)()
                && let Some((peak, width)) = self.climb([left, top, right])
            {
                for place in [peak, peak - 3.0 * width, peak + 3.0 * width] {
                    found |= self.split(place);
                }
            }
        }
        found
    }

    /// Narrows a bracket of (place, height) pairs round a peak, and gives its place and width,
    /// unless it was resolved already or is too low to matter.
    fn climb(&mut self, [mut left, mut top, mut right]: [(f64, f64); 3]) -> Option<(f64, f64)> {
        for round in 0..70 {
            let comparable = |height: &f64| height.is_finite() && (*height > OUTSIDE) == (top.1 > OUTSIDE);
            let drop = top.1 - [left.1, right.1].into_iter().filter(comparable).fold(top.1, f64::min);
            if top.1 + 4.0 * drop < UNDERFLOW {
                return None;
            }
            if drop < RESOLVED {
                return (round > 0).then_some((top.0, right.0 - left.0));
            }
            let (near, far) =
                if top.0 - left.0 < right.0 - top.0 { (&mut left, &mut right) } else { (&mut right, &mut left) };
            let place = top.0 + 0.382 * (far.0 - top.0);
            let probe = (place, (self.integrand)(place).height);
            if probe.1 > top.1 {
                (*near, top) = (top, probe);
            } else {
                *far = probe;
            }
        }
        None
    }
}
