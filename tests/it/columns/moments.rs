//! Moments saved by 0.1.0 whose files are now read otherwise. Their folders are never to be edited.

use serde_json::Value;

use super::assert_has;
use crate::cli::{json, printed, refusal};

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

#[test]
fn a_moment_on_a_file_that_is_now_refused_opens_as_it_was_read_and_never_passes() {
    for (name, mend) in [("flat", "give --walkers 4"), ("weight", "give --weight weight")] {
        let moment = format!("{}/tests/data/moments-0.1.0/{name}", env!("CARGO_MANIFEST_DIR"));
        assert_has(&refusal(&["diagnose", &format!("{moment}/data/1/{name}.csv")]), mend);
        let then: Value = std::fs::read_to_string(format!("{moment}/report.json")).unwrap().parse().unwrap();
        let (then, now) = (&then["lanes"][0], &json(&["play", &moment])["lanes"][0]);
        for (variable, before) in then["estimates"].as_object().unwrap() {
            for figure in ["value", "ess_bulk", "rhat"] {
                let ratio = now["estimates"][variable][figure].as_f64().unwrap() / before[figure].as_f64().unwrap();
                assert!((ratio - 1.0).abs() < 1e-9, "{figure} of {variable}: {now}");
            }
        }
        assert_eq!(now["status"], "unsure");
        assert_has(now["verdict"].as_str().unwrap(), mend);
    }
}
