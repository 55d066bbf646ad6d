//! What the editor has said: what it can do, and the documents that it has open.

use super::client::Client;
use super::protocol::{
    self, AboutDocument, Change, DidChange, DidChangeFiles, DidChangeFolders, Initialize, Resource,
};
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use serde_json::Value as Json;

use super::lines::{LineIndex, path_of, uri_of};
use crate::base::text;
use crate::lang::library;
use crate::tools::editor::{File, Location, RealFile, Workspace};
use crate::tools::system::{files, walk};

/// Cheap to copy.
#[derive(Clone)]
pub(super) struct Connection {
    pub files: Workspace,
    /// The URI of each open document as the editor spells it, and its version.
    pub documents: BTreeMap<PathBuf, (String, Option<i64>)>,
    pub client: Client,
    roots: BTreeSet<PathBuf>,
}

impl Connection {
    pub fn new(
        Initialize {
            capabilities,
            root_uri,
            workspace_folders,
        }: Initialize,
    ) -> Self {
        let mut roots = paths(&workspace_folders.unwrap_or_default());
        roots.extend(root_uri.as_deref().map(path_of));
        Self {
            files: Workspace {
                open: BTreeMap::new(),
                read_saved: std::sync::Arc::new(files::read_regular),
                find_saved,
                cancel: Default::default(),
            },
            documents: BTreeMap::new(),
            client: Client::new(&capabilities),
            roots,
        }
    }

    /// Takes in a notification. Gives the URI of the document whose diagnostics it outdates, if
    /// any.
    pub fn note(&mut self, method: &str, params: &Json) -> Option<String> {
        let document = || Some(AboutDocument::deserialize(params).ok()?.text_document);
        let uri = match method {
            "workspace/didChangeWorkspaceFolders" => {
                let event = DidChangeFolders::deserialize(params).ok()?.event;
                self.roots = &(&self.roots - &paths(&event.removed)) | &paths(&event.added);
                return None;
            }
            "workspace/didChangeWatchedFiles" => {
                DidChangeFiles::deserialize(params)
                    .ok()?
                    .changes
                    .into_iter()
                    .next()?
                    .uri
            }
            "textDocument/didOpen" => self.keep(document()?)?,
            "textDocument/didChange" => {
                let DidChange {
                    text_document,
                    content_changes,
                } = DidChange::deserialize(params).ok()?;
                let old = self
                    .files
                    .open
                    .get(&path_of(&text_document.uri))?
                    .to_string();
                let text = content_changes
                    .into_iter()
                    .fold(old, |text, change| self.changed(text, change));
                self.keep(Resource {
                    text: Some(text),
                    ..text_document
                })?
            }
            "textDocument/didSave" => document()?.uri,
            "textDocument/didClose" => {
                let uri = document()?.uri;
                self.files.open.remove(&path_of(&uri));
                self.documents.remove(&path_of(&uri));
                uri
            }
            _ => return None,
        };
        self.stop_runs();
        Some(uri)
    }

    /// Gives its URI, if it has a text.
    fn keep(&mut self, Resource { uri, version, text }: Resource) -> Option<String> {
        self.files.open.insert(path_of(&uri), text?.into());
        self.documents.insert(path_of(&uri), (uri.clone(), version));
        Some(uri)
    }

    fn changed(&self, mut text: String, change: Change) -> String {
        let Some(range) = change.range else {
            return change.text;
        };
        let lines = LineIndex::new(text.as_str().into(), self.client.unit);
        let [start, end] = [range.start, range.end].map(|position| lines.offsets(position).0);
        text.replace_range(start.min(end)..start.max(end), &change.text);
        text
    }

    /// Those of the copies that were taken before now.
    pub fn stop_runs(&mut self) {
        std::mem::take(&mut self.files.cancel).store(true, Relaxed);
    }

    pub fn lines(&self, path: &Path) -> LineIndex {
        LineIndex::new(
            self.files.written(path).unwrap_or_default(),
            self.client.unit,
        )
    }

    pub fn uri(&self, path: &Path) -> String {
        self.documents
            .get(path)
            .map_or_else(|| uri_of(path), |document| document.0.clone())
    }

    /// The places that are in files. With `unpacks`, a game of the library is made one.
    pub fn locations(
        &self,
        places: impl IntoIterator<Item = Location>,
        unpacks: bool,
    ) -> Vec<protocol::Location> {
        let mut known = BTreeMap::new();
        let location = |Location { file, range }| {
            let found = known.entry(file).or_insert_with_key(|file| {
                let path = match file {
                    File::Path(path) => path.clone(),
                    File::Library(game) => unpacks.then(|| unpacked(game))??,
                };
                Some((self.uri(&path), self.lines(&path)))
            });
            found.as_ref().map(|(uri, lines)| protocol::Location {
                uri: uri.clone(),
                range: lines.range(&range),
            })
        };
        places.into_iter().filter_map(location).collect()
    }

    /// The scripts that might use a document: those of every folder of the workspace, and those
    /// beside it. Links come last, so that a file is known by its own name.
    pub fn neighbours(&self, path: &Path) -> Vec<PathBuf> {
        let beside = std::fs::read_dir(path.with_file_name(""))
            .into_iter()
            .flatten()
            .flatten();
        let mut found: BTreeSet<PathBuf> = beside.map(|entry| entry.path()).collect();
        for root in &self.roots {
            found.extend(walk::each_file(root).flatten());
        }
        let mut scripts: Vec<PathBuf> = found
            .into_iter()
            .filter(|file| walk::is_script(file))
            .collect();
        scripts.sort_by_cached_key(|script| {
            script.ancestors().filter(|part| part.is_symlink()).count()
        });
        scripts
    }
}

fn paths(folders: &[Resource]) -> BTreeSet<PathBuf> {
    folders.iter().map(|folder| path_of(&folder.uri)).collect()
}

fn find_saved(path: &Path) -> Option<RealFile> {
    #[cfg(unix)]
    let inode = {
        use std::os::unix::fs::MetadataExt;
        path.metadata().ok().map(|file| (file.dev(), file.ino()))
    };
    #[cfg(not(unix))]
    let inode = None;
    Some(RealFile {
        path: path.canonicalize().ok()?,
        inode,
    })
}

/// A copy of a game in the user's cache, since an editor can open only files.
fn unpacked(game: &str) -> Option<PathBuf> {
    let folder = files::own_folder("XDG_CACHE_HOME", ".cache")?
        .join(concat!("library-", env!("CARGO_PKG_VERSION")));
    let path = folder.join(game).with_extension("grid");
    let source = text::normalize(library::find(game).ok()?.source.into());
    if !std::fs::read(&path).is_ok_and(|old| old == source.as_bytes()) {
        std::fs::create_dir_all(folder).ok()?;
        _ = std::fs::remove_file(&path);
        files::replace(&path, source.as_bytes()).ok()?;
        // An edit to the copy would change nothing, and be lost.
        let mut permissions = path.metadata().ok()?.permissions();
        permissions.set_readonly(true);
        _ = std::fs::set_permissions(&path, permissions);
    }
    Some(path)
}
