//! The map in `docs/architecture.md` against the code.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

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

/// Reads one path from the head of `text`, and gives it with its braces multiplied out.
fn read_path<'a>(text: &mut &'a str) -> Vec<Vec<&'a str>> {
    *text = text.trim_start();
    if text.starts_with('{') {
        let mut paths = Vec::new();
        while text.starts_with(['{', ',']) {
            *text = &text[1..];
            paths.extend(read_path(text));
            *text = text.trim_start_matches(|c| c != ',' && c != '}');
        }
        *text = text.strip_prefix('}').unwrap_or(text);
        return paths;
    }
    let name;
    (name, *text) = text.split_at(text.find(|c| !is_in_name(c) && c != '*').unwrap_or(text.len()));
    let Some(rest) = text.strip_prefix("::") else { return vec![vec![name]] };
    *text = rest;
    read_path(text).into_iter().map(|tail| [vec![name], tail].concat()).collect()
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The paths that begin with this word.
fn paths<'a>(code: &'a str, first: &str) -> Vec<Vec<&'a str>> {
    let starts = code.match_indices(&format!("{first}::")).map(|(at, _)| at).collect::<Vec<_>>();
    let is_whole = |&at: &usize| !code[..at].ends_with(|c| is_in_name(c) || c == ':') || code[..at].ends_with("self::");
    starts.into_iter().filter(is_whole).flat_map(|at| read_path(&mut &code[at..])).collect()
}

/// The files and folders in a folder, by module, but for its root and its tests.
fn children(folder: &Path) -> BTreeMap<String, PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let named = paths.map(|path| (path.file_stem().unwrap().to_str().unwrap().to_owned(), path));
    named.filter(|(name, _)| !["lib", "main", "mod", "tests", "snapshots"].contains(&name.as_str())).collect()
}

/// The paths from the crate's root that a `module`, and those within it, use. A glob stands for every word in its file.
fn imports(path: &Path, module: &[String]) -> Vec<Vec<String>> {
    let code = code(&if path.is_dir() { path.join("mod.rs") } else { path.to_owned() });
    let mut found = Vec::new();
    for used in [paths(&code, "crate"), paths(&code, "super")].concat() {
        let ups = used.iter().take_while(|&&name| name == "super").count();
        let base = if ups == 0 { &[] } else { &module[..module.len().saturating_sub(ups)] };
        let (&last, middle) = used[ups.max(1)..].split_last().unwrap_or((&"", &[]));
        for last in if last == "*" {
            code.split(|c| !is_in_name(c)).filter(|word| word.starts_with(char::is_uppercase)).collect()
        } else {
            vec![last]
        } {
            found.push(base.iter().cloned().chain(middle.iter().chain([&last]).map(|name| name.to_string())).collect());
        }
    }
    for (name, child) in if path.is_dir() { children(path) } else { BTreeMap::new() } {
        found.extend(imports(&child, &[module, &[name]].concat()));
    }
    found
}

/// The children of this folder, and of those within it, that import each other in a circle or lie between two circles.
fn circles(folder: &Path, module: &[String]) -> BTreeMap<String, Vec<String>> {
    let (children, root) = (children(folder), code(&folder.join(if module.is_empty() { "lib.rs" } else { "mod.rs" })));
    // A name that the root passes on belongs to the child that it came from.
    let passed_on = children.keys().flat_map(|child| paths(&root, child)).map(|path| (path[path.len() - 1], path[0]));
    let owners: BTreeMap<&str, &str> = passed_on.chain(children.keys().map(|child| (&child[..], &child[..]))).collect();
    let (mut found, mut edges) = (BTreeMap::new(), Vec::new());
    for (name, path) in &children {
        let own = [module, std::slice::from_ref(name)].concat();
        let used = imports(path, &own);
        let siblings = used.iter().filter_map(|used| owners.get(&used.strip_prefix(module)?.first()?[..]));
        edges.extend(siblings.filter(|&other| other != name).map(|&other| (&name[..], other)));
        found.extend(if path.is_dir() { circles(path, &own) } else { BTreeMap::new() });
    }
    let leads_on =
        |edges: &[(&str, &str)], (from, to)| edges.iter().any(|e| e.1 == from) && edges.iter().any(|e| e.0 == to);
    while let Some(loose) = edges.iter().position(|&edge| !leads_on(&edges, edge)) {
        edges.swap_remove(loose);
    }
    let links: BTreeSet<_> = edges.iter().map(|(from, to)| format!("{from} → {to}")).collect();
    found.extend((!links.is_empty()).then(|| (module.join("/"), links.into_iter().collect())));
    found
}

#[test]
fn no_files_of_a_folder_import_each_other_in_a_circle() {
    let circles = circles(&Path::new(ROOT).join("src"), &[]);
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn a_circle_is_found_through_braces_globs_folders_and_names_passed_on() {
    let source = tempfile::tempdir().unwrap();
    fs::create_dir_all(source.path().join("top/c")).unwrap();
    for (file, code) in [
        ("lib.rs", ""),
        ("top/mod.rs", "pub use a::{A, Other}; use self::b::B;"),
        ("top/a.rs", "use super::*; fn f(_: B) {}"),
        ("top/b.rs", "use crate::{elsewhere::{X as Y}, top::{c::C, d}};"),
        ("top/c/mod.rs", ""),
        ("top/c/inner.rs", "fn f(_: super::super::A) {}"),
        ("top/d.rs", "// use super::A;"),
    ] {
        fs::write(source.path().join(file), code).unwrap();
    }
    assert_eq!(circles(source.path(), &[])["top"], ["a → b", "b → c", "c → a"]);
}

#[test]
fn every_module_is_on_the_map_and_uses_only_the_rows_above_it() {
    let rows = rows();
    let row = |name: &str| {
        let row = rows.iter().position(|row| row.iter().any(|module| module == name));
        row.unwrap_or_else(|| panic!("{name} is not on the map"))
    };
    for (name, path) in children(&Path::new(ROOT).join("src")) {
        let own = row(&name);
        for other in paths(&code(&path), "crate").iter().map(|path| path[1]).filter(|other| !other.is_empty()) {
            assert!(other == name || row(other) < own, "{name} uses {other}, which is not above it");
        }
    }
}

#[test]
fn no_scene_knows_a_view_by_its_place() {
    for folder in ["src/scene", "src/chains", "src/plots"] {
        assert!(!code(&Path::new(ROOT).join(folder)).contains("camera.view"), "{folder}");
    }
}
