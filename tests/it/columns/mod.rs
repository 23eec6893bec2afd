//! Every column's role, in small files laid out as the tools lay theirs out.

mod layouts;
mod moments;
mod observations;
mod roles;

use monte::{
    random::Stream,
    table::{
        Table,
        chains::{Lane, Request},
    },
};

/// A header above rows that are made from their numbers.
fn file(header: &str, rows: usize, row: impl FnMut(usize) -> String) -> String {
    let lines = [header.to_owned()].into_iter().chain((0..rows).map(row));
    lines.filter(|line| !line.is_empty()).map(|line| line + "\n").collect()
}

fn normals(seed: u64, count: usize) -> Vec<f64> {
    let mut rng = Stream::new(seed).rng();
    (0..count).map(|_| rng.normal()).collect()
}

/// A stationary chain whose draws have this correlation with their neighbours.
fn autoregression(seed: u64, count: usize, rho: f64) -> Vec<f64> {
    let mut draws = normals(seed, count);
    (1..count).for_each(|draw| draws[draw] = rho * draws[draw - 1] + (1.0 - rho * rho).sqrt() * draws[draw]);
    draws
}

/// The one lane in files with these names and texts.
fn read_all(files: &[(&str, &str)], request: Request) -> Result<Lane, String> {
    let tables: Result<Vec<_>, _> = files.iter().map(|(name, text)| Table::parse(name, text.as_bytes())).collect();
    let lanes = tables.and_then(|tables| request.lanes(&tables)).map_err(|error| error.to_string())?;
    let [lane] = lanes.try_into().unwrap();
    Ok(lane)
}

fn read(text: &str) -> Result<Lane, String> {
    read_all(&[("f.csv", text)], Request::default())
}

fn told(lane: &Lane) -> String {
    lane.roles.line().unwrap_or_default()
}

#[track_caller]
fn assert_has(text: &str, words: &str) {
    assert!(text.contains(words), "no {words:?} in: {text}");
}

#[track_caller]
fn assert_refused<T>(result: Result<T, String>, words: &str) {
    assert_has(&result.err().expect("it was read"), words);
}
