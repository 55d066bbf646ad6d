//! Finding a file whatever its letter case, so that a folder of tests means the same on every
//! system.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::tools::system::walk::folder_of;

/// The folders that have been read. In each, the names that are there for a name in lower case.
#[derive(Default)]
pub(super) struct Folders(HashMap<PathBuf, HashMap<String, Vec<OsString>>>);

impl Folders {
    /// What is there under this name in any letter case, the name as given first. A broken link
    /// counts.
    pub fn spellings(&mut self, path: &Path) -> Vec<PathBuf> {
        let Some(name) = path.file_name() else {
            return Vec::new();
        };
        let folder = self
            .0
            .entry(folder_of(path).into())
            .or_insert_with_key(|folder| read(folder));
        let mut names = folder
            .get(&name.to_string_lossy().to_lowercase())
            .cloned()
            .unwrap_or_default();
        names.sort_by_key(|other| (other != name, other.clone()));
        names
            .into_iter()
            .map(|name| path.with_file_name(name))
            .collect()
    }

    /// The files at these places that go with `owner`, the best first. Where letter case is all
    /// that tells the owner from another file, it counts for these too.
    pub fn companions(&mut self, owner: &Path, places: &[PathBuf]) -> Vec<PathBuf> {
        let case_counts = self.spellings(owner).len() > 1;
        let mut found: Vec<PathBuf> = places
            .iter()
            .flat_map(|place| self.spellings(place))
            .collect();
        found.retain(|file| {
            file != owner && !file.is_dir() && (!case_counts || places.contains(file))
        });
        found
    }
}

fn read(folder: &Path) -> HashMap<String, Vec<OsString>> {
    let mut names = HashMap::<String, Vec<OsString>>::new();
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        names
            .entry(name.to_string_lossy().to_lowercase())
            .or_default()
            .push(name);
    }
    names
}
