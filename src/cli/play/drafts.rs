//! The page's unsaved edits, in the user's state folder. A browser would keep them for one port
//! only.
//!
//! A draft is a file that is written once: an edit adds one and removes the one before. So no tab,
//! and no other `lagno play`, can write over another's.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::diagnostic::{Code, Problem};
use crate::tools::system::files;

#[derive(Serialize, Deserialize)]
pub(super) struct Draft {
    id: Id,
    /// Of its game, as the page's menu has it.
    name: String,
    /// The text that the edits started from, if that is known.
    base: Option<String>,
    text: String,
    /// Of the last edit, in milliseconds since 1970.
    time: u64,
}

/// A number, so that it names no file but a draft.
type Id = u64;

#[derive(Deserialize)]
pub(super) struct DraftUpdate {
    add: Vec<Draft>,
    remove: Vec<Id>,
}

pub(super) struct Drafts {
    /// The name and the real path of the script that is served, if one is.
    script: Option<(String, PathBuf)>,
}

impl Drafts {
    pub fn new(name: &str, real_path: Option<&Path>) -> Self {
        Self {
            script: real_path.map(|path| (name.into(), path.into())),
        }
    }

    /// Gives all that there then are: those of the script, and those of games that have no file.
    pub fn update(&self, change: DraftUpdate) -> Result<Vec<Draft>, Problem> {
        let root = state_folder()
            .ok_or_else(|| Problem::new(Code::Unwritable, "there is no folder to keep edits in"))?;
        let games = root.join("drafts/games");
        let script = self
            .script
            .as_ref()
            .map(|(name, path)| (name, under(&root.join("drafts/files"), path)));

        for draft in &change.add {
            match &script {
                Some((name, folder)) if draft.name == **name => write(folder, draft)?,
                _ => write(&games, draft)?,
            }
        }
        for &id in &change.remove {
            remove(&games, id)?;
            if let Some((_, folder)) = &script {
                remove(folder, id)?;
            }
        }

        let mut drafts = read_all(&games);
        if let Some((name, folder)) = script {
            drafts.retain(|draft| draft.name != *name);
            // They may have been made through a link with another name.
            drafts.extend(read_all(&folder).into_iter().map(|draft| Draft {
                name: name.clone(),
                ..draft
            }));
        }
        Ok(drafts)
    }
}

pub(super) fn state_folder() -> Option<PathBuf> {
    files::own_folder("XDG_STATE_HOME", ".local/state")
}

/// An absolute path, repeated inside a folder.
fn under(folder: &Path, path: &Path) -> PathBuf {
    let mut inside = folder.to_owned();
    for part in path.components() {
        match part {
            Component::Prefix(drive) => inside.push(
                drive
                    .as_os_str()
                    .to_string_lossy()
                    .replace(['\\', '?', ':'], ""),
            ),
            Component::Normal(name) => inside.push(name),
            _ => {}
        }
    }
    inside
}

fn file_of(folder: &Path, id: Id) -> PathBuf {
    folder.join(format!("{id}.json"))
}

fn write(folder: &Path, draft: &Draft) -> Result<(), Problem> {
    fs::create_dir_all(folder)
        .map_err(|error| Problem::unwritable(&files::name_of(folder), &error))?;
    files::replace(
        &file_of(folder, draft.id),
        serde_json::json!(draft).to_string().as_bytes(),
    )
}

fn remove(folder: &Path, id: Id) -> Result<(), Problem> {
    let file = file_of(folder, id);
    match fs::remove_file(&file) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(Problem::unwritable(&files::name_of(&file), &error))
        }
        _ => Ok(()),
    }
}

/// What is no draft, or is still being written, is passed over.
fn read_all(folder: &Path) -> Vec<Draft> {
    let read = |entry: fs::DirEntry| {
        let bytes = files::read_regular(&entry.path()).ok()?;
        let draft: Draft = serde_json::from_slice(&bytes).ok()?;
        (entry.path() == file_of(folder, draft.id)).then_some(draft)
    };
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(read)
        .collect()
}
