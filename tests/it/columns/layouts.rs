//! The same draws, in each shape that the tools give them.

use monte::table::chains::{Lane, Request};

use super::{assert_has, assert_refused, autoregression, file, normals, read, read_all, told};
use crate::{
    cli::refusal,
    data_scenes::{Folder, lane},
};

const CHAINS: usize = 3;
const DRAWS: usize = 20;
const NAMES: [&str; 3] = ["mu", "theta[1]", "theta[2]"];

/// The draws of the three variables, by chain and draw.
struct Draws(Vec<f64>);

impl Draws {
    fn new() -> Self {
        Self(normals(1, 3 * CHAINS * DRAWS))
    }

    fn at(&self, variable: usize, chain: usize, draw: usize) -> f64 {
        self.0[(variable * CHAINS + chain) * DRAWS + draw]
    }

    /// A row for each draw, chain after chain, from its chain, its number and its three values.
    fn tidy(&self, header: &str, row: impl Fn(usize, usize, [f64; 3]) -> String) -> String {
        file(header, CHAINS * DRAWS, |index| {
            let (chain, draw) = (index / DRAWS, index % DRAWS);
            row(chain, draw, [0, 1, 2].map(|variable| self.at(variable, chain, draw)))
        })
    }

    /// A row for each value, variable after variable.
    fn long(&self, header: &str, row: impl Fn(usize, usize, usize, f64) -> String) -> String {
        file(header, self.0.len(), |index| {
            row(index / DRAWS / CHAINS, index / DRAWS % CHAINS, index % DRAWS, self.0[index])
        })
    }

    /// A column for each of these variables and chains, after R's row labels.
    fn across(&self, order: &[(usize, usize)], name: impl Fn(usize, usize) -> String) -> String {
        let header: String = order.iter().map(|&(variable, chain)| format!(",\"{}\"", name(variable, chain))).collect();
        file(&format!("\"\"{header}"), DRAWS, |draw| {
            let cells = order.iter().map(|&(variable, chain)| format!(",{}", self.at(variable, chain, draw)));
            format!("\"{}\"{}", draw + 1, cells.collect::<String>())
        })
    }

    #[track_caller]
    fn assert_are(&self, lane: Result<Lane, String>, names: &[&str]) -> Lane {
        let lane = lane.unwrap();
        assert_eq!(lane.variables, names);
        for (variable, chains) in self.0.chunks(CHAINS * DRAWS).enumerate().take(names.len()) {
            assert_eq!(lane.draws(variable), chains.chunks(DRAWS).collect::<Vec<_>>(), "{}", names[variable]);
        }
        assert!(lane.notes.is_empty(), "{:?}", lane.notes);
        lane
    }
}

#[test]
fn chains_are_told_apart_by_a_name_by_values_or_by_a_restart() {
    let draws = Draws::new();
    type Lead = fn(usize, usize) -> String;
    let leads: [(&str, Lead, &str); 8] = [
        (
            ",chain__,iter__",
            |chain, draw| format!("{},{}.0,{}.0", chain * DRAWS + draw, chain + 1, draw + 1),
            "chain 3",
        ),
        ("CHAIN,ITER", |chain, draw| format!("{},{}", chain + 1, 1001 + 5 * draw), "chain 3"),
        ("walker,step", |chain, draw| format!("{chain},{draw}"), "walker 2"),
        ("kette,zeit", |chain, draw| format!("{chain},{}", 0.1 * draw as f64), "chain 2"),
        ("seed", |chain, _| [42, 7, 1999][chain].to_string(), "chain 1999"),
        ("start,iteration", |chain, draw| format!("{},{draw}", ["low", "middle", "high"][chain]), "chain high"),
        ("ITER", |_, draw| (1001 + 5 * draw).to_string(), "chain 3"),
        ("", |chain, draw| format!("\"({chain}, {draw})\""), "chain 2"),
    ];
    for (header, lead, last) in leads {
        let header = format!("{header},mu,theta[1],theta[2]");
        let text = draws.tidy(&header, |chain, draw, [a, b, c]| format!("{},{a},{b},{c}", lead(chain, draw)));
        assert_eq!(draws.assert_are(read(&text), &NAMES).chains[2].label, last, "{header}");
    }
    let joined = draws.tidy(",mu", |_, draw, [mu, ..]| format!("{draw},{mu}"));
    assert_has(&told(&draws.assert_are(read(&joined), &["mu"])), "a new chain at each restart of row labels");
    let matrix = draws.tidy(",mu", |chain, draw, [mu, ..]| format!("{},{mu}", chain * DRAWS + draw + 1));
    assert_has(&told(&read(&matrix).unwrap()), "read as one chain (if it joins several");
    let by_turns = file("j,mu", CHAINS * DRAWS, |row| format!("{},{}", row % 3, draws.at(0, row % 3, row / 3)));
    assert_has(&told(&draws.assert_are(read(&by_turns), &["mu"])), "chains by j");
    let backwards = draws.tidy("chain,draw,mu", |chain, draw, _| {
        format!("{chain},{},{}", DRAWS - 1 - draw, draws.at(0, chain, DRAWS - 1 - draw))
    });
    draws.assert_are(read(&backwards), &["mu"]);
}

#[test]
fn chains_side_by_side_are_put_one_below_another() {
    let draws = Draws::new();
    let by_variable: Vec<_> = (0..9).map(|index| (index / 3, index % 3)).collect();
    let by_chain: Vec<_> = (0..9).map(|index| (index % 3, index / 3)).collect();
    const MANGLED: [&str; 3] = ["mu", "theta.1.", "theta.2."];
    type Name = fn(usize, usize) -> String;
    let layouts: [(&[_], Name); 8] = [
        (&by_variable, |variable, chain| format!("X{}.{}", chain + 1, MANGLED[variable])),
        (&by_chain, |variable, chain| format!("X{}.{}", chain + 1, MANGLED[variable])),
        (&by_variable, |variable, chain| format!("{}.{}", chain + 1, NAMES[variable])),
        (&by_variable, |variable, chain| format!("chain.{}.{}", chain + 1, MANGLED[variable])),
        (&by_variable, |variable, chain| format!("chain:{}.{}", chain + 1, NAMES[variable])),
        (&by_variable, |variable, chain| format!("{}_chain{chain}", NAMES[variable])),
        (&by_chain, |variable, chain| format!("{}.{}", MANGLED[variable], chain + 1)),
        (&by_chain, |variable, _| NAMES[variable].to_owned()),
    ];
    for (order, name) in layouts {
        assert_has(&told(&draws.assert_are(read(&draws.across(order, name)), &NAMES)), "3 chains side by side");
    }
    for stem in ["", "chain:", "Chain "] {
        draws.assert_are(read(&draws.across(&by_variable[..3], |_, chain| format!("{stem}{}", chain + 1))), &["V1"]);
    }

    // Stan's vectors and matrices, and pandas' numbered columns, are variables.
    let lookalikes: [Name; 3] = [
        |variable, chain| format!("{}.{}", ["a", "b", "c"][variable], chain + 1),
        |variable, chain| format!("Z.{}.{}", chain + 1, variable + 1),
        |variable, chain| (3 * variable + chain).to_string(),
    ];
    for name in lookalikes {
        assert_eq!(read(&draws.across(&by_variable, name)).unwrap().variables.len(), 9);
    }
    let coda = draws.across(&by_chain, layouts[6].1);
    let alone = read_all(&[("f", &coda)], Request { variables: &["mu.2".into()], ..Request::default() }).unwrap();
    assert_eq!(alone.draws(0), [&draws.0[DRAWS..2 * DRAWS]]);
    assert_refused(read(&draws.across(&by_variable[..8], layouts[0].1)), "look like chains side by side");
}

#[test]
fn chains_side_by_side_that_disagree_are_not_converged() {
    let noise = normals(1, 4000);
    let row = |draw: usize| {
        (0..4).map(|chain| format!(",{}", 3.0 * chain as f64 + noise[4 * draw + chain])).collect::<String>()
    };
    let text = file("\"\",X1.mu,X2.mu,X3.mu,X4.mu", 1000, |draw| format!("{}{}", draw + 1, row(draw)));
    let folder = Folder::new();
    let lane = lane(&["diagnose", &folder.file("f.csv", &text)]);
    assert_eq!((&lane["chains"], &lane["status"]), (&4.into(), &"fail".into()));
    assert!(lane["estimates"]["mu"]["rhat"].as_f64().unwrap() > 2.0);
}

#[test]
fn the_long_form_is_spread_into_columns() {
    let draws = Draws::new();
    let ggmcmc = draws.long("Iteration,Chain,Parameter,value", |variable, chain, draw, value| {
        format!("{},{},{},{value}", draw + 1, chain + 1, NAMES[variable])
    });
    assert_has(&told(&draws.assert_are(read(&ggmcmc), &NAMES)), "long form, spread by Parameter");
    let melted =
        draws.long("chain,variable,value", |variable, chain, _, value| format!("{chain},{},{value}", NAMES[variable]));
    draws.assert_are(read(&melted), &NAMES);
    let tidybayes = draws.long(".chain,.iteration,.draw,i,.variable,.value", |variable, chain, draw, value| {
        format!("{chain},{draw},{},{},{value}", chain * DRAWS + draw, ["NA,mu", "1,theta", "2,theta"][variable])
    });
    draws.assert_are(read(&tidybayes), &NAMES);

    // xarray crosses every dimension with every other, and a dimension may have a counter's name.
    let xarray = draws.tidy("chain,draw,time,school,mu,theta,tau", |chain, draw, [mu, a, b]| {
        let row = |(time, theta, school, tau)| format!("{chain},{draw},{time},{school},{mu},{theta},{tau}");
        [(1, a, "Eton", a + b), (1, a, "\"St, X\"", a - b), (2, b, "Eton", a + b), (2, b, "\"St, X\"", a - b)]
            .map(row)
            .join("\n")
    });
    let lane = read(&xarray).unwrap();
    assert_eq!(lane.variables, [&NAMES[..], &["tau[Eton]", "tau[St, X]"]].concat());
    assert_eq!(lane.draws(2), draws.0[2 * CHAINS * DRAWS..].chunks(DRAWS).collect::<Vec<_>>());

    assert_refused(read(&ggmcmc.replacen("2,1,mu", "2,1,mv", 1)), "row 3, column 'Parameter': 'mv'");
    assert_refused(read(&ggmcmc.replace("Chain", "k")), "column 'k' could number chains or elements");
    let (cut, _) = ggmcmc.trim_end().rsplit_once('\n').unwrap();
    assert_has(&read(&format!("{cut}\n")).unwrap().notes[0], "1 draw left out");
}

#[test]
fn arviz_names_are_made_plain_and_only_the_posterior_is_judged() {
    let draws = Draws::new();
    for (names, expected) in [
        (
            ["('posterior', 'energy')", "('posterior', 'w[0]', 'a, b')", "('posterior', 'w', 1, \"\"c's\"\")"],
            ["energy", "w[0]", "w[1,c's]"],
        ),
        (["mu", "('theta[1]', 'Choate')", "('theta', 2)"], NAMES),
    ] {
        let others = ["('sample_stats', 'energy')", "('sample_stats', 'diverging')", "('prior', 'mu')"];
        let header = format!("chain,draw,\"{}\"", [names, others].as_flattened().join("\",\""));
        let text = draws.tidy(&header, |chain, draw, [a, b, c]| {
            // The prior has one draw more than the posterior.
            let padding = if (chain, draw) == (0, DRAWS - 1) { "\n0,20,,,,,,0.5" } else { "" };
            format!("{chain},{draw},{a},{b},{c},{},{},{padding}", a * b, if draw == 7 { "True" } else { "False" })
        });
        let lane = draws.assert_are(read(&text), &expected);
        assert!(lane.chains.iter().all(|chain| chain.divergent.len() == 1));
        assert_has(&told(&lane), "energy, diverging (sampler statistic), prior (not posterior)");
    }
    assert_refused(read(",mean,sd,r_hat\nmu,0.1,1.0,1.0\ntau,2.5,0.5,1.01\n"), "a summary of draws");
}

#[test]
fn coda_files_are_read_by_their_index_in_any_order() {
    let draws = Draws::new();
    let index = "b[1,1] 1 20\nb[2,1] 21 40\nmean 41 60\n";
    let chain = |chain| {
        file("", 3 * DRAWS, |row| format!("{}  {}", 101 + 2 * (row % DRAWS), draws.at(row / DRAWS, chain, row % DRAWS)))
    };
    let chains = [0, 1, 2].map(chain);
    for place in 0..=3 {
        let mut files: Vec<_> =
            ["c1.txt", "c2.txt", "c3.txt"].into_iter().zip(chains.iter().map(String::as_str)).collect();
        files.insert(place, ("index.txt", index));
        let lane = draws.assert_are(read_all(&files, Request::default()), &["b[1,1]", "b[2,1]", "mean"]);
        assert_eq!(lane.chains[1].label, "c2.txt");
    }
    let with = |index: &str, chain: &str| read_all(&[("i", index), ("c", chain)], Request::default());
    assert_eq!(
        with("L[1,1] 1 30\nL[2,1] 31 60\n", &file("", 60, |row| format!("{} {}", row % 30, draws.0[row])))
            .unwrap()
            .length(),
        30
    );
    let thinned = with("a 1 4\nb 5 6\n", "1 0.1\n2 0.2\n3 0.3\n4 0.4\n1 1.5\n3 3.5\n").unwrap();
    assert_eq!(thinned.chains[0].values, [[0.1, 0.3], [1.5, 3.5]]);
    assert_has(&thinned.notes[0], "different iterations");
    assert_refused(with("a 1 4\n", &chains[0]), "describes 4 rows");
    assert_refused(read(&chains[0]), "give its index file too");
    assert_refused(read(index), "give the chains' files too");
}

#[test]
fn a_flat_chain_asks_for_its_walkers_and_is_then_split() {
    let walkers: Vec<_> = (0..16).map(|walker| autoregression(walker, 300, 0.95)).collect();
    let flat = file("", 4800, |row| walkers[row % 16][row / 16].to_string());
    let stacked = file("", 4800, |row| walkers[row / 300][row % 300].to_string());
    let split = |text, walkers| read_all(&[("f", text)], Request { walkers: Some(walkers), ..Request::default() });
    for text in [&flat, &stacked] {
        assert_eq!(split(text, 16).unwrap().draws(0), walkers);
    }
    assert_eq!(split(&flat, 1).unwrap().length(), 4800);
    assert_refused(split(&flat, 8), "16 walkers, not 8");
    assert_refused(split(&stacked, 7), "equal shares");
    assert_refused(split("chain,x\n1,0.5\n2,0.7\n", 4), "already tells its 2 chains apart");

    let folder = Folder::new();
    let path = folder.file("flat.txt", &flat);
    assert_has(&refusal(&["diagnose", &path]), "give --walkers 16");
    let lane = lane(&["diagnose", &path, "--walkers", "16"]);
    // Each walker is worth 300 (1 − ρ) / (1 + ρ) draws, which is 123 in all.
    assert!(
        lane["chains"] == 16 && (60.0..200.0).contains(&lane["estimates"]["V1"]["ess_bulk"].as_f64().unwrap()),
        "{lane}"
    );

    let noise = normals(1, 800);
    for apart in [2, 4] {
        let stuck = file("", 800, |row| (noise[row] + 5.0 * (row % apart) as f64).to_string());
        assert_refused(read(&stuck), &format!("give --walkers {apart}"));
    }
}

#[test]
fn a_thinned_flat_chain_asks_for_its_walkers_too() {
    // A likeness of 0.15 over 800 rows of four variables is 8 errors, but only 4 in any one of them.
    let walkers: Vec<_> = (0..4 * 32).map(|seed| autoregression(seed, 25, 0.15)).collect();
    let row = |row: usize| [0, 1, 2, 3].map(|variable| walkers[4 * (row % 32) + variable][row / 32].to_string());
    assert_refused(read(&file("", 800, |index| row(index).join(" "))), "give --walkers 32");
}

#[test]
fn a_header_of_several_rows_is_named_as_the_cause() {
    for header in [",mu,mu,tau,tau\nchain,0,1,0,1\ndraw,,,,", ",,mu,mu,mu\nschool,A,B,C,D\nchain,draw,,,"] {
        let text = file(header, 30, |row| format!("{row},{row},0.{row},1.{row},2.{row}"));
        assert_refused(read(&text), "rows 1 to 3 are one header, as pandas writes after unstack()");
    }
}

#[test]
fn one_chain_is_never_taken_for_walkers() {
    for seed in 0..20 {
        for (rho, length) in [(0.0, 60), (0.0, 2000), (-0.8, 2000), (0.5, 500), (0.99, 2000)] {
            let draws = autoregression(seed, length, rho);
            // A heavy tail and a rare event both pair up their outliers at some lag.
            let row = |draw: usize| format!("{},{}", (3.0 * draws[draw]).sinh(), u8::from(draws[draw] > 2.8));
            assert_eq!(read(&file("x,rare", length, row)).unwrap().length(), length, "{seed} {rho}");
        }
    }
}
