//! Counters, statistics, warm-up and weights, and the variables that share their names.

use monte::{
    random::Stream,
    table::chains::{MAX_REPEATED, Request},
};

use super::{assert_has, assert_refused, file, normals, read, read_all, told};
use crate::{
    cli::printed,
    data_scenes::{Folder, lane},
    show::Show,
};

#[test]
fn a_counter_is_known_by_its_values_whatever_its_name() {
    let x = normals(1, 50);
    type Count = fn(usize) -> usize;
    let counters: [(&str, Count); 5] = [
        ("[ID: 1313920136]\nGen", |row| (100 * row).max(1)),
        ("# BEAST v1.10.4\n# Generated\nstate", |row| 1000 * row),
        ("#\n#model:\n#<input id=\"posterior\">\n#\nSample", |row| 10 * row),
        ("Schritt", |row| 500 + row),
        ("step", |row| row * row),
    ];
    for (top, count) in counters {
        let lane = read(&file(&format!("{top}\tLnL\trate\t"), 50, |row| {
            format!("{}\t{}\t{}\t", count(row), -x[row].powi(2), x[row])
        }))
        .unwrap();
        assert_eq!((&lane.variables, &lane.chains[0].values[1]), (&vec!["LnL".to_owned(), "rate".to_owned()], &x));
        assert_has(&told(&lane), &format!("set aside: {} (counter)", top.lines().last().unwrap()));
    }
    let resumed = file("state,x", 50, |row| format!("{},{}", if row < 30 { row } else { row - 5 }, x[row]));
    assert_refused(read(&resumed), "row 32, column 'state'");
    // A walk that only ever climbs is a fault to be shown.
    assert_eq!(read(&file("a,b", 50, |row| format!("{},{}", row * row, x[row]))).unwrap().variables, ["a", "b"]);
    assert_eq!(read(&file("a", 50, |row| row.to_string())).unwrap().variables, ["a"]);
}

#[test]
fn a_variable_keeps_a_name_that_some_tool_uses_for_something_else() {
    let mut rng = Stream::new(1).rng();
    let whole = ["step", "n", "index", "state", "sample", "run", "n_steps", "k"];
    let flags = ["tune", "adapt"];
    let real = ["energy", "lp", "step_size", "chi2", "divergence", "weight", "draw", "chain", "accept", "lane"];
    let names = [&whole[..], &flags, &real].concat();
    let text = file(&names.join(","), 400, |_| {
        let cell = |name: &&str| match name {
            _ if whole.contains(name) => (5.0 * rng.uniform()).floor(),
            _ if flags.contains(name) => rng.uniform().round(),
            _ => 3.0 + rng.normal().exp(),
        };
        names.iter().map(cell).map(|value| value.to_string()).collect::<Vec<_>>().join(",")
    });
    assert_eq!(read(&text).unwrap().variables, names);

    // An integer that repeats does not make a long form of the text beside it.
    let noted =
        file("chain,state,note,x", 60, |row| format!("1,{},{},0.{row}", row * row % 7, ["a", "b"][row * row % 11 % 2]));
    assert_eq!(read(&noted).unwrap().variables, ["state", "x"]);

    // Stan and our own draws say which columns are theirs.
    let row =
        |row: usize| format!("{},{},0.{},{}", row * row % 3 + 1, u8::from(row % 7 == 1), row * row % 9, row * row % 5);
    let stan = read(&file("lp__,divergent__,weight,divergent,accept,tree_depth", 50, |at| {
        format!("-{}.5,0,{}", at % 6, row(at))
    }))
    .unwrap();
    let ours = read(&file("lane,chain,draw,weight,divergent,accept,tree_depth,accepted", 50, |at| {
        format!("a,1,{at},{},1", row(at))
    }))
    .unwrap();
    for lane in [stan, ours] {
        assert!(lane.variables.ends_with(&["weight", "divergent", "accept", "tree_depth"].map(String::from)));
        assert_eq!((lane.length(), lane.chains[0].divergent.len()), (50, 0));
    }
}

const TURING: &str = "iteration,chain,mu,energy,lp,n_steps,is_accept,acceptance_rate,hamiltonian_energy,tree_depth,numerical_error,step_size,nom_step_size";

fn turing() -> String {
    let x = normals(1, 4000);
    file(TURING, 2000, |row| {
        let (mu, energy, size) = (x[row], x[2000 + row], 0.8 + (row / 500) as f64 / 20.0);
        format!(
            "{},{},{mu},{energy},{},7.0,1.0,0.75,{},2.0,0.0,{size},{size}",
            501 + row % 500,
            1 + row / 500,
            -mu * mu,
            mu * mu
        )
    })
}

#[test]
fn statistics_are_set_aside_and_the_user_is_told_without_a_warning() {
    let folder = Folder::new();
    let path = folder.file("turing.csv", &turing());
    let names = |lane: &serde_json::Value| lane["estimates"].as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    let report = lane(&["diagnose", &path]);
    assert_eq!((names(&report), &report["acceptance"]), (vec!["mu".to_owned(), "energy".to_owned()], &0.75.into()));
    assert!(!report["warnings"].to_string().contains("step_size"));
    assert_has(
        &printed(&["diagnose", &path, "--report"]),
        "columns: set aside: iteration (counter), lp, n_steps, is_accept",
    );
    let mut show = Show::at("diagnose", &format!("'files={path}'"), 70);
    assert_has(&show.screen(80, 24), "set aside: iteration (counter), lp, n_steps and 7 more (sampler statistic)");
    assert_has(&show.screen(50, 24), "set aside: iteration, 9 × sampler statistic");

    let overruled = lane(&["diagnose", &path, "--variable", "LP", "--variable", "mu"]);
    assert_eq!(names(&overruled), ["lp", "mu"]);
    assert_has(overruled["columns"].as_str().unwrap(), "energy (not chosen)");
}

#[test]
fn the_name_of_a_vector_chooses_its_elements() {
    let text = "theta[1],theta.2,theta_raw[1],mu\n0.1,0.2,0.3,0.4\n0.5,0.6,0.7,0.8\n";
    let choose = |name: &str| read_all(&[("f", text)], Request { variables: &[name.into()], ..Request::default() });
    assert_eq!(choose("theta").unwrap().variables, ["theta[1]", "theta.2"]);
    assert_refused(choose("mu0"), "did you mean 'mu'?");
}

#[test]
fn divergences_are_counted_under_any_of_their_names() {
    let x = normals(1, 100);
    for (name, no, yes) in [
        ("divergent__", "0", "1"),
        ("n_divergent__", "0", "1"),
        ("diverging", "False", "True"),
        ("\"('sample_stats', 'diverging')\"", "False", "True"),
        ("numerical_error", "0.0", "1.0"),
        ("has_divergence", "0", "1"),
        ("Divergent", "FALSE", "TRUE"),
    ] {
        let lane = read(&file(&format!("x,{name}"), 100, |row| {
            format!("{},{}", x[row], if row % 25 == 3 { yes } else { no })
        }))
        .unwrap();
        assert_eq!((lane.variables.len(), lane.chains[0].divergent.len()), (1, 4), "{name}");
    }
    // PyMC also keeps a running total.
    let pymc = file("x,diverging,divergences", 100, |row| format!("{},{},{}", x[row], row == 50, u8::from(row >= 50)));
    assert_eq!(read(&pymc).unwrap().chains[0].divergent.len(), 1);
}

#[test]
fn warm_up_is_left_out_and_counted_however_a_column_shows_it() {
    let x = normals(1, 100);
    type Mark = fn(usize) -> String;
    let marks: [(&str, Mark); 4] = [
        ("warmup", |draw| u8::from(draw < 20).to_string()),
        ("tune", |draw| (draw < 20).to_string()),
        ("phase", |draw| if draw < 20 { "burn-in" } else { "sampling" }.to_owned()),
        ("stepsize__", |draw| (0.5 + 0.01 * 20_usize.saturating_sub(draw) as f64).to_string()),
    ];
    for (name, mark) in marks {
        let row = |row: usize| format!("{},{},{},{}", row / 50, (row % 50) as i32 - 20, mark(row % 50), x[row]);
        let lane = read(&file(&format!("chain,draw,{name},x"), 100, row)).unwrap();
        assert_eq!(lane.draws(0), [&x[20..50], &x[70..]], "{name}");
        assert_has(&told(&lane), "40 rows of saved warm-up left out");
    }
    let counted_afresh = file("chain,draw,warmup,x", 100, |row| format!("0,{},{},{}", row % 50, row < 50, x[row]));
    assert_eq!(read(&counted_afresh).unwrap().draws(0), [&x[50..]]);
    let stacked = file("stepsize__,x", 100, |row| format!("0.{},{}", 5 + row / 25, x[row]));
    assert_eq!(read(&stacked).unwrap().length(), 100);
    assert_refused(read("warmup,x\n1,0.5\n1,0.7\n"), "no draws after warm-up");
}

/// A Metropolis chain on a standard normal in the plane.
fn metropolis(seed: u64, steps: usize) -> Vec<[f64; 2]> {
    let (mut rng, mut at) = (Stream::new(seed).rng(), [0.0; 2]);
    let step = |_| {
        let next = at.map(|x| x + 1.7 * rng.normal());
        at = if rng.uniform().ln() < energy(at) - energy(next) { next } else { at };
        at
    };
    (0..steps).map(step).collect()
}

fn energy([x, y]: [f64; 2]) -> f64 {
    (x * x + y * y) / 2.0
}

/// A chain as Cobaya writes it: each point once, with the number of steps spent there.
fn counted(header: &str, chain: &[[f64; 2]]) -> String {
    let stays: Vec<_> = chain.chunk_by(|a, b| a == b).collect();
    file(header, stays.len(), |row| {
        let at = stays[row][0];
        format!("  {}  {}  {}  {}", stays[row].len(), energy(at), at[0], at[1])
    })
}

#[test]
fn repeat_counts_give_back_the_chain_as_it_ran() {
    let chains = [metropolis(1, 2000), metropolis(2, 2000)];
    let x = chains.each_ref().map(|chain| chain.iter().map(|at| at[0]).collect::<Vec<_>>());
    for (header, list, names) in [
        ("#  weight  minuslogpost  x  y", None, ["x", "y"]),
        ("", Some("x\t\\Omega_b h^2\ny*   y, derived\n"), ["x", "y"]),
        ("", None, ["V3", "V4"]),
    ] {
        let texts = chains.each_ref().map(|chain| counted(header, chain));
        assert_ne!(texts[0].lines().count(), texts[1].lines().count());
        let mut files = vec![("run.1.txt", &texts[0][..]), ("run.2.txt", &texts[1])];
        files.extend(list.map(|list| ("run.paramnames", list)));
        let lane = read_all(&files, Request::default()).unwrap();
        assert_eq!((lane.draws(0), &lane.variables), (vec![&x[0][..], &x[1]], &names.map(String::from).to_vec()));
        assert!(lane.notes.is_empty() && lane.chains[0].weights.is_none() && told(&lane).starts_with("rows repeated"));
    }
    let vast = read(&format!("# weight minuslogpost x\n{MAX_REPEATED} 1 0.5\n{} 2 0.7\n", MAX_REPEATED / 2)).unwrap();
    assert_eq!(vast.chains[0].weights, Some(vec![1.0, 0.5]));
    let hot = read("# weight minuslogpost x minuslogprior chi2\n1 2 0.5 3 2\n2 3 0.7 3 6\n").unwrap();
    assert_has(&hot.notes[0], "temperature 2.00");
}

#[test]
fn weights_are_brought_to_one_scale_across_files() {
    let both = |a, b| read_all(&[("a.csv", a), ("b.csv", b)], Request::default());
    let lane = both("x,.log_weight\n0.1,-1000\n0.2,-Inf\n", "x,.log_weight\n0.3,-1001\n0.4,-1000\n").unwrap();
    let weights: Vec<_> = lane.chains.iter().map(|chain| chain.weights.clone().unwrap()).collect();
    assert_eq!(weights, [[1.0, 0.0], [(-1.0_f64).exp(), 1.0]]);
    assert_refused(both("x,logwt\n0.1,-1\n", "x\n0.3\n"), "b.csv: its draws are not weighted as");
    assert_refused(read("x,log_weight\n0.1,-1\n0.2,NaN\n"), "row 3, column 'log_weight'");
    assert_refused(read("x,log_weight\n0.1,-inf\n"), "gives no weight to any draw");
}

/// Draws of N(0, 2²), weighted to N(1, 1).
#[test]
fn importance_weights_give_weighted_estimates() {
    let z = normals(1, 4000);
    let row = |row: usize| format!("{},{}", 2.0 * z[row], (z[row].powi(2) - (2.0 * z[row] - 1.0).powi(2)) / 2.0);
    let folder = Folder::new();
    let lane = lane(&["diagnose", &folder.file("f.csv", &file("x,.log_weight", 4000, row))]);
    let [mean, se, sd] = ["value", "se", "sd"].map(|key| lane["estimates"]["x"][key].as_f64().unwrap());
    assert!((mean - 1.0).abs() < 4.0 * se && (0.01..0.025).contains(&se) && (sd - 1.0).abs() < 0.05, "{lane}");
}

#[test]
fn a_column_called_weight_is_judged_by_its_values() {
    let (x, z) = (normals(1, 2000), normals(2, 2000));
    let total: f64 = x.iter().map(|x| (x / 2.0).exp()).sum();
    let text = |weight: &dyn Fn(f64, f64) -> f64| {
        file("x,weight", 2000, |row| format!("{},{}", x[row], weight(x[row], z[row])))
    };
    for weights in [text(&|x, _| (2.0 * x - 1.5 * x * x).exp()), text(&|x, _| (x / 2.0).exp() / total)] {
        let lane = read(&weights).unwrap();
        assert!(lane.variables == ["x"] && lane.chains[0].weights.is_some());
        assert_has(&told(&lane), "weighted by weight (--variable weight");
        let variables = &["x".into(), "weight".into()];
        let overruled = read_all(&[("f", &weights)], Request { variables, ..Request::default() }).unwrap();
        assert!(overruled.variables == variables && overruled.chains[0].weights.is_none());
    }
    for variable in
        [text(&|x, z| 70.0 + 4.0 * x + 3.0 * z), text(&|_, z| z.exp()), text(&|_, z| (z + 3.0).abs().floor())]
    {
        let lane = read(&variable).unwrap();
        assert!(lane.variables == ["x", "weight"] && lane.chains[0].weights.is_none());
        assert_has(&told(&lane), "weight is a variable (give --weight weight");
    }
    let unclear = text(&|x, _| (x / 2.0).exp());
    assert_refused(read(&unclear), "could be the weights of the draws, or a variable; give --weight weight");
    let weighted = read_all(&[("f", &unclear)], Request { weight: Some("weight"), ..Request::default() }).unwrap();
    assert!(weighted.variables == ["x"] && weighted.chains[0].weights.is_some());

    // With no header, counts are GetDist's only beside a log density.
    let integer = file("", 2000, |row| format!("{} {} {}", 1.0 + z[row].abs().floor(), x[row], x[1999 - row]));
    assert_eq!(read(&integer).unwrap().variables, ["V1", "V2", "V3"]);
}

#[test]
fn a_column_called_log_w_is_asked_about_unless_it_is_normalised() {
    let x = normals(1, 500);
    let log_total = x.iter().map(|x| x.exp()).sum::<f64>().ln();
    for name in ["lnW", "log_w"] {
        let text = |shift: f64| file(&format!("x,{name}"), 500, |row| format!("{},{}", x[row], x[row] - shift));
        assert_refused(
            read(&text(0.0)),
            &format!("could be the log weights of the draws, or a variable; give --weight {name}"),
        );
        let named = read_all(&[("f", &text(0.0))], Request { weight: Some(name), ..Request::default() });
        for lane in [named, read(&text(log_total))] {
            assert_has(&told(&lane.unwrap()), &format!("weighted by exp({name})"));
        }
        let variables = &["x".into(), name.into()];
        let both = read_all(&[("f", &text(0.0))], Request { variables, ..Request::default() }).unwrap();
        assert!(both.variables == variables && both.chains[0].weights.is_none());
    }
}
