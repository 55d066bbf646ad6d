//! UCI, and UGI, which is the same for any game.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::{reason, share_of};
use crate::base::diagnostic::Code;
use crate::base::escape;
use crate::script::interpreter::{Error, Move, State};
use crate::search::Effort;
use crate::tools::arena::rules::{Rules, takes_text};
use crate::tools::arena::words::Protocol;

/// A ply of `go depth` stands for so many playouts.
const PLAYOUTS_PER_PLY: u64 = 1000;
/// A search that is to end by itself may take so long after `quit`.
const GRACE: Duration = Duration::from_secs(1);

struct Engine<'e> {
    rules: Rules<'e>,
    protocol: Protocol,
    thinking: Effort,
    lines: &'e Receiver<String>,
    /// Those that came during a search.
    waiting: VecDeque<String>,
    /// The last `position` that was understood, as its start and its moves, and where it led.
    known: Option<(String, Vec<String>, State)>,
    /// The last was not understood.
    is_lost: bool,
    /// The start, without the script's `draw when`.
    drawless: Option<State>,
    seed: u64,
}

pub(super) fn serve(
    rules: Rules,
    protocol: Protocol,
    thinking: Effort,
    first: String,
    lines: &Receiver<String>,
) {
    let context = rules.context;
    let seed = context.global.seed.unwrap_or(0);
    let mut engine = Engine {
        rules,
        protocol,
        thinking,
        lines,
        waiting: [first].into(),
        known: None,
        is_lost: false,
        drawless: None,
        seed,
    };
    while let Some(line) = engine.waiting.pop_front().or_else(|| lines.recv().ok()) {
        let words: Vec<&str> = line.split_whitespace().collect();
        if words.first() == Some(&"quit") || context.has_no_reader() || context.has_lost_output() {
            return;
        }
        if let Err(words) = engine.obey(&words) {
            engine.say(&format!("info string error: {words}"));
        }
    }
}

impl Engine<'_> {
    fn say(&self, line: &str) {
        self.rules
            .context
            .print(&format!("{}\n", escape::printable(line)));
    }

    fn state(&self) -> State {
        self.known
            .as_ref()
            .map_or_else(|| self.rules.game.start(), |known| known.2.clone())
    }

    fn obey(&mut self, words: &[&str]) -> Result<(), String> {
        match words {
            [greeting @ ("uci" | "ugi")] => {
                self.say(&format!(
                    "id name lagno {} ({})",
                    env!("CARGO_PKG_VERSION"),
                    self.rules.name.replace('\n', " ")
                ));
                self.say(&format!("id author the lagno project\n{greeting}ok"));
            }
            ["isready"] => {
                // The rules are compiled now, and not on the clock.
                _ = self.state().think(1, 0);
                self.say("readyok");
            }
            ["ucinewgame" | "uginewgame"] => (self.known, self.is_lost) = (None, false),
            ["setoption", "name", name, "value", value @ ..] => {
                self.rules = self
                    .rules
                    .with(name, &value.join(" "))
                    .map_err(|error| reason(&error))?;
                (self.known, self.drawless) = (None, None);
            }
            ["position", rest @ ..] => {
                let (start, moves) = rest.split_at(
                    rest.iter()
                        .position(|&word| word == "moves")
                        .unwrap_or(rest.len()),
                );
                self.is_lost = true;
                self.position(&start.join(" "), moves.get(1..).unwrap_or_default())?;
                self.is_lost = false;
            }
            ["go", "perft", turns] => self
                .divide(turns.parse().map_err(|_| "`perft` needs a depth")?)
                .map_err(|error| reason(&error))?,
            ["go", limits @ ..] => self.go(limits),
            ["query", question] => self.say(&format!(
                "response {}",
                self.answer(question)
                    .map_err(|error| reason(&error))?
                    .ok_or("there is no such query")?
            )),
            ["d"] => self.say(self.state().to_string().trim_end()),
            [] | ["stop" | "ponderhit" | "debug" | "register", ..] => {}
            _ => {
                return Err(format!(
                    "`{}` is not understood",
                    crate::base::wording::clip(&words.join(" "), 40)
                ));
            }
        }
        Ok(())
    }

    fn position(&mut self, start: &str, moves: &[&str]) -> Result<(), String> {
        let goes_on = |known: &(String, Vec<String>, State)| {
            known.0 == start
                && known.1.len() <= moves.len()
                && known.1.iter().eq(&moves[..known.1.len()])
        };
        let (mut state, made) = match self.known.take().filter(goes_on) {
            Some((_, made, state)) => (state, made.len()),
            None => (set_up(self.rules.game.start(), start)?, 0),
        };
        if let Err(refusal) = self.follow(&mut state, &moves[made..]) {
            // Whoever asks is the referee, and may play on past a draw.
            state = self.past_draws(start, moves).map_err(|_| refusal)?;
        }
        self.known = Some((
            start.into(),
            moves.iter().map(|&word| word.into()).collect(),
            state,
        ));
        Ok(())
    }

    fn follow(&self, state: &mut State, words: &[&str]) -> Result<(), String> {
        let refused = |word, error| format!("`{word}` is refused: {}", reason(&error));
        words.iter().try_for_each(|word| {
            state
                .play_text(&self.protocol.short(state, word))
                .map_err(|error| refused(word, error))
        })
    }

    fn past_draws(&mut self, start: &str, moves: &[&str]) -> Result<State, String> {
        let drawless = self.drawless.get_or_insert_with(|| {
            let mut state = self.rules.game.start();
            _ = state.run("redefine draw when false");
            state
        });
        let mut state = set_up(drawless.clone(), start)?;
        self.follow(&mut state, moves).map(|()| state)
    }

    fn answer(&self, question: &str) -> Result<Option<String>, Error> {
        let state = self.state();
        let first = self.rules.game.players().first().copied();
        let is_over = state.outcome()?.is_some();
        Ok(Some(match question {
            "p1turn" => (state.mover() == first).to_string(),
            "gameover" => is_over.to_string(),
            "result" if !is_over => "none".into(),
            "result" => state
                .winners()?
                .first()
                .map_or("draw", |&winner| {
                    if Some(winner) == first {
                        "p1win"
                    } else {
                        "p2win"
                    }
                })
                .into(),
            _ => return Ok(None),
        }))
    }

    fn divide(&self, turns: u32) -> Result<(), Error> {
        let state = self.state();
        let mut all = i64::from(turns == 0);
        for (word, one) in self
            .protocol
            .legal(&state)?
            .into_iter()
            .filter(|_| turns > 0)
        {
            let mut next = state.clone();
            next.play(&one)?;
            let goes_again = next.mover().is_some()
                && next.mover() == state.mover()
                && next.outcome()?.is_none();
            let ways = next
                .eval(&format!("perft({})", turns - u32::from(!goes_again)))?
                .as_int()
                .unwrap_or(0);
            self.say(&format!("{word}: {ways}"));
            all += ways;
        }
        self.say(&format!("\nNodes searched: {all}\n"));
        Ok(())
    }

    /// `None` is until `stop`.
    fn effort(&self, state: &State, limits: &[&str]) -> Option<Effort> {
        let number = |name: &str| {
            limits
                .windows(2)
                .find(|pair| pair[0] == name)
                .and_then(|pair| pair[1].parse::<f64>().ok())
        };
        let is_first = state.mover() == self.rules.game.players().first().copied();
        let clock = |kind: &str| {
            let mut sides = if is_first { ["p1", "w"] } else { ["p2", "b"] }.into_iter();
            sides
                .find_map(|side| number(&format!("{side}{kind}")))
                .map(|milliseconds| milliseconds / 1000.0)
        };
        let fixed = number("movetime")
            .and_then(|milliseconds| Duration::try_from_secs_f64(milliseconds * 0.00095).ok())
            .map(Effort::Time);
        let counted = number("nodes")
            .or(number("depth").map(|plies| plies * PLAYOUTS_PER_PLY as f64))
            .map(|playouts| Effort::Playouts(playouts as u64));
        let timed = clock("time")
            .map(|left| share_of(left, clock("inc").unwrap_or(0.0), number("movestogo")));
        let is_endless = limits.contains(&"infinite") || limits.contains(&"ponder");
        (!is_endless).then(|| fixed.or(timed).or(counted).unwrap_or(self.thinking))
    }

    fn go(&mut self, limits: &[&str]) {
        let mut state = self.state();
        if let Some((start, moves, _)) = self
            .known
            .clone()
            .filter(|_| state.outcome().is_ok_and(|outcome| outcome.is_some()))
        {
            state = self
                .past_draws(&start, &Vec::from_iter(moves.iter().map(String::as_str)))
                .unwrap_or(state);
        }
        let effort = self.effort(&state, limits);
        let stop = Arc::new(AtomicBool::new(false));
        self.seed += 1;
        let seed = self.seed;
        let best = std::thread::scope(|scope| {
            let search = std::thread::Builder::new()
                .stack_size(8 << 20)
                .spawn_scoped(scope, || best_move(&state, effort, seed, &stop))
                .ok()?;
            self.listen(|| search.is_finished(), effort.is_none(), &stop);
            search.join().ok()
        });
        let word = best
            .filter(|_| !self.is_lost)
            .unwrap_or(Ok(None))
            .and_then(|best| best.map(|one| self.protocol.word(&state, &one)).transpose());
        if let Err(error) = &word {
            self.say(&format!("info string error: {}", reason(error)));
        }
        let word = word
            .ok()
            .flatten()
            .map(|word| self.among_searched(&state, limits, word));
        if let Some(word) = &word {
            self.say(&format!("info pv {word}"));
        }
        self.say(&format!("bestmove {}", word.as_deref().unwrap_or("0000")));
    }

    /// The search cannot be held to `searchmoves`, so if its choice is not among them, the first is given.
    fn among_searched(&self, state: &State, limits: &[&str], best: String) -> String {
        let legal = self.protocol.legal(state).unwrap_or_default();
        let named = limits.iter().skip_while(|&&word| word != "searchmoves");
        let allowed: Vec<&str> = named
            .copied()
            .filter(|&word| legal.iter().any(|legal| legal.0 == word))
            .collect();
        match allowed
            .first()
            .filter(|_| !allowed.contains(&best.as_str()))
        {
            Some(&first) => {
                self.say(&format!("info string {best} is best, and the moves of `searchmoves` have not been compared"));
                first.into()
            }
            None => best,
        }
    }

    /// Heeds what comes during a search. An endless one is answered only once it is stopped.
    fn listen(&mut self, is_finished: impl Fn() -> bool, is_endless: bool, stop: &AtomicBool) {
        let mut left = None;
        while !is_finished() || (is_endless && !stop.load(Relaxed)) {
            let line = self.lines.recv_timeout(Duration::from_millis(1));
            match line.as_deref() {
                Ok("isready") if self.waiting.is_empty() => self.say("readyok"),
                Ok("stop" | "ponderhit") if self.waiting.is_empty() || is_endless => {
                    stop.store(true, Relaxed)
                }
                Ok(line) => {
                    left = left.or((line == "quit").then(Instant::now));
                    self.waiting.push_back(line.into());
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    stop.fetch_or(is_endless, Relaxed);
                    std::thread::sleep(Duration::from_millis(1));
                }
            }
            stop.fetch_or(
                left.is_some_and(|left| is_endless || left.elapsed() > GRACE),
                Relaxed,
            );
        }
    }
}

/// `startpos`, or `fen` and a text for the script's function of that name.
fn set_up(mut state: State, start: &str) -> Result<State, String> {
    match start.strip_prefix("fen ") {
        None if start == "startpos" => {}
        None => return Err("a position starts with `startpos` or `fen`".into()),
        Some(_) if !takes_text(&state, "fen") => {
            return Err("this game has no `fn fen(t: text)` to set up a position".into());
        }
        Some(fen) => {
            _ = state
                .run(&format!("fen({})", escape::quoted(fen)))
                .map_err(|error| reason(&error))?
        }
    }
    Ok(state)
}

/// A search that is stopped has no answer. So a long one is made after shorter ones.
fn best_move(
    state: &State,
    effort: Option<Effort>,
    seed: u64,
    stop: &Arc<AtomicBool>,
) -> Result<Option<Move>, Error> {
    const QUICK: Duration = Duration::from_millis(10);
    let doubling = (0..16).map(|n| Effort::Time(QUICK * (1 << n)));
    let efforts: Vec<Effort> = match effort {
        None => doubling.collect(),
        Some(Effort::Time(time)) if time > 100 * QUICK => {
            vec![Effort::Time(time / 16), Effort::Time(time - time / 16)]
        }
        Some(effort) => vec![effort],
    };
    let mut best = None;
    for effort in efforts {
        match state.think_with(effort, seed, stop.clone()) {
            Err(error) if error.first().code() == Code::Interrupted.name() || best.is_some() => {
                break;
            }
            thought => best = Some(thought?),
        }
    }
    best.map_or_else(
        || state.think_with(Effort::Time(QUICK), seed, Arc::default()),
        Ok,
    )
}
