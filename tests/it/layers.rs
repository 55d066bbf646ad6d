//! Imports run one way: down the code map of docs/architecture.md, and inside a folder in no
//! circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use crate::folder::project;

/// Tests may reach for anything, so they are left out.
fn code_under(path: &Path) -> String {
    if path.ends_with("agreement") || path.ends_with("tests.rs") {
        return String::new();
    }
    match fs::read_dir(path) {
        Ok(entries) => entries
            .map(|entry| code_under(&entry.unwrap().path()))
            .collect(),
        Err(_) => fs::read_to_string(path)
            .unwrap()
            .split("#[cfg(test)]\nmod tests {")
            .next()
            .unwrap()
            .into(),
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

/// What follows a prefix in a path: one name, or those in braces.
fn names_after<'c>(code: &'c str, prefix: &str) -> BTreeSet<&'c str> {
    let mut names = BTreeSet::new();
    for rest in code.split(prefix).skip(1) {
        match rest.strip_prefix('{') {
            Some(several) => names.extend(words(several.split('}').next().unwrap())),
            None => names.extend(words(rest).next()),
        }
    }
    names
}

fn folders() -> Vec<String> {
    let page = fs::read_to_string(project("docs/architecture.md")).unwrap();
    let map = page
        .split("## Code map")
        .nth(1)
        .unwrap()
        .split("\n## ")
        .next()
        .unwrap();
    map.lines()
        .filter_map(|row| Some(row.strip_prefix("| `")?.split_once("/`")?.0.into()))
        .collect()
}

#[test]
fn no_folder_imports_one_above_it() {
    let folders = folders();
    let present = fs::read_dir(project("src"))
        .unwrap()
        .filter(|entry| entry.as_ref().unwrap().path().is_dir());
    assert_eq!(
        folders.len(),
        present.count(),
        "the map does not list every folder"
    );
    for (n, folder) in folders.iter().enumerate() {
        let code = code_under(Path::new(&project(&format!("src/{folder}"))));
        let imported = names_after(&code, "crate::");
        let above = folders[..n]
            .iter()
            .find(|above| imported.contains(above.as_str()));
        assert_eq!(above, None, "{folder} imports from above");
    }
}

#[test]
fn the_modules_of_a_folder_import_in_no_circle() {
    for folder in folders() {
        let mut modules = BTreeMap::new();
        for entry in fs::read_dir(project(&format!("src/{folder}"))).unwrap() {
            let path = entry.unwrap().path();
            modules.insert(
                path.file_stem().unwrap().to_str().unwrap().to_owned(),
                code_under(&path),
            );
        }
        let mut imports: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for (module, code) in &modules {
            imports.insert(module, names_after(code, &format!("crate::{folder}::")));
        }
        let needs_none = |imports: &BTreeMap<&str, BTreeSet<&str>>, module: &str| {
            imports[module]
                .iter()
                .all(|&other| other == module || !imports.contains_key(other))
        };
        while let Some(&lowest) = imports.keys().find(|module| needs_none(&imports, module)) {
            imports.remove(lowest);
        }
        assert!(imports.is_empty(), "a circle in {folder}: {imports:#?}");
    }
}

#[test]
fn cargo_install_from_git_finds_one_package_of_programs() {
    fn packages(folder: &Path) -> usize {
        let manifest = fs::read_to_string(folder.join("Cargo.toml"));
        let has_programs = manifest.is_ok_and(|manifest| {
            manifest.contains("[[bin]]") || folder.join("src/main.rs").exists()
        });
        let entries = fs::read_dir(folder)
            .into_iter()
            .flatten()
            .map(|entry| entry.unwrap());
        let seen = entries.filter(|entry| {
            !["target", "node_modules"]
                .iter()
                .any(|built| entry.file_name() == *built)
                && !entry.file_name().to_string_lossy().starts_with('.')
        });
        usize::from(has_programs) + seen.map(|entry| packages(&entry.path())).sum::<usize>()
    }
    assert_eq!(packages(Path::new(&project(""))), 1);
}
