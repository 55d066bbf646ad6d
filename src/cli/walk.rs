//! Finding the files under a folder.

use std::io;
use std::path::{Path, PathBuf};

use super::files::name_of;
use crate::diagnostic::{Problem, usage};

pub(super) fn is_script(file: &Path) -> bool {
    file.extension().is_some_and(|own| own.eq_ignore_ascii_case("grid"))
}

pub(super) fn scripts_under(root: &Path) -> Result<Vec<PathBuf>, Problem> {
    let mut found = walk(root)?;
    if root.is_dir() {
        found.retain(|file| is_script(file));
    }
    if found.is_empty() {
        return Err(usage(format!("there is no .grid file under {}", root.display()))
            .help("name the folder that holds the scripts"));
    }
    Ok(found)
}

/// The file itself, or those under a folder, in a stable order. Hidden folders and `target` are passed over.
pub(super) fn walk(root: &Path) -> Result<Vec<PathBuf>, Problem> {
    each_file(root).collect()
}

/// The same, going on past a folder that cannot be read.
pub(super) fn each_file(root: &Path) -> impl Iterator<Item = Result<PathBuf, Problem>> {
    let is_passed_over = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() > 0 && (name.starts_with('.') || (name == "target" && entry.file_type().is_dir()))
    };
    // `2.in` comes before `10.in`.
    let order = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { b'0' } else { run[0] }, run.len(), run.to_vec()))
            .collect::<Vec<_>>()
    };
    let entries =
        walkdir::WalkDir::new(root).sort_by_key(order).into_iter().filter_entry(move |entry| !is_passed_over(entry));
    entries.filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.path().is_dir())).map(|entry| match entry {
        Ok(entry) => Ok(entry.path().strip_prefix(".").unwrap_or(entry.path()).to_owned()),
        Err(error) => {
            let kind = error.io_error().map_or(io::ErrorKind::Other, io::Error::kind);
            Err(Problem::unreadable(&name_of(error.path().unwrap_or(root)), &kind.into()).help("check the path"))
        }
    })
}
