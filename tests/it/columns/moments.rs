//! Moments saved by 0.1.0 whose columns now go by other names. Their folders are never to be edited.

use serde_json::Value;

use super::assert_has;
use crate::cli::{json, printed};

#[test]
fn a_moment_plots_the_columns_that_it_names_as_their_header_does() {
    let cases: [(_, [(_, &[_]); 2]); 2] = [
        ("arviz", [("tau", &["('posterior', 'tau')"]), ("energy", &["('sample_stats', 'energy')"])]),
        ("across", [("tau", &["X1.tau", "X2.tau"]), ("mu", &["X1.mu", "X2.mu"])]),
    ];
    for (name, plotted) in cases {
        let moment = format!("{}/tests/data/moments-0.1.0/{name}", env!("CARGO_MANIFEST_DIR"));
        let then: Value = std::fs::read_to_string(format!("{moment}/report.json")).unwrap().parse().unwrap();
        let (now, folder) = (json(&["play", &moment]), tempfile::tempdir().unwrap());
        let mean = |report: &Value, name: &str| report["lanes"][0]["estimates"][name]["value"].as_f64().unwrap();
        for (variable, columns) in plotted {
            let before = columns.iter().map(|column| mean(&then, column)).sum::<f64>() / columns.len() as f64;
            assert!((mean(&now, variable) - before).abs() < 1e-12 && now["lanes"][0]["chains"] == 2, "{now}");
        }
        let picture = folder.path().join("figure.txt");
        printed(&["play", &moment, "--render", picture.to_str().unwrap()]);
        let picture = std::fs::read_to_string(picture).unwrap();
        assert_has(&picture, &format!("─ {} ", plotted[0].0));
        assert_has(&picture, &format!("mean of {}", plotted[1].0));
    }
}
