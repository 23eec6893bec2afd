//! A user's own scene, as `examples/own_scene.rs` adds it, has the whole program.

use std::{f64::consts::PI, process::Command};

use serde_json::Value;

/// The example's executable, which `cargo test` has usually built already.
fn example() -> String {
    let arguments = ["build", "--offline", "--example", "own_scene", "--message-format", "json"];
    let built = Command::new(env!("CARGO")).args(arguments).current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
    let mut messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Value>().map(Result::unwrap);
    let path = messages.find_map(|message| Some(message["executable"].as_str()?.to_owned()));
    path.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&built.stderr)))
}

#[test]
fn it_is_listed_reported_and_performed() {
    let example = example();
    let printed = |arguments: &str| {
        let output = assert_cmd::Command::new(&example).args(arguments.split(' ')).assert().success();
        String::from_utf8_lossy(&output.get_output().stdout).into_owned()
    };
    assert!(printed("list").contains("darts") && printed("darts --report").contains("3.14159"));
    assert_eq!(printed("darts --steps 7 --draws -").lines().count(), 8);
    let report: Value = printed("darts --radius 0.5 --json").parse().unwrap();
    let [value, se] = ["value", "se"].map(|key| report["lanes"][0]["estimates"]["pi"][key].as_f64().unwrap());
    assert!((value - PI).abs() < 4.0 * se && (se / f64::sqrt(PI * (16.0 - PI) / 1e5) - 1.0).abs() < 0.02);

    #[cfg(unix)]
    {
        let mut pty = crate::pty::Pty::start(&example, &["coin"], &[]);
        pty.wait_for("seed 1");
        pty.press("mdarts\r[[g1e5\r");
        pty.wait_for(&format!("radius 0.5  π ≈ {value:.4}"));
        assert!(pty.text().contains("Darts find π") && pty.text().contains("[ ] radius"));
    }
}
