//! Links give a file several paths. It is still one file, with one text.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Workspace;
use crate::base::diagnostic::tidy;

/// The file that a path leads to.
pub(crate) struct RealFile {
    /// With no symbolic link in it.
    pub path: PathBuf,
    /// The device and the number that its hard links share, where the system tells them.
    pub inode: Option<(u64, u64)>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum FileId {
    Inode((u64, u64)),
    Path(PathBuf),
}

impl Workspace {
    fn id_of(&self, path: &Path) -> FileId {
        match (self.find_saved)(path) {
            Some(RealFile {
                inode: Some(inode), ..
            }) => FileId::Inode(inode),
            Some(RealFile { path, .. }) => FileId::Path(path),
            None => FileId::Path(tidy(path)),
        }
    }

    /// The open documents that are this file, with their texts.
    pub(super) fn documents_of(
        &self,
        path: &Path,
    ) -> impl Iterator<Item = (&PathBuf, &Arc<str>)> + use<'_> {
        let id = self.id_of(path);
        self.open
            .iter()
            .filter(move |(document, _)| self.id_of(document) == id)
    }

    /// A file's text, if it is open under any path.
    pub(super) fn document(&self, path: &Path) -> Option<&Arc<str>> {
        self.open
            .get(path)
            .or_else(|| Some(self.documents_of(path).next()?.1))
    }
}

/// One path for each file.
pub(super) struct Paths<'w> {
    files: &'w Workspace,
    chosen: BTreeMap<FileId, PathBuf>,
}

impl<'w> Paths<'w> {
    /// A file takes the first of the `preferred` paths that leads to it, or else its real one.
    pub fn new<'p>(files: &'w Workspace, preferred: impl Iterator<Item = &'p Path>) -> Self {
        let mut chosen = BTreeMap::new();
        for path in preferred {
            chosen
                .entry(files.id_of(path))
                .or_insert_with(|| path.into());
        }
        Self { files, chosen }
    }

    pub fn of(&mut self, path: &Path) -> PathBuf {
        let real =
            || (self.files.find_saved)(path).map_or_else(|| tidy(path), |target| target.path);
        self.chosen
            .entry(self.files.id_of(path))
            .or_insert_with(real)
            .clone()
    }
}
