//! The files that the page may reach: its script, and what lies under that one's folder.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::cli::files;
use crate::diagnostic::{Code, Problem};
use crate::encoding::{self, Encoding};
use crate::text;

pub(super) struct Folder {
    root: PathBuf,
    /// The file that is followed, unless a game of the library is played.
    pub script: Option<PathBuf>,
    /// Whatever scripts have asked for, so that a change to it is noticed.
    used: Mutex<BTreeSet<PathBuf>>,
}

impl Folder {
    pub fn new(script: Option<&Path>) -> Result<Self, Problem> {
        let root = Path::new(".").join(script.map_or(PathBuf::new(), |script| script.with_file_name("")));
        let root = root.canonicalize().map_err(|error| Problem::unreadable(&files::name_of(&root), &error))?;
        Ok(Self { root, script: script.map(Into::into), used: Mutex::default() })
    }

    /// Links are followed first, so none leads out. Whether a file outside exists is not told either.
    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let (path, outside) =
            (crate::diagnostic::tidy(&self.root.join(path)), || io::Error::other("it is outside the game's folder"));
        path.starts_with(&self.root).then_some(()).ok_or_else(outside)?;
        self.used.lock().unwrap_or_else(PoisonError::into_inner).insert(path.clone());
        files::read_regular(
            &Some(path.canonicalize()?).filter(|real| real.starts_with(&self.root)).ok_or_else(outside)?,
        )
    }

    /// Changes whenever a file that has been asked for does.
    pub fn stamp(&self) -> String {
        let used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        let states: Vec<_> =
            used.iter().map(|path| path.metadata().ok().map(|data| (data.modified().ok(), data.len()))).collect();
        let hasher = std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default();
        std::hash::BuildHasher::hash_one(&hasher, states).to_string()
    }

    pub fn source(&self) -> Result<Option<String>, Problem> {
        self.script.as_deref().map(|script| Ok(encoding::decode(files::read(script)?).0)).transpose()
    }

    /// Replaces the script, in its own encoding and with its own line ends, if it still holds the `old` text.
    pub fn save(&self, old: &str, new: &str) -> Result<(), Problem> {
        let cannot = |why: &str| Problem::new(Code::Unwritable, why);
        let script = self.script.as_deref().ok_or_else(|| cannot("a game of the library has no file"))?;
        let bytes = files::read(script)?;
        let encoding = Encoding::of(&bytes);
        let written = encoding.decode(&bytes);
        if text::normalize(written.to_string()) != old {
            return Err(cannot("the file has changed since the page read it"));
        }
        let new = encoding.rewritten(&bytes, &new.replace('\n', text::newline_of(&written)));
        files::replace(script, &new.ok_or_else(|| cannot("the file's encoding cannot hold this text"))?)
    }
}
