//! Slow motion in any two quantities of a chain in more dimensions.

use std::sync::Arc;

use monte::sampler::{Event, Story};
use monte::target::StandardNormal;

use super::*;

fn chains() -> impl Iterator<Item = Chain> {
    let init = Init::new(Arc::new(StandardNormal(5)), &[0.1, -0.2, 0.3, -0.4, 0.5]);
    let specs = every_sampler().filter(|spec| spec.name() != "good").chain([spec("hmc:step=3")]);
    specs.map(move |spec| chain(&spec, &init, 1))
}

/// The same step, seen in two ways.
fn twice(chain: &mut Chain, [one, other]: [Projection; 2]) -> [Story; 2] {
    [chain.clone().watch(one), chain.watch(other)]
}

fn is_near(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() < 1e-6 * (1.0 + a.abs())
}

/// The two arms of a projection share no arithmetic, so each checks the other.
#[test]
fn a_map_that_picks_coordinates_tells_the_same_story_as_naming_them() {
    let words = |story: Story| -> Vec<_> {
        format!("{story:?}").split([' ', ',', '[', ']', '(', ')']).map(str::to_owned).collect()
    };
    for mut chain in chains() {
        for _ in 0..20 {
            let views = [Projection::Coordinates([3, 1]), Projection::Map(&|at| [at[3], at[1]])];
            let [named, mapped] = twice(&mut chain, views);
            assert_eq!(named.to, [chain.position()[3], chain.position()[1]]);
            let [named, mapped] = [named, mapped].map(words);
            let agree = |(a, b): (&String, &String)| a == b || is_near(a.parse().unwrap(), b.parse().unwrap());
            assert!(named.len() == mapped.len() && named.iter().zip(&mapped).all(agree), "{named:?}\n{mapped:?}");
        }
    }
}

#[test]
fn points_go_through_a_curved_map_and_arrows_and_outlines_through_its_derivative() {
    let bent = |[x, y]: [f64; 2]| [x, y.sinh()];
    let views = [Projection::Coordinates([4, 2]), Projection::Map(&|at| bent([at[4], at[2]]))];
    let mut met = [0; 4];
    for mut chain in chains() {
        for _ in 0..20 {
            let [plain, curved] = twice(&mut chain, views);
            assert_eq!([curved.from, curved.to], [plain.from, plain.to].map(bent));
            assert_eq!(curved.proposal(), plain.proposal().map(bent));
            for events in plain.events.iter().zip(&curved.events) {
                match events {
                    (Event::Proposed { outline: Some(a), .. }, Event::Proposed { outline: Some(b), .. }) => {
                        let ([[xx, xy], [_, yy]], rate) = (a.covariance, a.centre[1].cosh());
                        let expected = [xx, rate * xy, rate * xy, rate * rate * yy];
                        assert_eq!(b.centre, bent(a.centre));
                        assert!(b.covariance.as_flattened().iter().zip(expected).all(|(&a, b)| is_near(a, b)));
                        met[0] += 1;
                    }
                    (Event::Launched { velocity: a, .. }, Event::Launched { velocity: b, .. }) => {
                        assert!(is_near(a[0], b[0]) && is_near(a[1] * plain.from[1].cosh(), b[1]));
                        met[1] += 1;
                    }
                    (Event::Leapt { at: a, .. }, Event::Leapt { at: b, .. }) => {
                        assert_eq!(*b, bent(*a));
                        met[2] += 1;
                    }
                    _ => {}
                }
            }
        }
        let [plain, curved] = views.map(|view| chain.divergences(view));
        assert!(plain.iter().copied().map(bent).eq(curved));
        met[3] += plain.len();
    }
    assert!(!met.contains(&0), "{met:?}");
}

#[test]
fn a_coordinate_has_an_axis_only_if_it_moves_one_quantity_alone() {
    let mixed = Projection::Map(&|at| [at[0] + at[1] * at[2], at[2] + at[3]]);
    let story = |name, view| chains().find(|chain| chain.spec().name() == name).unwrap().watch(view);
    let axes = |view| -> Vec<_> {
        let axis = |event| if let Event::Singled { axis, .. } = event { Some(axis) } else { None };
        story("within-gibbs", view).events.into_iter().filter_map(axis).collect()
    };
    assert_eq!(axes(Projection::FIRST_TWO), [0, 1, 2, 3, 4]);
    assert_eq!(axes(Projection::Coordinates([3, 1])), [2, 1, 2, 0, 4]);
    assert_eq!(axes(mixed), [0, 0, 2, 1, 4]);
    let flips = |view| matches!(story("barker", view).events[0], Event::Flipped { .. });
    assert!(flips(Projection::FIRST_TWO) && !flips(mixed));
}
