//! The files that the page may reach: its script, and what lies under that one's folder.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{drafts, merge};
use crate::base::diagnostic::{Code, Problem};
use crate::base::encoding::{self, Encoding};
use crate::base::text;
use crate::tools::system::files;

pub(super) struct Folder {
    pub root: PathBuf,
    /// The file that is followed, unless a game of the library is played.
    script: Option<PathBuf>,
    /// Where it is, at the end of any links.
    pub real_path: Option<PathBuf>,
    /// Whatever scripts have asked for, so that a change to it is noticed.
    used: Mutex<BTreeSet<PathBuf>>,
    /// The script has never been there, so saving it makes it.
    is_new: AtomicBool,
}

/// Held from reading a script to replacing it, since two tabs may save at once, even through
/// two servers.
struct SavingLock {
    _among_threads: MutexGuard<'static, ()>,
    /// Not every user has a state folder, nor every file system locks.
    _among_servers: Option<File>,
}

impl SavingLock {
    fn take() -> Self {
        static SAVING: Mutex<()> = Mutex::new(());
        let file =
            drafts::state_folder().and_then(|state| File::create(state.join("saving.lock")).ok());
        Self {
            _among_threads: SAVING.lock().unwrap_or_else(PoisonError::into_inner),
            _among_servers: file.filter(|file| file.lock().is_ok()),
        }
    }
}

impl Folder {
    pub fn new(script: Option<&Path>) -> Result<Self, Problem> {
        let root =
            Path::new(".").join(script.map_or(PathBuf::new(), |script| script.with_file_name("")));
        let root = root
            .canonicalize()
            .map_err(|error| Problem::unreadable(&files::name_of(&root), &error))?;
        let is_script = |script: &&Path| {
            script
                .extension()
                .is_some_and(|extension| extension == "grid")
        };
        let new = script
            .filter(is_script)
            .filter(|script| script.symlink_metadata().is_err());
        let new = new.and_then(|script| Some(root.join(script.file_name()?)));
        Ok(Self {
            is_new: new.is_some().into(),
            script: script.map(Into::into),
            real_path: new.or_else(|| script?.canonicalize().ok()),
            used: Mutex::default(),
            root,
        })
    }

    /// Links are followed first, so none leads out. Whether a file outside exists is not told
    /// either.
    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let path = crate::base::diagnostic::tidy(&self.root.join(path));
        let outside = || io::Error::other("it is outside the game's folder");
        path.starts_with(&self.root)
            .then_some(())
            .ok_or_else(outside)?;
        self.used
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(path.clone());
        files::read_regular(
            &Some(path.canonicalize()?)
                .filter(|real| real.starts_with(&self.root))
                .ok_or_else(outside)?,
        )
    }

    /// Changes whenever a file that has been asked for does.
    pub fn stamp(&self) -> String {
        let used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        let states: Vec<_> = used
            .iter()
            .map(|path| {
                path.metadata()
                    .ok()
                    .map(|data| (data.modified().ok(), data.len()))
            })
            .collect();
        let hasher = std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default();
        std::hash::BuildHasher::hash_one(&hasher, states).to_string()
    }

    pub fn is_new(&self) -> bool {
        let is_absent = self
            .script
            .as_ref()
            .is_some_and(|script| script.symlink_metadata().is_err());
        self.is_new.fetch_and(is_absent, Relaxed) && is_absent
    }

    pub fn source(&self) -> Result<Option<String>, Problem> {
        if self.is_new() {
            return Ok(Some(String::new()));
        }
        self.script
            .as_deref()
            .map(|script| Ok(encoding::decode(files::read(script)?).0))
            .transpose()
    }

    /// Replaces the script, in its own encoding and with its own line ends, if it still holds the
    /// `old` text.
    pub fn save(&self, old: &str, new: &str) -> Result<(), Problem> {
        let cannot = |why: &str| Problem::new(Code::Unwritable, why);
        let script = self
            .script
            .as_deref()
            .ok_or_else(|| cannot("a game of the library has no file"))?;
        let _alone = SavingLock::take();
        if self.is_new() && files::create(script, new.as_bytes())? {
            return Ok(());
        }
        let bytes = files::read(script)?;
        let encoding = Encoding::of(&bytes);
        let written = encoding.decode(&bytes);
        if text::normalize(written.to_string()) != old {
            return Err(cannot("the file has changed since the page read it"));
        }
        let new = encoding.rewritten(&bytes, &merge::as_written(&written, new));
        files::replace(
            script,
            &new.ok_or_else(|| cannot("the file's encoding cannot hold this text"))?,
        )
    }
}
