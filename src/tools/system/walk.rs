//! Finding the files under a folder.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::files::name_of;
use crate::base::diagnostic::{Problem, usage};

pub(crate) fn is_script(file: &Path) -> bool {
    file.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case("grid"))
}

pub(crate) fn scripts_under(root: &Path) -> Result<Vec<PathBuf>, Problem> {
    scripts_among(root, walk(root)?)
}

/// The scripts among the files that were found under `root`, each once, however many linked folders
/// lead to it.
pub(crate) fn scripts_among(root: &Path, mut files: Vec<PathBuf>) -> Result<Vec<PathBuf>, Problem> {
    if root.is_dir() {
        let mut seen = HashSet::new();
        files.retain(|file| is_script(file) && seen.insert(place_of(file)));
    }
    if files.is_empty() {
        return Err(
            usage(format!("there is no .grid file under {}", root.display()))
                .help("name the folder that holds the scripts"),
        );
    }
    Ok(files)
}

/// The real folder that a name stands in, with that name. A link to a file has a place of its own.
pub(crate) fn place_of(file: &Path) -> PathBuf {
    let folder = folder_of(file).canonicalize();
    folder.map_or_else(
        |_| file.into(),
        |folder| folder.join(file.file_name().unwrap_or_default()),
    )
}

pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

pub(crate) fn is_broken_link(path: &Path) -> bool {
    path.is_symlink() && !path.exists()
}

/// The file itself, or those under a folder, in a stable order. Hidden folders and `target` are
/// passed over. Links are followed, and one that is broken counts as a file.
pub(crate) fn walk(root: &Path) -> Result<Vec<PathBuf>, Problem> {
    each_file(root).collect()
}

/// The same, going on past a folder that cannot be read.
pub(crate) fn each_file(root: &Path) -> impl Iterator<Item = Result<PathBuf, Problem>> {
    let mut followed = HashSet::new();
    let is_wanted = move |entry: &DirEntry| {
        if entry.depth() == 0 {
            return true;
        }
        let is_folder = entry.file_type().is_dir();
        if is_hidden(entry.path()) || (is_folder && entry.file_name() == "target") {
            return false;
        }
        !(is_folder && entry.path_is_symlink()) || leads_on(entry.path(), &mut followed)
    };
    let entries = WalkDir::new(root)
        .follow_links(true)
        .sort_by_key(order)
        .into_iter()
        .filter_entry(is_wanted);
    entries.filter_map(move |entry| match entry {
        Ok(entry) if entry.file_type().is_dir() => None,
        Ok(entry) => Some(Ok(plain(entry.path()))),
        Err(error) => {
            let path = error.path().unwrap_or(root);
            if error.loop_ancestor().is_some() || (error.depth() > 0 && is_hidden(path)) {
                return None;
            }
            if error.depth() > 0 && is_broken_link(path) {
                return Some(Ok(plain(path)));
            }
            let kind = error
                .io_error()
                .map_or(io::ErrorKind::Other, io::Error::kind);
            Some(Err(
                Problem::unreadable(&name_of(path), &kind.into()).help("check the path")
            ))
        }
    })
}

/// Whether a link to a folder is met for the first time, and does not lead back to a folder that it
/// is in.
fn leads_on(link: &Path, followed: &mut HashSet<PathBuf>) -> bool {
    let place = place_of(link);
    let leads_back = link
        .canonicalize()
        .is_ok_and(|target| place.starts_with(target));
    !leads_back && followed.insert(place)
}

fn is_hidden(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn plain(path: &Path) -> PathBuf {
    path.strip_prefix(".").unwrap_or(path).to_owned()
}

/// `2.in` comes before `10.in`, and a link to a folder last, so that a file is first met by its own
/// name.
fn order(entry: &DirEntry) -> impl Ord + use<> {
    let name = entry.file_name().as_encoded_bytes();
    let runs = name.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    let rank = |run: &[u8]| {
        (
            if run[0].is_ascii_digit() {
                b'0'
            } else {
                run[0]
            },
            run.len(),
            run.to_vec(),
        )
    };
    (
        entry.path_is_symlink() && entry.path().is_dir(),
        runs.map(rank).collect::<Vec<_>>(),
    )
}
