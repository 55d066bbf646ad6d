//! Someone's engine, asked in its own protocol.

use std::time::{Duration, Instant};

use super::args::Terms;
use crate::base::diagnostic::Problem;
use crate::base::wording;
use crate::script::interpreter::{Error, Move, State};
use crate::search::Effort;
use crate::tools::arena::rules::Rules;
use crate::tools::arena::words::{Protocol, color_of};
use crate::tools::system::dialogue::{Dialogue, Heard};

/// Of the lines of one response.
const MOST_LINES: usize = 100_000;

/// A game so far.
#[derive(Clone)]
pub(super) struct Line {
    /// Before each move, and last as it stands.
    states: Vec<State>,
    pub moves: Vec<Move>,
}

impl Line {
    pub fn new(start: State) -> Self {
        Self {
            states: vec![start],
            moves: Vec::new(),
        }
    }

    pub fn state(&self) -> &State {
        &self.states[self.moves.len()]
    }

    pub fn play(&mut self, one: Move) -> Result<(), Error> {
        let mut next = self.state().clone();
        next.play(&one)?;
        self.states.push(next.without_undo());
        self.moves.push(one);
        Ok(())
    }
}

/// Why a program has no answer.
pub(super) enum Lapse {
    /// What it did, in words that follow its name.
    Fault(String),
    Cancelled,
    /// The fault is the script's.
    Rules(Error),
}

impl From<Error> for Lapse {
    fn from(error: Error) -> Self {
        Self::Rules(error)
    }
}

pub(super) struct Program<'p> {
    rules: &'p Rules<'p>,
    pub protocol: Protocol,
    terms: Terms,
    dialogue: Dialogue,
    is_greeted: bool,
    /// The moves that it has been told of in this game, with their words.
    told: Vec<(Move, String)>,
    /// The last command, and when it was given.
    asked: (String, Instant),
}

impl<'p> Program<'p> {
    pub fn start(
        rules: &'p Rules<'p>,
        protocol: Protocol,
        command: &[String],
        terms: Terms,
    ) -> Result<Self, Problem> {
        Ok(Self {
            rules,
            protocol,
            terms,
            dialogue: Dialogue::start(command)?,
            is_greeted: false,
            told: Vec::new(),
            asked: (String::new(), Instant::now()),
        })
    }

    fn say(&mut self, command: &str) {
        self.asked = (wording::clip(command, 40), Instant::now());
        self.dialogue.say(format!("{command}\n"));
    }

    fn line(&mut self) -> Result<String, Lapse> {
        while self.asked.1.elapsed() < self.terms.timeout {
            match self.dialogue.listen() {
                _ if self.rules.context.is_cancelled() => return Err(Lapse::Cancelled),
                Heard::Line(line) => return Ok(line),
                Heard::Nothing => {}
                Heard::End => {
                    let end = self
                        .dialogue
                        .wait(Duration::from_secs(1))
                        .map_or("closed its output".into(), |status| {
                            format!("ended with {status}")
                        });
                    let errors = self.dialogue.errors();
                    let last_words = errors.trim().lines().last().map_or(String::new(), |line| {
                        format!(", and said: {}", wording::clip(line, 200))
                    });
                    return Err(Lapse::Fault(format!(
                        "crashed at `{}`: it {end}{last_words}",
                        self.asked.0
                    )));
                }
            }
        }
        Err(Lapse::Fault(format!(
            "hung: it did not answer `{}` within {} s (--timeout)",
            self.asked.0,
            self.terms.timeout.as_secs_f64()
        )))
    }

    /// The rest of the first line that starts with that word.
    fn ask(&mut self, command: &str, first_word: &str) -> Result<String, Lapse> {
        self.say(command);
        loop {
            let line = self.line()?;
            let mut words = line.split_whitespace();
            if words.next() == Some(first_word) {
                return match words.next() {
                    None if first_word == "bestmove" => Err(Lapse::Fault(format!(
                        "answered `{}` with no move",
                        self.asked.0
                    ))),
                    word => Ok(word.unwrap_or("").into()),
                };
            }
        }
    }

    /// The response, or the words of a failure.
    fn try_gtp(&mut self, command: &str) -> Result<Result<String, String>, Lapse> {
        self.say(command);
        let mut lines: Vec<String> = Vec::new();
        while lines.len() < MOST_LINES {
            match self.line()? {
                line if line.trim().is_empty() && lines.is_empty() => {}
                line if line.trim().is_empty() => break,
                line if lines.is_empty() && !line.starts_with(['=', '?']) => {
                    return Err(Lapse::Fault(format!(
                        "answered `{}` with nonsense: {}",
                        self.asked.0,
                        wording::clip(&line, 60)
                    )));
                }
                line => lines.push(line),
            }
        }
        let text = lines.join(" ")[1..].trim().to_owned();
        Ok(if lines[0].starts_with('=') {
            Ok(text)
        } else {
            Err(text)
        })
    }

    fn gtp(&mut self, command: &str) -> Result<String, Lapse> {
        self.try_gtp(command)?.map_err(|failure| {
            Lapse::Fault(format!(
                "refused `{command}`: {}",
                wording::clip(&failure, 100)
            ))
        })
    }

    pub fn new_game(&mut self) -> Result<(), Lapse> {
        let name = self.protocol.name();
        let is_first = !std::mem::replace(&mut self.is_greeted, true);
        self.told.clear();
        if self.protocol != Protocol::Gtp {
            if is_first {
                self.ask(name, &format!("{name}ok"))?;
            }
            self.say(&format!("{name}newgame"));
            return self.ask("isready", "readyok").map(drop);
        }
        let (width, height) = self.rules.game.start().board_size();
        self.gtp(&if width == height {
            format!("boardsize {width}")
        } else {
            format!("boardsize {width} {height}")
        })?;
        self.gtp("clear_board")?;
        if let Some(komi) = self.rules.komi() {
            self.gtp(&format!("komi {komi}"))?;
        }
        // Not every engine has a clock, which counts whole seconds: so many for so many moves.
        if let Effort::Time(time) = self.terms.thinking {
            let moves = (1.0 / time.as_secs_f64()).clamp(1.0, 1000.0).round();
            _ = self.try_gtp(&format!(
                "time_settings 0 {} {moves}",
                (time.as_secs_f64() * moves).round().max(1.0)
            ))?;
        }
        Ok(())
    }

    fn color(&self, state: &State) -> &'static str {
        color_of(&self.rules.game.players(), state.mover().unwrap_or(""))
    }

    fn catch_up(&mut self, line: &Line) -> Result<(), Lapse> {
        if self.told.len() > line.moves.len()
            || self
                .told
                .iter()
                .zip(&line.moves)
                .any(|(told, one)| told.0 != *one)
        {
            self.new_game()?;
        }
        for (state, one) in line.states.iter().zip(&line.moves).skip(self.told.len()) {
            let word = self.protocol.word(state, one)?;
            if self.protocol == Protocol::Gtp {
                self.gtp(&format!("play {} {word}", self.color(state)))?;
            }
            self.told.push((one.clone(), word));
        }
        if self.protocol != Protocol::Gtp {
            let moves: String = self
                .told
                .iter()
                .map(|told| format!(" {}", told.1))
                .collect();
            self.say(&format!(
                "position startpos{}{moves}",
                if moves.is_empty() { "" } else { " moves" }
            ));
        }
        Ok(())
    }

    /// The word for its move.
    pub fn choose(&mut self, line: &Line) -> Result<String, Lapse> {
        self.catch_up(line)?;
        match self.terms.thinking {
            _ if self.protocol == Protocol::Gtp => {
                self.gtp(&format!("genmove {}", self.color(line.state())))
            }
            Effort::Time(time) => self.ask(
                &format!("go movetime {}", time.as_millis().max(1)),
                "bestmove",
            ),
            Effort::Playouts(nodes) => self.ask(&format!("go nodes {}", nodes.max(1)), "bestmove"),
        }
    }

    /// With GTP, an engine makes the moves that it has chosen itself.
    pub fn note_own(&mut self, moves: &[Move]) {
        if self.protocol == Protocol::Gtp {
            self.told
                .extend(moves.iter().map(|one| (one.clone(), String::new())));
        }
    }

    /// The words of the moves that it takes to be legal.
    pub fn legal(&mut self, line: &Line) -> Result<Vec<String>, Lapse> {
        self.catch_up(line)?;
        if self.protocol == Protocol::Gtp {
            return Ok(self
                .gtp(&format!("all_legal {}", self.color(line.state())))?
                .split_whitespace()
                .map(String::from)
                .collect());
        }
        self.say("go perft 1");
        let mut words = Vec::new();
        while words.len() < MOST_LINES {
            match self
                .line()?
                .rsplit_once(':')
                .map(|(word, ways)| (word.trim(), ways.trim().parse::<u64>()))
            {
                Some((total, _))
                    if ["nodes", "total"]
                        .iter()
                        .any(|word| total.to_lowercase().starts_with(word)) =>
                {
                    break;
                }
                Some((word, Ok(_))) if !word.contains(' ') => words.push(word.into()),
                _ => {}
            }
        }
        Ok(words)
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        self.say("quit");
        self.dialogue.close_input();
        self.dialogue.wait(Duration::from_millis(200));
    }
}
