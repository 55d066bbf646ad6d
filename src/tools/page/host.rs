//! The page as the REPL's front end: whatever is said is gathered for the reply.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde_json::{Value as Json, json};

use super::PageScript;
use crate::base::diagnostic::{Diagnostic, Problem};
use crate::tools::repl::{FrontEnd, Screen};
use crate::{Host, Interpreter, Options};

/// The most that one reply says: bytes of text, and diagnostics.
const MOST_PRINTED: usize = 100_000;
const MOST_SAID: usize = 200;

type ReadFile = dyn Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync;

/// What runs the engine decides these.
#[derive(Clone)]
pub(crate) struct Surroundings {
    pub options: Options,
    pub read_file: Arc<ReadFile>,
    pub cancel: Arc<AtomicBool>,
}

#[derive(Clone)]
pub(super) struct Page {
    script: PageScript,
    surroundings: Surroundings,
    luck: u64,
    muted: bool,
    pub said: Vec<Json>,
    /// What `:save` has written: its name and its text.
    pub file: Option<(String, String)>,
}

impl Page {
    pub fn new(script: &PageScript, surroundings: &Surroundings, luck: u64) -> Self {
        Self {
            script: script.clone(),
            surroundings: surroundings.clone(),
            luck,
            muted: false,
            said: Vec::new(),
            file: None,
        }
    }

    pub fn into_interpreter(self) -> Interpreter<Self> {
        let Surroundings {
            options, cancel, ..
        } = self.surroundings.clone();
        let set = self.script.set.clone();
        let mut interpreter = Interpreter::with_options(self, &options);
        interpreter.set_options(set.into_iter().collect());
        interpreter.stop_on(cancel);
        interpreter
    }
}

impl Host for Page {
    fn print(&mut self, text: &str) -> io::Result<()> {
        self.show(text);
        Ok(())
    }

    fn warn(&mut self, warning: Diagnostic) {
        if !self.muted {
            self.report(&warning);
        }
    }

    fn debug(&mut self, text: &str) {
        self.show(&format!("{text}\n"));
    }

    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        if path == Path::new(&self.script.name) {
            Ok(self.script.source.clone().into())
        } else {
            (self.surroundings.read_file)(path)
        }
    }
}

impl FrontEnd for Page {
    fn show(&mut self, text: &str) {
        if self.muted {
            return;
        }
        if !self.said.last().is_some_and(Json::is_string) && self.said.len() < MOST_SAID {
            self.said.push("".into());
        }
        if let Some(Json::String(printed)) = self
            .said
            .last_mut()
            .filter(|last| last.as_str().is_some_and(|last| last.len() < MOST_PRINTED))
        {
            printed.push_str(&text[..text.floor_char_boundary(MOST_PRINTED)]);
            printed.push_str(if printed.len() < MOST_PRINTED {
                ""
            } else {
                "\n(the rest is left out)\n"
            });
        }
    }

    fn report(&mut self, diagnostic: &Diagnostic) {
        let place = (diagnostic.file() == Some(&self.script.name))
            .then(|| json!([diagnostic.line(), diagnostic.column(), diagnostic.length()]));
        self.said.push(json!({
            "code": diagnostic.code(), "isError": diagnostic.severity() == crate::Severity::Error,
            "message": diagnostic.message(), "help": diagnostic.help(), "report": diagnostic.to_string(),
            "cells": diagnostic.cells(), "place": place,
        }));
    }

    fn catch_up(&mut self) {}

    fn mute(&mut self, muted: bool) {
        self.muted = muted;
    }

    fn screen(&self) -> Option<Screen> {
        None
    }

    fn luck(&self) -> Option<u64> {
        Some(self.luck)
    }

    fn home(&self) -> Option<PathBuf> {
        None
    }

    fn is_same_file(&self, a: &Path, b: &Path) -> bool {
        a == b
    }

    fn write_file(&mut self, path: &Path, text: &str, _: bool) -> Result<bool, Problem> {
        self.file = Some((path.to_string_lossy().into(), text.into()));
        Ok(true)
    }

    fn silent_interpreter(&self) -> Interpreter<Self> {
        Self {
            muted: true,
            ..self.clone()
        }
        .into_interpreter()
    }
}
