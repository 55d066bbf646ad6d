//! What every subcommand shares: the options, where messages go, and Ctrl-C.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use clap::ColorChoice;
use serde_json::json;

use super::options::{EngineChoice, Global, MessageFormat};
use super::progress::Spinner;
use super::signals::{self, Policy};
use super::status::{ExitStatus, to_stderr};
use crate::base::diagnostic::{Diagnostic, Problem, Sources, usage};
use crate::engine::compile::Isa;
use crate::engine::eval::Tiering;
use crate::lang::check::{Declared, no_such_option};
use crate::{Error, Host, Interpreter, Options, search};

pub(crate) struct Context {
    pub global: Global,
    /// Set by Ctrl-C.
    pub cancel: Arc<AtomicBool>,
    /// Standard output could not be written, and that has been said.
    lost_output: AtomicBool,
    /// Standard output is a pipe that has been closed.
    no_reader: AtomicBool,
}

impl Context {
    pub fn new(global: Global) -> Self {
        Self {
            global,
            cancel: Arc::default(),
            lost_output: AtomicBool::new(false),
            no_reader: AtomicBool::new(false),
        }
    }

    pub fn catch_signals(&self, policy: Policy) {
        signals::catch(self.cancel.clone(), policy);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.load(Relaxed)
    }

    pub fn options(&self) -> Options {
        let Global {
            strict,
            seed,
            threads,
            max_steps,
            max_memory,
            timeout,
            ..
        } = self.global;
        Options {
            strict,
            seed,
            threads: threads.map(usize::from),
            max_steps,
            max_memory,
            timeout,
            ..Options::default()
        }
    }

    /// With `progress`, a long search shows how it is getting on, if someone is there to see.
    pub fn interpreter<H: Host>(
        &self,
        host: H,
        options: &Options,
        progress: bool,
    ) -> Interpreter<H> {
        let mut interpreter = Interpreter::with_options(host, options);
        let best_of = |count: usize| Isa::available().into_iter().take(count).next_back();
        let (tiering, isa) = match self.global.engine {
            EngineChoice::Bytecode => (Tiering::Never, None),
            EngineChoice::Evaluator => (Tiering::WhenBusy, None),
            EngineChoice::Native => (Tiering::AtOnce, None),
            EngineChoice::Portable => (Tiering::WhenBusy, best_of(1)),
            EngineChoice::Avx2 => (Tiering::WhenBusy, best_of(2)),
            EngineChoice::Avx512 | EngineChoice::Auto => (Tiering::WhenBusy, best_of(3)),
        };
        interpreter.set_tiering(tiering);
        let spinner = progress && !self.is_json() && io::stderr().is_terminal();
        let monitor = (spinner || self.global.stats)
            .then(|| Arc::new(Spinner::new(spinner, self.global.stats, self.is_json())) as _);
        let is_eager = self.global.stats || !matches!(self.global.engine, EngineChoice::Auto);
        interpreter.search_with(search::SearchSettings {
            threads: options.threads,
            isa,
            is_eager,
            monitor,
            cache: Arc::default(),
        });
        interpreter.set_options(self.global.set.clone());
        interpreter.stop_on(self.cancel.clone());
        interpreter
    }

    /// An error if `--set` names something that is not among the options.
    pub fn check_settings(&self, options: &[Declared]) -> Result<(), Problem> {
        let unknown = self
            .global
            .set
            .iter()
            .map(|set| &set.0)
            .find(|&name| options.iter().all(|option| option.name != *name));
        unknown.map_or(Ok(()), |name| {
            Err(no_such_option(
                usage(format!(
                    "--set names `{name}`, and no `option` declares that"
                )),
                name,
                options,
            ))
        })
    }

    pub fn is_json(&self) -> bool {
        self.global.message_format == MessageFormat::Json
    }

    pub fn colors(&self, stream: &impl IsTerminal) -> bool {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let is = |name, wanted: &str| std::env::var_os(name).is_some_and(|value| value == wanted);
        match self.global.color {
            ColorChoice::Auto if is_set("NO_COLOR") => false,
            ColorChoice::Auto if is_set("CLICOLOR_FORCE") && !is("CLICOLOR_FORCE", "0") => true,
            ColorChoice::Auto => {
                stream.is_terminal() && !is("CLICOLOR", "0") && !is("TERM", "dumb")
            }
            choice => choice == ColorChoice::Always,
        }
    }

    pub fn print(&self, text: &str) -> ExitStatus {
        self.write(text.as_bytes())
    }

    /// Writes to standard output. A reader that has gone away is no error.
    pub fn write(&self, bytes: &[u8]) -> ExitStatus {
        let mut out = io::stdout().lock();
        match out.write_all(bytes).and_then(|()| out.flush()) {
            Ok(()) => ExitStatus::Success,
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                self.no_reader.store(true, Relaxed);
                ExitStatus::Success
            }
            Err(error) => {
                if !self.lost_output.swap(true, Relaxed) {
                    self.report_problem(Problem::unwritable("standard output", &error));
                }
                ExitStatus::Failure
            }
        }
    }

    pub fn has_no_reader(&self) -> bool {
        self.no_reader.load(Relaxed)
    }

    pub fn has_lost_output(&self) -> bool {
        self.lost_output.load(Relaxed)
    }

    pub fn report(&self, diagnostic: &Diagnostic) {
        let json = || {
            json!({
                "code": diagnostic.code(), "severity": diagnostic.severity().to_string(), "message": diagnostic.message(),
                "file": diagnostic.file(), "line": diagnostic.line(), "column": diagnostic.column(),
                "cells": diagnostic.cells(), "notes": diagnostic.notes(), "help": diagnostic.help(),
            })
        };
        to_stderr(
            &(if self.is_json() {
                json().to_string()
            } else {
                diagnostic.draw(self.colors(&io::stderr()))
            } + "\n"),
        );
    }

    /// For a problem that is in no script.
    pub fn report_problem(&self, problem: Problem) {
        self.report(&problem.resolve(&Sources::default()));
    }

    pub fn report_error(&self, error: &Error) -> ExitStatus {
        for diagnostic in error.diagnostics() {
            self.report(diagnostic);
        }
        if error.started() {
            ExitStatus::Failure
        } else {
            ExitStatus::CouldNotStart
        }
    }
}
