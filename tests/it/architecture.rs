//! The map in `docs/architecture.md` against the code.

use std::{fs, path::Path};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The modules in each row of the map, from the top.
fn rows() -> Vec<Vec<String>> {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| in `src/`")).skip(2);
    let names = |cell: &str| cell.split(',').map(|name| name.trim_matches([' ', '`', '/']).to_owned()).collect();
    table.map_while(|line| line.split('|').nth(1)).map(names).collect()
}

/// The code of a file or folder, without its tests and comments.
fn code(path: &Path) -> String {
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
        return entries.filter(|path| !path.ends_with("tests.rs")).map(|path| code(&path)).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().take_while(|&line| line != "mod tests {");
    lines.filter(|line| !line.trim_start().starts_with("//")).collect()
}

/// The module that each path from `crate::` begins with, in braces or not.
fn used(code: &str) -> Vec<&str> {
    let mut starts = Vec::new();
    for path in code.split("crate::").skip(1) {
        let Some(group) = path.strip_prefix('{') else {
            starts.push(path);
            continue;
        };
        starts.push(group);
        let mut depth = 0;
        for (at, mark) in group.match_indices(['{', '}', ',']) {
            match (mark, depth) {
                ("}", 0) => break,
                (",", 0) => starts.push(&group[at + 1..]),
                ("{", _) => depth += 1,
                ("}", _) => depth -= 1,
                _ => {}
            }
        }
    }
    let names = starts.into_iter().filter_map(|start| start.trim().split(|c: char| !c.is_alphanumeric()).next());
    names.filter(|name| !name.is_empty()).collect()
}

#[test]
fn every_module_is_on_the_map_and_uses_only_the_rows_above_it() {
    let rows = rows();
    let row = |name: &str| {
        let row = rows.iter().position(|row| row.iter().any(|module| module == name));
        row.unwrap_or_else(|| panic!("{name} is not on the map"))
    };
    for entry in fs::read_dir(Path::new(ROOT).join("src")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        if !["lib", "main"].contains(&name) {
            let own = row(name);
            for other in used(&code(&path)) {
                assert!(other == name || row(other) < own, "{name} uses {other}, which is not above it");
            }
        }
    }
}

#[test]
fn no_scene_knows_a_view_by_its_place() {
    for folder in ["src/scene", "src/chains", "src/plots"] {
        assert!(!code(&Path::new(ROOT).join(folder)).contains("camera.view"), "{folder}");
    }
}
