//! `--interactor`: a script that talks with the program, and judges it.

use std::collections::VecDeque;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use super::child::Exit;
use super::compare;
use super::program::CommandLine;
use super::tools::is_objection;
use super::trial::{Partner, Trial};
use super::verdict::{FailureKind, Judgement, Rejection};
use crate::base::diagnostic::{Problem, usage};
use crate::base::wording;
use crate::tools::system::context::Context;
use crate::tools::system::dialogue::{Dialogue, Heard};
use crate::tools::system::files;

/// For how long both must have waited.
const DEADLOCK: Duration = Duration::from_secs(1);
const SHOWN_LINES: usize = 40;

pub(super) struct Interactor<'i> {
    context: &'i Context,
    script: &'i Path,
}

struct Talk {
    dialogue: Dialogue,
    /// The last lines, and how many came before those.
    lines: VecDeque<String>,
    earlier: usize,
    has_ended: bool,
    /// The script is waiting to read, and since when the program has been too.
    is_listening: bool,
    both_since: Option<Instant>,
}

impl Talk {
    fn note(&mut self, speaker: &str, line: &str) {
        self.lines
            .push_back(format!("{speaker} {}\n", wording::clip(line, 200)));
        if self.lines.len() > SHOWN_LINES {
            self.lines.pop_front();
            self.earlier += 1;
        }
    }

    fn is_deadlocked(&self) -> bool {
        self.both_since
            .is_some_and(|since| since.elapsed() >= DEADLOCK)
    }

    fn transcript(&self) -> String {
        let earlier = (self.earlier > 0)
            .then(|| format!("({})\n", wording::counted(self.earlier, "earlier line")));
        earlier
            .into_iter()
            .chain(self.lines.iter().cloned())
            .collect()
    }
}

impl Partner for Talk {
    fn hear(&mut self, text: &str) {
        text.lines().for_each(|line| self.note("interactor:", line));
        self.dialogue.say(text.into());
    }

    fn answer(&mut self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        let heard = self.dialogue.listen();
        self.is_listening = matches!(heard, Heard::Nothing);
        self.both_since = (self.is_listening && self.dialogue.is_waiting_for_input())
            .then(|| self.both_since.unwrap_or_else(Instant::now));
        match heard {
            Heard::Line(line) => {
                self.note("program:   ", &line);
                io::Write::write(buffer, (line + "\n").as_bytes())
            }
            Heard::Nothing if self.is_deadlocked() => Err(io::ErrorKind::TimedOut.into()),
            Heard::Nothing => Err(io::ErrorKind::Interrupted.into()),
            Heard::End => {
                self.has_ended = true;
                Ok(0)
            }
        }
    }
}

impl<'i> Interactor<'i> {
    pub fn new(context: &'i Context, script: &'i Path) -> Result<Self, Problem> {
        if Trial::new(context, script, &files::name_of(script))?
            .options()
            .iter()
            .all(|option| option.name != "input")
        {
            let problem = usage(format!(
                "the interactor {} has no option `input`",
                files::name_of(script)
            ));
            return Err(
                problem.help("start it with `option input = \"\"`, which is given the case")
            );
        } else if context.global.set.iter().any(|set| set.0 == "input") {
            return Err(usage("--set names `input`, which --interactor sets").help("leave it out"));
        }
        Ok(Self { context, script })
    }

    /// Notes the time that the two take.
    pub fn judge(&self, program: &CommandLine, input: &[u8], time: &mut Duration) -> Judgement {
        let set = [("input".into(), compare::trimmed(input))];
        let mut trial = Trial::with(
            self.context,
            self.script,
            &files::name_of(self.script),
            self.context.options(),
            &set,
        )?;
        let start = Instant::now();
        let talk = Talk {
            dialogue: Dialogue::start(&program.words)?,
            lines: VecDeque::new(),
            earlier: 0,
            has_ended: false,
            is_listening: false,
            both_since: None,
        };
        let (run, mut talk) = trial.talk_with(talk);

        let failed = |kind, word: &str, end: Exit| {
            Rejection::new(
                kind,
                None,
                format!("{word}: the program {}\n", program.fate(&end)),
            )
        };
        let crash = talk
            .has_ended
            .then(|| talk.dialogue.wait(DEADLOCK))
            .flatten()
            .filter(|status| !status.success());
        let verdict = match (run.error(), crash) {
            _ if self.context.is_cancelled() => Err(Rejection::new(
                FailureKind::Tool,
                None,
                "interrupted\n".into(),
            )),
            (_, Some(status)) => Err(failed(
                FailureKind::Crash(status),
                "crash",
                Exit::Exited(status),
            )),
            _ if talk.is_deadlocked() => {
                let details = "deadlock: the program and the interactor each wait for the other to print\nhas the program flushed its output, and ended the line?\n";
                Err(Rejection::new(FailureKind::TimeOut, None, details.into()))
            }
            _ if talk.is_listening => {
                let mut rejection = failed(FailureKind::TimeOut, "time-out", Exit::TimedOut);
                rejection.failure.details += "the interactor was waiting for a line; if the program was too, that is a deadlock\n";
                Err(rejection)
            }
            (Some(error), _) if is_objection(error) || error.code() == "bad_input" => {
                let reason = if talk.has_ended && error.code() == "bad_input" {
                    "the program ended before the interactor did"
                } else {
                    error.message()
                };
                Err(Rejection::new(
                    FailureKind::Wrong,
                    Some(error),
                    format!("wrong answer: {}", compare::excerpt(reason)),
                ))
            }
            (Some(error), _) => Err(Rejection::new(
                FailureKind::Tool,
                Some(error),
                "the interactor failed, not the program\n".into(),
            )),
            (None, _) => match run
                .unread
                .clone()
                .map_or_else(|| self.see_out(&mut talk, start + program.time()), Err)
            {
                Err(line) => Err(Rejection::new(
                    FailureKind::Wrong,
                    None,
                    format!(
                        "wrong answer: after the end it printed {}",
                        compare::excerpt(&line)
                    ),
                )),
                Ok(Exit::Exited(status)) if status.success() => Ok(()),
                Ok(Exit::Exited(status)) => Err(failed(
                    FailureKind::Crash(status),
                    "crash",
                    Exit::Exited(status),
                )),
                Ok(end) => Err(failed(FailureKind::TimeOut, "time-out", end)),
            },
        };
        *time = start.elapsed();
        verdict.map_err(|rejection| {
            let rejection = rejection
                .showing("input", input)
                .showing("the dialogue", talk.transcript().as_bytes());
            let errors = talk.dialogue.errors();
            if errors.is_empty() {
                rejection
            } else {
                rejection.showing("and on standard error", errors.as_bytes())
            }
        })
    }

    /// How the program ends once the script has; or else a line that it should not have printed.
    fn see_out(&self, talk: &mut Talk, deadline: Instant) -> Result<Exit, String> {
        talk.dialogue.close_input();
        while Instant::now() < deadline && !self.context.is_cancelled() {
            let pause = match talk.dialogue.listen() {
                Heard::Line(line) if !line.trim().is_empty() => return Err(line),
                Heard::Line(_) => continue,
                Heard::Nothing => Duration::ZERO,
                Heard::End => Duration::from_millis(50),
            };
            if let Some(status) = talk.dialogue.wait(pause) {
                return Ok(Exit::Exited(status));
            }
        }
        Ok(Exit::TimedOut)
    }
}
