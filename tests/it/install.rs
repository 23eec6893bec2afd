//! `cargo install --git` looks at every manifest in the repository, and stops if two have a binary.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;

/// The manifests under a folder, leaving out what is hidden or built.
fn manifests(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let found = paths.flat_map(|path| match path.file_name().unwrap().to_string_lossy().as_ref() {
        "Cargo.toml" => vec![path.clone()],
        name if name != "target" && !name.starts_with('.') && path.is_dir() => manifests(&path),
        _ => Vec::new(),
    });
    found.collect()
}

#[test]
fn monte_is_the_only_binary_of_any_package() {
    let mut binaries = Vec::new();
    for manifest in manifests(env!("CARGO_MANIFEST_DIR").as_ref()) {
        let arguments = ["metadata", "--no-deps", "--offline", "--format-version", "1", "--manifest-path"];
        let output = Command::new(env!("CARGO")).args(arguments).arg(manifest).output().unwrap();
        let metadata: Value = serde_json::from_slice(&output.stdout).expect("cargo reads the manifest");
        let targets = metadata["packages"].as_array().unwrap().iter().flat_map(|it| it["targets"].as_array().unwrap());
        binaries.extend(targets.filter(|target| target["kind"][0] == "bin").map(|target| target["name"].clone()));
    }
    binaries.dedup();
    assert_eq!(binaries, ["monte"]);
}
