//! The Go Text Protocol, version 2.

use std::sync::Arc;

use super::{reason, share_of};
use crate::base::escape;
use crate::model::grid::Cell;
use crate::script::interpreter::State;
use crate::search::Effort;
use crate::tools::arena::rules::Rules;
use crate::tools::arena::words::{Protocol::Gtp, color_of};
use crate::tools::handicap::handicap_points;

const COMMANDS: [&str; 21] = [
    "protocol_version",
    "name",
    "version",
    "known_command",
    "list_commands",
    "quit",
    "boardsize",
    "clear_board",
    "komi",
    "play",
    "genmove",
    "reg_genmove",
    "undo",
    "showboard",
    "final_score",
    "all_legal",
    "time_settings",
    "time_left",
    "fixed_handicap",
    "place_free_handicap",
    "set_free_handicap",
];

const SYNTAX: &str = "syntax error";

/// A response, or the words of a failure.
type Reply<T = String> = Result<T, String>;

struct Engine<'e> {
    rules: Rules<'e>,
    state: State,
    /// Before each move.
    earlier: Vec<State>,
    /// For black and for white.
    efforts: [Effort; 2],
    usual: Effort,
    seed: u64,
}

pub(super) fn serve(rules: Rules, thinking: Effort, lines: impl Iterator<Item = String>) {
    let context = rules.context;
    let seed = context.global.seed.unwrap_or(0);
    let mut engine = Engine {
        state: rules.game.start(),
        rules,
        earlier: Vec::new(),
        efforts: [thinking; 2],
        usual: thinking,
        seed,
    };
    for line in lines {
        let words: Vec<&str> = line
            .split('#')
            .next()
            .unwrap_or("")
            .split_whitespace()
            .collect();
        let (id, words) = match &words[..] {
            [] => continue,
            [id, rest @ ..] if id.parse::<u32>().is_ok() => (*id, rest),
            words => ("", words),
        };
        let (sign, text) = engine
            .obey(words)
            .map_or_else(|failure| ('?', failure), |response| ('=', response));
        // An empty line would end the response.
        context.print(&format!(
            "{sign}{id} {}\n\n",
            escape::printable(text.trim_end()).replace("\n\n", "\n \n")
        ));
        if words == ["quit"] || context.has_no_reader() || context.has_lost_output() {
            return;
        }
    }
}

fn number<T: std::str::FromStr>(word: &str) -> Reply<T> {
    word.parse().map_err(|_| SYNTAX.into())
}

/// 0 for black.
fn side(color: &str) -> Reply<usize> {
    [["b", "black"], ["w", "white"]]
        .iter()
        .position(|names| names.contains(&color.to_lowercase().as_str()))
        .ok_or_else(|| SYNTAX.into())
}

impl Engine<'_> {
    fn obey(&mut self, words: &[&str]) -> Reply {
        match *words {
            ["protocol_version"] => return Ok("2".into()),
            ["name"] => return Ok("lagno".into()),
            ["version"] => return Ok(env!("CARGO_PKG_VERSION").into()),
            ["known_command", name] => return Ok(COMMANDS.contains(&name).to_string()),
            ["list_commands"] => return Ok(COMMANDS.join("\n")),
            ["showboard"] => return Ok(format!("\n{}", self.state)),
            ["genmove", color] => return self.generate(side(color)?, true),
            ["reg_genmove", color] => return self.generate(side(color)?, false),
            ["all_legal", color] => return self.all_legal(side(color)?),
            ["final_score"] => return self.final_score().ok_or_else(|| "cannot score".into()),
            ["fixed_handicap" | "place_free_handicap", stones] => {
                let (width, height) = self.state.board_size();
                let points = handicap_points(width, number(stones)?)
                    .filter(|_| width == height)
                    .ok_or("invalid number of stones")?;
                return self.give_handicap(&Vec::from_iter(points.iter().map(Cell::to_string)));
            }
            ["set_free_handicap", ref points @ ..] => {
                _ = self.give_handicap(&Vec::from_iter(
                    points.iter().map(|point| Gtp.short(&self.state, point)),
                ))?
            }
            ["quit"] => {}
            ["boardsize", side] => self.resize([number(side)?; 2])?,
            ["boardsize", width, height] => self.resize([number(width)?, number(height)?])?,
            ["clear_board"] => self.clear(),
            ["komi", komi] => self.set_komi(number(komi)?)?,
            ["play", color, word] => self.play(side(color)?, word)?,
            ["undo"] => self.state = self.earlier.pop().ok_or("cannot undo")?,
            ["time_settings", main, overtime, stones] => {
                let [main, overtime, stones]: [f64; 3] =
                    [number(main)?, number(overtime)?, number(stones)?];
                let each = if stones > 0.0 { overtime / stones } else { 0.0 };
                let is_limited = main + each > 0.0 && (stones > 0.0 || overtime == 0.0);
                self.efforts = [if is_limited {
                    share_of(main + each, each, None)
                } else {
                    self.usual
                }; 2];
            }
            ["time_left", color, seconds, stones] => {
                self.efforts[side(color)?] = share_of(
                    number(seconds)?,
                    0.0,
                    Some(number(stones)?).filter(|&stones| stones > 0.0),
                )
            }
            [name, ..] if COMMANDS.contains(&name) => return Err(SYNTAX.into()),
            _ => return Err("unknown command".into()),
        }
        Ok(String::new())
    }

    fn clear(&mut self) {
        self.state = self.rules.game.start();
        self.earlier.clear();
    }

    fn resize(&mut self, [width, height]: [u32; 2]) -> Reply<()> {
        let fits = |rules: &Rules| rules.game.start().board_size() == (width, height);
        if !fits(&self.rules) {
            self.rules = self
                .rules
                .with("size", &width.to_string())
                .ok()
                .filter(|rules| fits(rules) && width <= 25)
                .ok_or("unacceptable size")?;
        }
        self.clear();
        Ok(())
    }

    /// The moves so far are made again in the new game.
    fn set_komi(&mut self, komi: f64) -> Reply<()> {
        let Some((option, units)) = self
            .rules
            .komi_option()
            .filter(|_| self.rules.komi() != Some(komi))
        else {
            return Ok(());
        };
        if (komi * units).fract() != 0.0 {
            return Err(format!("this game has no komi of {komi}"));
        }
        let rules = self
            .rules
            .with(option, &(komi * units).to_string())
            .map_err(|error| reason(&error))?;
        let replayed = |state: &State| {
            rules
                .game
                .replay(state.history())
                .map_err(|error| reason(&error))
        };
        (self.state, self.earlier) = (
            replayed(&self.state)?,
            self.earlier.iter().map(replayed).collect::<Reply<_>>()?,
        );
        self.rules = rules;
        Ok(())
    }

    fn player(&self, side: usize) -> Reply<&str> {
        let players = self.rules.game.players();
        players
            .iter()
            .copied()
            .find(|player| color_of(&players, player) == ["black", "white"][side])
            .ok_or_else(|| "this game has no such player".into())
    }

    /// The state with that side to move, since GTP lets either move at any time.
    fn turned_to(&self, side: usize, resumes: bool) -> Reply<State> {
        let player = self.player(side)?;
        let mut state = self.state.clone();
        // Players who disagree about the score play on, as if the last pass had not been made.
        if state.outcome().is_ok_and(|outcome| outcome.is_some())
            && resumes
            && state
                .history()
                .last()
                .is_some_and(|last| matches!(last, crate::Step::Move(command) if command == "pass"))
        {
            state = self
                .earlier
                .iter()
                .rfind(|earlier| earlier.outcome().is_ok_and(|outcome| outcome.is_none()))
                .cloned()
                .unwrap_or(state);
        }
        if state.mover() != Some(player) && state.outcome().is_ok_and(|outcome| outcome.is_none()) {
            let pass = state
                .moves()
                .ok()
                .and_then(|mut moves| moves.pop())
                .filter(crate::Move::is_pass);
            match pass {
                Some(pass) => state.play(&pass),
                None => state.run(&format!("turn {player}")).map(drop),
            }
            .map_err(|error| reason(&error))?;
        }
        Ok(state)
    }

    fn play(&mut self, side: usize, word: &str) -> Reply<()> {
        let mut state = self.turned_to(side, !word.eq_ignore_ascii_case("pass"))?;
        if !(word.eq_ignore_ascii_case("pass")
            && state.outcome().is_ok_and(|outcome| outcome.is_some()))
        {
            let moves = Gtp
                .read(&state, word)
                .and_then(|moves| moves.iter().try_for_each(|one| state.play(one)));
            // Controllers look for these very words.
            moves
                .map_err(|error| self.rules.context.report_error(&error))
                .map_err(|_| "illegal move")?;
        }
        self.earlier.push(std::mem::replace(&mut self.state, state));
        Ok(())
    }

    fn generate(&mut self, side: usize, plays: bool) -> Reply {
        let state = self.turned_to(side, false)?;
        self.seed += 1;
        let best = state.think_with(self.efforts[side], self.seed, Arc::default());
        let word = best
            .and_then(|best| best.map_or(Ok("pass".into()), |one| Gtp.word(&state, &one)))
            .map_err(|error| reason(&error))?;
        if plays {
            self.play(side, &word)?;
        }
        Ok(word)
    }

    fn all_legal(&self, side: usize) -> Reply {
        let legal = Gtp
            .legal(&self.turned_to(side, false)?)
            .map_err(|error| reason(&error))?;
        Ok(legal
            .into_iter()
            .map(|legal| legal.0)
            .filter(|word| word != "pass")
            .collect::<Vec<_>>()
            .join(" "))
    }

    fn give_handicap(&mut self, points: &[String]) -> Reply {
        if !self.state.history().is_empty() {
            return Err("board not empty".into());
        } else if points.len() < 2
            || points
                .iter()
                .enumerate()
                .any(|(n, point)| Cell::parse(point).is_none() || points[..n].contains(point))
        {
            return Err("bad vertex list".into());
        }
        let statements = format!(
            "put {} at [{}]; turn {}",
            self.player(0)?,
            points.join(", "),
            self.player(1)?
        );
        self.state.run(&statements).map_err(|_| "bad vertex list")?;
        Ok(points
            .iter()
            .map(|point| Gtp.spelt(&self.state, point))
            .collect::<Vec<_>>()
            .join(" "))
    }

    fn final_score(&self) -> Option<String> {
        let [black, white] = [self.player(0).ok()?, self.player(1).ok()?];
        let Some(lead) = self
            .state
            .eval(&format!("score({black}) - score({white})"))
            .ok()
            .and_then(|lead| lead.as_int())
        else {
            self.state.outcome().ok()??;
            return Some(
                self.state
                    .winners()
                    .ok()?
                    .first()
                    .map_or("0", |&winner| if winner == black { "B+" } else { "W+" })
                    .into(),
            );
        };
        let points = lead as f64 / self.rules.komi_option().map_or(1.0, |option| option.1);
        Some(if lead == 0 {
            "0".into()
        } else {
            format!("{}+{}", if lead > 0 { 'B' } else { 'W' }, points.abs())
        })
    }
}
