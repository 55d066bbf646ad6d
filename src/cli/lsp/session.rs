//! What the editor has said: what it can do, and the documents that it has open.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use serde_json::{Value as Json, json};

use super::answer::TOKEN_TYPES;
use super::lines::{LineIndex, Unit, path_of, uri_of};
use crate::base::text;
use crate::lang::library;
use crate::tools::editor::{File, Location, RealFile, Workspace};
use crate::tools::system::{files, walk};

/// Cheap to copy.
#[derive(Clone)]
pub(super) struct Connection {
    pub files: Workspace,
    /// The URI of each open document as the editor spells it, and its version.
    pub documents: BTreeMap<PathBuf, (String, Json)>,
    pub unit: Unit,
    pub has_markdown: bool,
    roots: BTreeSet<PathBuf>,
}

impl Connection {
    pub fn new(params: &Json) -> Self {
        let list = |pointer: &str| {
            params
                .pointer(pointer)
                .and_then(Json::as_array)
                .cloned()
                .unwrap_or_default()
        };
        let units = list("/capabilities/general/positionEncodings");
        let formats = list("/capabilities/textDocument/hover/contentFormat");
        let mut roots = folders(&params["workspaceFolders"]);
        roots.extend(params["rootUri"].as_str().map(path_of));
        Self {
            files: Workspace {
                open: BTreeMap::new(),
                read_saved: files::read_regular,
                find_saved,
                cancel: Default::default(),
            },
            documents: BTreeMap::new(),
            unit: if units
                .iter()
                .find(|unit| *unit == "utf-8" || *unit == "utf-16")
                .is_some_and(|unit| unit == "utf-8")
            {
                Unit::Utf8
            } else {
                Unit::Utf16
            },
            has_markdown: formats.is_empty() || formats.contains(&json!("markdown")),
            roots,
        }
    }

    pub fn capabilities(&self) -> Json {
        let legend = json!({ "tokenTypes": TOKEN_TYPES, "tokenModifiers": ["readonly"] });
        json!({
            "serverInfo": { "name": "lagno", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": if self.unit == Unit::Utf8 { "utf-8" } else { "utf-16" },
                "textDocumentSync": { "openClose": true, "change": 2, "save": true },
                "hoverProvider": true,
                "completionProvider": { "triggerCharacters": [" "] },
                "signatureHelpProvider": { "triggerCharacters": ["(", ","], "retriggerCharacters": [" "] },
                "definitionProvider": true,
                "referencesProvider": true,
                "renameProvider": { "prepareProvider": true },
                "documentSymbolProvider": true,
                "documentFormattingProvider": true,
                "codeActionProvider": { "codeActionKinds": ["quickfix"] },
                "semanticTokensProvider": { "legend": legend, "full": true },
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            },
        })
    }

    /// Takes in a notification. Gives the URI of the document whose diagnostics it outdates, if
    /// any.
    pub fn note(&mut self, method: &str, params: &Json) -> Option<String> {
        if method == "workspace/didChangeWorkspaceFolders" {
            let removed = folders(&params["event"]["removed"]);
            self.roots.retain(|root| !removed.contains(root));
            self.roots.extend(folders(&params["event"]["added"]));
            return None;
        }
        let document = &params["textDocument"];
        let uri = document["uri"]
            .as_str()
            .or(params["changes"][0]["uri"].as_str())?;
        let path = path_of(uri);
        let text = match method {
            "textDocument/didOpen" => Some(document["text"].as_str()?.to_owned()),
            "textDocument/didChange" => {
                let changes = params["contentChanges"].as_array()?;
                Some(
                    changes
                        .iter()
                        .try_fold(self.files.open.get(&path)?.to_string(), |text, change| {
                            self.changed(text, change)
                        })?,
                )
            }
            "textDocument/didClose" => {
                self.files.open.remove(&path);
                self.documents.remove(&path);
                None
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => None,
            _ => return None,
        };
        if let Some(text) = text {
            self.documents
                .insert(path.clone(), (uri.into(), document["version"].clone()));
            self.files.open.insert(path, text.into());
        }
        self.stop_runs();
        Some(uri.into())
    }

    fn changed(&self, mut text: String, change: &Json) -> Option<String> {
        let new = change["text"].as_str()?;
        let range = &change["range"];
        if range.is_null() {
            return Some(new.into());
        }
        let lines = LineIndex::new(text.as_str().into(), self.unit);
        let start = lines.offsets(&range["start"])?.0;
        let end = lines.offsets(&range["end"])?.0;
        text.replace_range(start.min(end)..start.max(end), new);
        Some(text)
    }

    /// Those of the copies that were taken before now.
    pub fn stop_runs(&mut self) {
        std::mem::take(&mut self.files.cancel).store(true, Relaxed);
    }

    pub fn lines(&self, path: &Path) -> LineIndex {
        LineIndex::new(self.files.written(path).unwrap_or_default(), self.unit)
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
    ) -> Vec<Json> {
        let mut known = BTreeMap::new();
        let location = |Location { file, range }| {
            let found = known.entry(file).or_insert_with_key(|file| {
                let path = match file {
                    File::Path(path) => path.clone(),
                    File::Library(game) => unpacks.then(|| unpacked(game))??,
                };
                Some((self.uri(&path), self.lines(&path)))
            });
            found
                .as_ref()
                .map(|(uri, lines)| json!({ "uri": uri, "range": lines.range(&range) }))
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

/// The paths in a list of workspace folders.
fn folders(list: &Json) -> BTreeSet<PathBuf> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(|folder| folder["uri"].as_str())
        .map(path_of)
        .collect()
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
