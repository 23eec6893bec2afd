//! f sharpening over p, and the chains closing in.

use super::{
    Anneal, DOUBLINGS,
    climb::{Climb, Spot},
};
use crate::{chains::pictures, scene::prelude::*};

#[derive(Clone, Copy)]
pub enum Sight {
    Sharpening,
    Map,
    Paths,
}

pub fn draw(scene: &Anneal, sight: Sight, camera: Camera) -> Panel<'_> {
    let lambda = scene.stage().lambda;
    let lanes = camera.lanes(scene.climbs.len(), |index| {
        let (climb, tone) = (&scene.climbs[index], Tone::Lane(index));
        let map = || map(scene, climb, tone, camera).slot().priority(Priority::High);
        let paths = |axis| paths(scene, climb, axis, tone).slot().at_least(5);
        let plots = match sight {
            Sight::Sharpening => {
                let right =
                    Panel::rows([profile(scene, climb, tone).slot().at_least(5), paths(0).priority(Priority::High)]);
                let narrow = Panel::rows([map().at_least(6).weight(3), paths(0).weight(2)]);
                Panel::columns([map(), right.slot()]).or_below(60, 0, narrow)
            }
            Sight::Map => Panel::columns([map(), close_up(scene, climb, tone, camera).slot()]),
            Sight::Paths => Panel::rows([0, 1].map(paths)),
        };
        let trouble = trouble::row(
            climb.lane.spec(),
            &climb.lane.troubles(),
            scene.climbs.iter().map(|climb| climb.lane.troubles()),
        );
        let plots = plots.slot().at_least(8).priority(Priority::Essential);
        // While λ rises, the means are of few draws and beside the point.
        let rank = if scene.doubling.is_some() { Priority::Spare } else { Priority::Normal };
        let below = [
            Panel::Lines(words::estimates(&climb.lane)).slot().priority(rank),
            Panel::Lines(findings(climb, lambda)).slot().priority(Priority::High),
        ];
        let body = trouble.into_iter().chain([plots]).chain(words::arithmetic(&climb.lane, camera)).chain(below);
        (climb.lane.name.clone(), headline(scene), Panel::rows(body))
    });
    let exact = match scene.climbs[camera.focus].maximiser() {
        Some(maximiser) => spot("◆ maximiser ", maximiser, Tone::Truth),
        None => {
            "no exact maximiser: p has no finite integral".tone(Tone::Warn).or("no exact maximiser".tone(Tone::Warn))
        }
    };
    let legend = (Phrase::from("●") + " chains  ".muted() + "✗".tone(Tone::Reject) + " trapped".muted()).into();
    Panel::rows([lanes.slot().priority(Priority::Essential), Panel::Ends(exact, legend).slot()])
}

fn headline(scene: &Anneal) -> Line {
    let lambda = format!("λ = {}", number::plain(scene.stage().lambda)).bold();
    let pace = match scene.doubling {
        None => ", held".to_owned(),
        Some(steps) => {
            let tense = if scene.stage_end().is_some() { "doubling" } else { "after doubling" };
            format!(", {tense} every {}", if steps == 1 { "step".into() } else { number::count(steps) + " steps" })
        }
    };
    (lambda.clone() + pace.muted()).or(lambda)
}

fn spot(name: &str, Spot { at, height }: Spot, tone: Tone) -> Line {
    let [x, y] =
        at.map(|place| if place.abs() < 1e7 { number::fixed(place, 3) } else { number::significant(place, 3) });
    let place = format!("({x}, {y})").tone(tone).bold();
    let height = if height.abs() < 1e7 { number::fixed(height, 4) } else { number::significant(height, 4) };
    let brief = name.split(' ').next().unwrap_or_default().tone(tone) + " " + place.clone();
    let named = name.tone(tone) + place;
    (named.clone() + format!("  log p = {height}").tone(tone)).or(named).or(brief)
}

/// Where the chains have got to, and the best point of any.
fn findings(climb: &Climb, lambda: f64) -> Vec<Line> {
    let chains = climb.lane.chains.len();
    let trapped = climb.trapped(lambda).into_iter().filter(|&trapped| trapped).count();
    let highest = climb.positions().into_iter().filter(|at| climb.shortfall(*at) == 0.0).count();
    let (count, tone, wordings) = match trapped {
        _ if climb.lane.steps() == 0 => (chains, Tone::Ink, ["chains are at their starts", "at the start"]),
        0 => (highest, Tone::Ink, ["chains are on the highest hill", "on the top hill"]),
        _ => (trapped, Tone::Reject, ["chains are trapped at a lesser mode", "trapped"]),
    };
    let census = wordings.into_iter().map(|words| (format!("{count} of {chains} ").bold() + words).tone(tone));
    vec![census.collect(), spot("best point  ", climb.best(), Tone::Ink)]
}

/// The latest draws over f, which lies over a faint p.
fn map<'a>(scene: &'a Anneal, climb: &'a Climb, tone: Tone, camera: Camera) -> Plot<'a> {
    let (lane, window) = (&climb.lane, scene.p.problem.window);
    let f = lane.target.density_map(window.padded(0.4)).map(|f| {
        let glow = move |raster| f.resample(raster).into_iter().map(|mass: f32| 0.55 * mass).collect();
        Layer::Shade(Field::new(glow), Tone::Truth)
    });
    let latest =
        move || lane.records.iter().flat_map(|record| record.recent.iter().rev().take(3000 / lane.chains.len()));
    let states: Vec<_> = climb.positions().into_iter().zip(climb.trapped(scene.stage().lambda)).collect();
    let chains = states.iter().map(|&(at, trapped)| {
        if trapped { Layer::Marker(at, Glyph::Cross, Tone::Reject) } else { Layer::Marker(at, Glyph::Disc, Tone::Ink) }
    });
    let chains = if camera.is_slow() { pictures::present(lane, camera) } else { chains.map(Mark::from).collect() };
    let trap = states.iter().find(|(_, trapped)| *trapped).map(|(at, _)| climb.summit(*at));
    Plot::map(window)
        .with_all(pair::density(&scene.p.target, window))
        .with_all(f)
        .with(pair::cloud(move |raster| pair::count_on(raster, latest().copied()), tone))
        .with(Layer::Points(latest().copied().collect(), tone, Fill::Wash))
        .with_all(chains)
        .with_all(climb.maximiser().map(|spot| Layer::Marker(spot.at, Glyph::Diamond, Tone::Truth)))
        .with_all(trap.map(|at| Layer::Label(at, "trapped".into(), Tone::Reject, Anchor::Start)))
}

/// The map near the best point, where f is still a hill when it has become a speck in the whole.
fn close_up<'a>(scene: &'a Anneal, climb: &'a Climb, tone: Tone, camera: Camera) -> Plot<'a> {
    let centre = climb.maximiser().unwrap_or(climb.best()).at;
    let [x, y] = [0, 1].map(|axis| Interval::around(centre[axis], scene.p.problem.window.side(axis).width() / 12.0));
    Plot::map(Window { x, y })
        .titled("close up".muted())
        .with_all(map(scene, climb, tone, camera).layers.into_iter().skip(1))
}

/// The draws of x under its density at this λ, and what that density was at λ = 1.
fn profile<'a>(scene: &Anneal, climb: &Climb, tone: Tone) -> Plot<'a> {
    let mut plot = pictures::marginal(&climb.lane, &climb.lane.target, 0);
    plot.layers.insert(1, Layer::Path(scene.p.target.marginal(0, plot.x.range).to_vec(), Tone::Muted, Stroke::Dashed));
    plot.titled("─ f ∝ p^λ".tone(Tone::Truth) + "  ╌ p".muted() + "  ▆ draws".tone(tone))
}

/// One coordinate of every chain against time, which is marked with the λ of each stage.
fn paths<'a>(scene: &Anneal, climb: &Climb, axis: usize, tone: Tone) -> Plot<'a> {
    let planned = scene.doubling.map_or(0, |doubling| doubling * (DOUBLINGS as u64 + 2));
    let mut time = plots::time_axis("t", scene.steps.max(planned));
    if scene.doubling.is_some_and(|doubling| scene.steps <= 2 * planned && doubling >= 20) {
        let step = |doublings: u64| (doublings as f64 + 0.5) * planned as f64 / (DOUBLINGS + 2) as f64;
        let ticks = (0..=DOUBLINGS as u64).step_by(2).map(|doublings| (step(doublings), (1 << doublings).to_string()));
        time = Axis::new("λ", Interval::new(0.0, time.range.upper)).ticks(Ticks::Named(ticks.collect()));
    }
    let trapped = climb.trapped(scene.stage().lambda);
    // The trapped chains go on top.
    let bands = [(false, tone), (true, Tone::Reject)].into_iter().flat_map(|(wanted, tone)| {
        let chains = climb.traces.iter().zip(&trapped).filter(move |(_, trapped)| **trapped == wanted);
        chains.map(move |(traces, _)| (traces[axis].band(), tone))
    });
    let values = Axis::new(AXES[axis], scene.p.problem.window.side(axis));
    plots::traces([time, values], 0, bands, climb.maximiser().map(|spot| spot.at[axis]))
}
