//! `--check-moves`: whether a program knows the same legal moves as the script.

use serde_json::json;

use super::game::{Halted, random_move};
use super::program::{Lapse, Line, Program};
use super::report::replay;
use crate::base::{escape, wording};
use crate::engine::tree::stream;
use crate::tools::arena::rules::Rules;
use crate::tools::arena::words::Protocol;

/// So many shorter games are tried, once the two have differed.
const MOST_SHORTENINGS: usize = 400;

struct Difference {
    line: Line,
    /// Legal moves that the program lacks; and those that it has besides, each with the rule's reason.
    missing: Vec<String>,
    extra: Vec<(String, String)>,
    /// Or what it did in place of an answer.
    fault: Option<String>,
}

pub(super) struct Comparison<'c> {
    pub rules: &'c Rules<'c>,
    pub program: Program<'c>,
    pub positions: u64,
}

impl Comparison<'_> {
    fn compare(&mut self, line: &Line) -> Result<Option<Difference>, Halted> {
        let protocol = self.program.protocol;
        let state = line.state();
        self.positions += 1;
        let theirs = match self.program.legal(line) {
            Ok(words) => words,
            Err(Lapse::Fault(fault)) => {
                return Ok(Some(Difference {
                    line: line.clone(),
                    missing: Vec::new(),
                    extra: Vec::new(),
                    fault: Some(fault),
                }));
            }
            Err(Lapse::Cancelled) => return Err(Halted::Cancelled),
            Err(Lapse::Rules(error)) => return Err(error.into()),
        };
        let ours = protocol.legal(state)?;
        let mut is_known = vec![false; ours.len()];
        let mut extra = Vec::new();
        for word in theirs {
            let meant = match ours.iter().position(|own| own.0 == word) {
                None => protocol
                    .read(state, &word)
                    .map(|moves| ours.iter().position(|own| own.1 == moves[0])),
                place => Ok(place),
            };
            match meant {
                Ok(place) => place.into_iter().for_each(|place| is_known[place] = true),
                Err(error) => extra.push((word, error.first().message().into())),
            }
        }
        // GTP lists only points.
        let is_missing = |(word, is_known): &(String, bool)| {
            !is_known && (protocol != Protocol::Gtp || word != "pass")
        };
        let missing: Vec<String> = ours
            .into_iter()
            .map(|own| own.0)
            .zip(is_known)
            .filter(is_missing)
            .map(|own| own.0)
            .collect();
        Ok(
            (!missing.is_empty() || !extra.is_empty()).then(|| Difference {
                line: line.clone(),
                missing,
                extra,
                fault: None,
            }),
        )
    }

    /// The shortest that is found.
    fn difference(&mut self, games: u64) -> Result<Option<Difference>, Halted> {
        let mut shortest = None::<Difference>;
        for number in 0..games {
            let random = &mut stream(self.rules.context.global.seed.unwrap_or(0), number);
            let mut line = Line::new(self.rules.game.start());
            let longest = shortest
                .as_ref()
                .map_or(line.state().longest_game(), |found| found.line.moves.len());
            while line.moves.len() < longest
                && let Some(one) = random_move(&line, random)?
            {
                if !line.state().is_chance()?
                    && let Some(found) = self.compare(&line)?
                {
                    if found.fault.is_some() {
                        return Ok(Some(found));
                    }
                    shortest = Some(found);
                    break;
                }
                line.play(one)?;
            }
        }
        shortest.map(|found| self.shortened(found)).transpose()
    }

    /// Leaves out a move of each player at a time, while the two still differ.
    fn shortened(&mut self, mut found: Difference) -> Result<Difference, Halted> {
        let mut tries = 0;
        'shorter: loop {
            let moves = found.line.moves.clone();
            let pairs = (0..moves.len()).step_by(2).flat_map(|gap| {
                (gap + 1..moves.len()).map(move |second| [second - gap - 1, second])
            });
            for left_out in pairs {
                let mut line = Line::new(self.rules.game.start());
                let mut kept = (0..moves.len()).filter(|n| !left_out.contains(n));
                if kept.try_for_each(|n| line.play(moves[n].clone())).is_err()
                    || line.state().outcome()?.is_some()
                    || line.state().is_chance()?
                {
                    continue;
                }
                tries += 1;
                match self.compare(&line)? {
                    Some(shorter) if shorter.fault.is_none() => {
                        found = shorter;
                        continue 'shorter;
                    }
                    None if tries < MOST_SHORTENINGS => {}
                    _ => break,
                }
            }
            return Ok(found);
        }
    }

    /// What to print, and whether the two agree.
    pub fn run(&mut self, name: &str, games: u64) -> Result<(String, bool), Halted> {
        let found = match self.program.new_game() {
            Err(Lapse::Fault(fault)) => Some(Difference {
                line: Line::new(self.rules.game.start()),
                missing: Vec::new(),
                extra: Vec::new(),
                fault: Some(fault),
            }),
            Err(Lapse::Cancelled) => return Err(Halted::Cancelled),
            _ => self.difference(games)?,
        };
        if self.rules.context.is_json() {
            let difference = found.as_ref().map(|found| {
                let extra: Vec<_> = found.extra.iter().map(|(word, reason)| json!({ "move": word, "reason": reason })).collect();
                json!({ "script": replay(self.rules, "", &found.line.moves), "missing": found.missing, "extra": extra, "fault": found.fault })
            });
            return Ok((
                format!(
                    "{}\n",
                    json!({ "name": name, "positions": self.positions, "difference": difference })
                ),
                found.is_none(),
            ));
        }
        let Some(Difference {
            line,
            missing,
            extra,
            fault,
        }) = found
        else {
            let text = format!(
                "{name} agrees with the script in {} of {}\n",
                wording::counted(self.positions, "position"),
                wording::counted(games, "game")
            );
            return Ok((escape::printable(&text), true));
        };
        let mut text = format!(
            "{name} differs from the script after {}:\n\n{}\n{}\n",
            wording::counted(line.moves.len(), "move"),
            replay(self.rules, "", &line.moves),
            line.state()
        );
        text.extend(fault.map(|fault| format!("it {fault}\n")));
        text.extend(
            (!missing.is_empty()).then(|| format!("it lacks {}\n", wording::listed(&missing, 20))),
        );
        text.extend(
            extra
                .iter()
                .take(20)
                .map(|(word, reason)| format!("it allows {word}, but {reason}\n")),
        );
        Ok((escape::printable(&text), false))
    }
}
