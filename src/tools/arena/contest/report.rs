//! What is said of a match, as it goes and at its end.

use std::io::IsTerminal;
use std::path::PathBuf;

use indicatif::ProgressBar;
use serde_json::{Value as Json, json};

use super::args::Entrant;
use super::game::{Forfeit, Played};
use super::standing::Standing;
use crate::base::diagnostic::Problem;
use crate::base::{escape, wording};
use crate::script::interpreter::Move;
use crate::tools::arena::rules::Rules;
use crate::tools::system::files;

pub(super) struct Report<'r> {
    rules: &'r Rules<'r>,
    entrants: &'r [Entrant],
    pub standing: Standing,
    cut_off: u64,
    forfeits: Vec<(usize, Json)>,
    progress: ProgressBar,
}

/// A script that makes some moves, after a remark.
pub(super) fn replay(rules: &Rules, remark: &str, moves: &[Move]) -> String {
    let remark: String = escape::printable(remark)
        .lines()
        .map(|line| format!("# {line}\n"))
        .collect();
    let commands: String = moves.iter().map(|one| format!("{one}\n")).collect();
    format!("{remark}{}\n{commands}", rules.opening())
}

/// In the current folder, under a name that no file has yet.
fn save(stem: &str, script: &str) -> Result<PathBuf, Problem> {
    let mut path = PathBuf::from(format!("{stem}.grid"));
    for copy in 2.. {
        if files::create(&path, script.as_bytes())? {
            break;
        }
        path = format!("{stem}-{copy}.grid").into();
    }
    Ok(path)
}

impl<'r> Report<'r> {
    pub fn new(rules: &'r Rules<'r>, entrants: &'r [Entrant]) -> Self {
        let is_watched = !rules.context.is_json() && std::io::stderr().is_terminal();
        let progress = if is_watched {
            ProgressBar::new_spinner()
        } else {
            ProgressBar::hidden()
        };
        Self {
            rules,
            entrants,
            standing: Standing::default(),
            cut_off: 0,
            forfeits: Vec::new(),
            progress,
        }
    }

    pub fn add(&mut self, played: Played) {
        self.standing.add(played.half_points);
        self.cut_off += u64::from(played.is_cut_off);
        if let Some(forfeit) = played.forfeit {
            self.add_forfeit(played.number + 1, forfeit);
        }
        let [first, second] = self.standing.points();
        self.progress.set_message(format!(
            "{}: {first} to {second} (Ctrl-C stops it)",
            wording::counted(self.standing.count(), "game")
        ));
        self.progress.tick();
    }

    fn add_forfeit(
        &mut self,
        game: u64,
        Forfeit {
            entrant,
            reason,
            moves,
            drawing,
            illegal,
        }: Forfeit,
    ) {
        let context = self.rules.context;
        let heading = format!(
            "game {game}: player {} ({}) forfeits, since it {reason}",
            entrant + 1,
            self.entrants[entrant].name
        );
        let ending = illegal.map_or("show".into(), |short| {
            format!("play {}", escape::quoted(&short))
        });
        let saved = save(
            &format!("forfeit-{game}"),
            &format!("{}{ending}\n", replay(self.rules, &heading, &moves)),
        );
        let saved = saved
            .map(|path| files::name_of(&path))
            .map_err(|problem| context.report_problem(problem))
            .ok();
        if !context.is_json() {
            let advice = saved.as_ref().map_or(String::new(), |name| {
                format!("to replay it: lagno {name}\n")
            });
            self.progress.suspend(|| {
                context.print(&escape::printable(&format!(
                    "{heading}\n{}\n{advice}\n",
                    drawing.trim_end()
                )))
            });
        }
        self.forfeits.push((
            entrant,
            json!({ "game": game, "player": entrant + 1, "reason": reason, "script": saved }),
        ));
    }

    pub fn finish(self, sprt: Option<[f64; 2]>) -> String {
        self.progress.finish_and_clear();
        let points = self.standing.points();
        let forfeits = |entrant| {
            self.forfeits
                .iter()
                .filter(|forfeit| forfeit.0 == entrant)
                .count()
        };
        let wins = |entrant: usize| self.standing.games[2 - 2 * entrant];
        let draws = self.standing.games[1];
        let elo = self.standing.elo();
        let settled = sprt.and_then(|leads| self.standing.settled(leads));
        if self.rules.context.is_json() {
            let player = |n: usize| json!({ "name": self.entrants[n].name, "points": points[n], "wins": wins(n), "forfeits": forfeits(n) });
            let report = json!({
                "games": self.standing.count(), "draws": draws, "cut_off": self.cut_off, "players": [player(0), player(1)],
                "elo": { "lead": elo[0], "low": elo[1], "high": elo[2] }, "sprt": sprt.map(|leads| json!({ "leads": leads, "settled": settled })),
                "forfeits": self.forfeits.iter().map(|forfeit| &forfeit.1).collect::<Vec<_>>(),
            });
            return format!("{report}\n");
        }
        let row = |n: usize| {
            [
                format!("{}", n + 1),
                wording::clip(&self.entrants[n].name, 50),
                points[n].to_string(),
                wins(n).to_string(),
                draws.to_string(),
                forfeits(n).to_string(),
            ]
        };
        let mut text = wording::columns(&[
            ["", "player", "points", "wins", "draws", "forfeits"].map(String::from),
            row(0),
            row(1),
        ]);
        if self.standing.count() > 0 {
            let [lead, low, high] = elo.map(|elo| format!("{elo:+.0}").replace("inf", "∞"));
            text += &format!(
                "\nAfter {}, player 1's lead is {lead} Elo (95%: {low} to {high}).\n",
                wording::counted(self.standing.count(), "game")
            );
        }
        if self.cut_off > 0 {
            text += &format!(
                "Of the draws, {} went on too long and were cut off.\n",
                self.cut_off
            );
        }
        text += &match (sprt, settled) {
            (Some([low, high]), Some(lead)) => format!(
                "It is settled: the lead is {lead:+} or {}, not {:+}.\n",
                if lead == high { "more" } else { "less" },
                low + high - lead
            ),
            (Some([low, high]), None) => {
                format!("It is not settled whether the lead is {low:+} or {high:+}.\n")
            }
            (None, _) => String::new(),
        };
        escape::printable(&text)
    }
}
