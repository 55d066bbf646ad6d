//! The samples as figures and findings, in words or as JSON.

use serde_json::{Value as Json, json};

use super::Samples;
use crate::base::diagnostic::Sources;
use crate::base::wording;
use crate::engine::tree::Tally;
use crate::engine::world::World;
use crate::script::run::{interval, results};
use crate::script::run::{mean_with_interval, payoffs};
use crate::search::MatchResults;

/// With fewer games, nothing is concluded.
pub(super) const ENOUGH: u64 = 30;

/// So many of a total. A draw may count as a part of one.
#[derive(Clone, Copy)]
struct Share {
    count: f64,
    total: u64,
}

impl Share {
    fn of(count: u64, total: u64) -> Self {
        Self {
            count: count as f64,
            total,
        }
    }

    fn value(self) -> Option<f64> {
        (self.total > 0).then(|| self.count / self.total as f64)
    }

    fn bounds(self) -> [f64; 2] {
        interval(self.count, self.total)
    }

    fn percent(self) -> String {
        match self.value() {
            None => "-".into(),
            Some(0.0) => "never".into(),
            Some(..0.0005) => "under 0.1%".into(),
            Some(share) => format!("{:.1}%", 100.0 * share),
        }
    }

    fn with_interval(self) -> String {
        let [low, high] = self.bounds().map(|bound| 100.0 * bound);
        self.value().map_or("-".into(), |share| {
            format!("{:.1}% ({low:.1} to {high:.1})", 100.0 * share)
        })
    }

    fn json(self) -> Json {
        json!({ "count": self.count, "share": self.value(), "low": self.bounds()[0], "high": self.bounds()[1] })
    }
}

/// The games of one strength.
struct Column<'s> {
    playouts: u64,
    games: u64,
    tally: &'s Tally,
    /// Those that were watched move by move.
    watched: &'s MatchResults,
}

fn mean(sum: f64, count: u64) -> Option<f64> {
    (count > 0).then(|| sum / count as f64)
}

impl Column<'_> {
    fn length(&self) -> Option<f64> {
        mean(self.tally.moves as f64, self.games - self.tally.unfinished)
    }

    /// Nine watched games in ten are between these lengths.
    fn usual_lengths(&self) -> Option<[u32; 2]> {
        let lengths = &self.watched.lengths;
        Some([
            *lengths.get(lengths.len() / 20)?,
            lengths[lengths.len() - 1 - lengths.len() / 20],
        ])
    }

    fn choices(&self) -> Option<f64> {
        mean(self.watched.choices as f64, self.watched.decisions)
    }

    fn score(&self) -> Option<f64> {
        mean(
            self.watched.points as f64,
            self.watched.lengths.len() as u64,
        )
    }

    fn ending(&self, n: usize) -> Share {
        Share::of(
            self.watched.endings.get(n).copied().unwrap_or(0),
            self.watched.games(),
        )
    }

    fn rule(&self, n: usize) -> Share {
        Share::of(
            self.watched.rules.get(n).copied().unwrap_or(0),
            self.watched.rules.iter().sum(),
        )
    }
}

pub(crate) struct Report<'s> {
    samples: &'s Samples,
    world: &'s World,
    /// Random play, and good play.
    columns: [Column<'s>; 2],
    /// As [`MatchResults`] numbers them.
    endings: Vec<String>,
    rules: Vec<String>,
}

impl<'s> Report<'s> {
    pub fn new(samples: &'s Samples, world: &'s World, sources: &Sources) -> Self {
        let Samples {
            random,
            many,
            efforts,
            good,
            ..
        } = samples;
        let columns = [
            Column {
                playouts: 0,
                games: many.0,
                tally: &many.1,
                watched: random,
            },
            Column {
                playouts: efforts[0],
                games: good.games(),
                tally: &good.tally,
                watched: good,
            },
        ];
        let one_line = |span| {
            sources
                .text(span)
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
        };
        let endings = world
            .endings
            .iter()
            .map(|ending| one_line(ending.condition.span));
        let endings = endings
            .chain(["the mover is stuck".into()])
            .chain(world.has_outs().then(|| "players going out".into()))
            .collect();
        let rules = world.rules.iter().map(|rule| rule.phrase.to_string());
        let rules = rules
            .chain(world.has_passes().then(|| "pass".into()))
            .collect();
        Self {
            samples,
            world,
            columns,
            endings,
            rules,
        }
    }

    fn sides(&self) -> f64 {
        self.world.teams().count() as f64
    }

    fn has_points(&self) -> bool {
        self.world.turns() == 1 && self.world.score.is_some()
    }

    /// What the stronger player of the uneven games scores, with a game that nobody wins shared.
    fn skill(&self) -> Option<Share> {
        let played = self
            .samples
            .uneven
            .as_ref()
            .filter(|_| self.sides() > 1.0)?;
        let shared = (played.games() - played.tally.wins.iter().sum::<u64>()) as f64 / self.sides();
        Some(Share {
            count: played.tally.wins(0) as f64 + shared,
            total: played.games(),
        })
    }

    fn all_watched(&self) -> impl Iterator<Item = &MatchResults> {
        [&self.samples.random, &self.samples.good]
            .into_iter()
            .chain(&self.samples.uneven)
    }

    /// Of the first `count` names, those whose counts are 0 in every sample, unless no game was
    /// watched.
    fn unseen<'n>(
        &self,
        names: &'n [String],
        count: usize,
        counts: impl Fn(&MatchResults) -> &[u64],
    ) -> Vec<&'n str> {
        let count = if self.all_watched().all(|played| played.games() == 0) {
            0
        } else {
            count
        };
        let is_unseen = |&n: &usize| {
            self.all_watched()
                .all(|played| counts(played).get(n).is_none_or(|&seen| seen == 0))
        };
        (0..count)
            .filter(is_unseen)
            .map(|n| names[n].as_str())
            .collect()
    }

    fn unplayed(&self) -> Vec<&str> {
        self.unseen(&self.rules, self.world.rules.len(), |played| &played.rules)
    }

    fn findings(&self) -> Vec<String> {
        let mut found = vec![
            self.balance(&self.columns[0], "random"),
            self.balance(&self.columns[1], "good"),
        ];
        found.extend(self.skill().map(|skill| self.depth(skill)));
        let watched: u64 = self.all_watched().map(MatchResults::games).sum();
        let doubt = if watched < ENOUGH {
            ", which is too few to tell"
        } else {
            ""
        };
        let games = format!("in {}{doubt}", counted(watched, "game"));
        found.extend(
            self.unplayed()
                .iter()
                .map(|rule| format!("The rule `{rule}` was never played {games}.")),
        );
        let endings = self.unseen(&self.endings, self.world.endings.len(), |played| {
            &played.endings
        });
        found.extend(endings.iter().map(|ending| {
            format!(
                "The ending `{}` never held {games}.",
                wording::clip(ending, 60)
            )
        }));
        if self
            .columns
            .iter()
            .any(|column| column.tally.unfinished > 0)
        {
            found.push("Some games were cut off unfinished: the rules may need an ending for play that goes nowhere.".into());
        }
        if self.columns[1].playouts < super::USEFUL_EFFORT && self.columns[1].games > 0 {
            found.push(
                "There was time for few playouts a move, so the good play here is weak.".into(),
            );
        }
        if let Some(needed) = self.seconds_needed() {
            found.push(format!(
                "A useful report would take about {} s: give --seconds {needed}.",
                wording::grouped(needed)
            ));
        } else if self.all_watched().any(|played| played.games() < ENOUGH) {
            found.push("A larger --seconds gives more games, and then stronger play.".into());
        }
        found
    }

    /// To one figure, rounded up.
    fn seconds_needed(&self) -> Option<u64> {
        let seconds = self
            .samples
            .time_needed?
            .max(2 * self.samples.time)
            .as_secs()
            + 1;
        Some(seconds.next_multiple_of(10_u64.pow(seconds.ilog10())))
    }

    /// Who gains and who loses, in a game of payoffs.
    fn takings(&self, Column { games, tally, .. }: &Column) -> String {
        let finished = games - tally.unfinished;
        let rows = payoffs(self.world, tally);
        let bounds = |player: usize| {
            rows[player]
                .1
                .mean(finished)
                .1
                .unwrap_or([f64::MIN, f64::MAX])
        };
        let best = (0..rows.len())
            .max_by(|&a, &b| bounds(a)[0].total_cmp(&bounds(b)[0]))
            .unwrap_or(0);
        let mean = mean_with_interval(rows[best].1, finished);
        if rows.len() == 1 {
            format!("the mean payoff is {mean}")
        } else if (0..rows.len()).any(|other| bounds(other)[1] < bounds(best)[0]) {
            format!(
                "{} is favoured, with a mean payoff of {mean}",
                self.world.player_name(best as u8)
            )
        } else {
            "no player's mean payoff is shown to be above another's".into()
        }
    }

    fn balance(&self, column @ Column { games, tally, .. }: &Column, play: &str) -> String {
        let players = self.world.turns();
        let won = tally.wins.iter().sum::<u64>();
        let leader = (0..players)
            .rev()
            .max_by_key(|&player| tally.wins(player))
            .unwrap_or(0);
        let lead = Share::of(tally.wins(leader), won);
        let even = 1.0 / self.sides();
        let finding = if *games < ENOUGH {
            format!(
                "the sample of {} is too small to tell anything",
                counted(*games, "game")
            )
        } else if self.world.payoff.is_some() {
            self.takings(column)
        } else if players > 1 && self.sides() == 1.0 {
            format!(
                "the team wins {} of {}",
                wording::grouped(won),
                counted(*games, "game")
            )
        } else if let Some(score) = column.score().filter(|_| self.has_points() && won == 0) {
            format!("the mean score is {score:.1}")
        } else if players == 1 {
            format!(
                "it is solved in {} of {}",
                wording::grouped(won),
                counted(*games, "game")
            )
        } else if won == 0 && tally.all_losses() > 0 {
            let lost = wording::grouped(tally.all_losses());
            format!(
                "nobody wins outright, and one player loses in {lost} of {}",
                counted(*games, "game")
            )
        } else if won == 0 {
            "nobody ever wins".into()
        } else if won < ENOUGH {
            format!(
                "only {} of {} had a winner, too few to tell who is favoured",
                won,
                counted(*games, "game")
            )
        } else if let Some(seats) = self.uneven_seats(&tally.wins, "wins") {
            seats
        } else if lead.bounds()[0] > even {
            let how = if lead.value() < Some(even + 0.03) {
                " slightly"
            } else {
                ""
            };
            format!(
                "{}{how} favoured, with {} of the wins",
                self.world.team_does(leader, ["is", "are"]),
                lead.with_interval()
            )
        } else if lead.bounds()[1] < even + 0.05 {
            "the game is fair".into()
        } else {
            let most = 100.0 * lead.bounds()[1];
            format!(
                "the sample is too small to tell whether it is fair: a player could have up to {most:.0}% of the wins"
            )
        };
        let losers = self
            .uneven_seats(&tally.losses, "losses")
            .map_or(String::new(), |seats| format!("; {seats}"));
        format!("Under {play} play {finding}{losers}.")
    }

    /// Those of three teams or more who are shown not to have an even share of some results.
    fn uneven_seats(&self, counts: &[u64], results: &str) -> Option<String> {
        let total = counts.iter().sum();
        let even = 1.0 / self.sides();
        let uneven: Vec<String> = self
            .world
            .teams()
            .map(|player| {
                (
                    player,
                    Share::of(counts.get(usize::from(player)).copied().unwrap_or(0), total),
                )
            })
            .filter(|(_, share)| share.bounds()[0] > even || share.bounds()[1] < even)
            .map(|(player, share)| {
                format!(
                    "{} {}",
                    self.world.team_does(player, ["has", "have"]),
                    share.with_interval()
                )
            })
            .collect();
        (self.sides() > 2.0 && total >= ENOUGH && !uneven.is_empty()).then(|| {
            format!(
                "the seats differ: of the {results}, {}, where {:.1}% is even",
                uneven.join(" and "),
                100.0 * even
            )
        })
    }

    fn depth(&self, skill: Share) -> String {
        let [strong, weak] = self.samples.efforts.map(wording::grouped);
        let even = 1.0 / self.sides();
        let Column { games, tally, .. } = self.columns[1];
        let is_seat = games >= ENOUGH && tally.wins.iter().any(|&wins| 20 * wins >= 19 * games);
        let is_winless = self
            .samples
            .uneven
            .iter()
            .all(|played| played.tally.wins.iter().all(|&wins| wins == 0));
        let verdict = match skill.bounds() {
            _ if skill.total < ENOUGH => {
                "The sample is too small to tell whether more thinking wins more"
            }
            [low, _] if low > even => "More thinking wins more",
            _ if is_winless => "Nobody wins, however much they think",
            _ if is_seat => "The seat decides, so more thinking cannot show",
            [_, high] if high < even + 0.05 => {
                "More thinking does not win more, so luck decides or good play is easy"
            }
            _ => "The sample is too small to tell whether more thinking wins more",
        };
        let score = skill.with_interval();
        let games = counted(skill.total, "game");
        let even = 100.0 * even;
        let result = match skill.total {
            0 => "finished no game".into(),
            _ => format!("scores {score} in {games}, where {even:.1}% is even"),
        };
        format!("{verdict}: {strong} playouts a move against {weak} {result}.")
    }

    pub fn text(&self) -> String {
        let row = |name: &str, cell: &dyn Fn(&Column) -> String| {
            [name.into(), cell(&self.columns[0]), cell(&self.columns[1])]
        };
        let figure =
            |figure: Option<f64>| figure.map_or("-".into(), |figure| format!("{figure:.1}"));
        let heading = |column: &Column| match column.playouts {
            0 => "random play".into(),
            playouts => format!("good play ({} playouts a move)", wording::grouped(playouts)),
        };
        let mut rows = vec![
            row("", &heading),
            row("games", &|column| wording::grouped(column.games)),
        ];
        // The row for unfinished games is there only if some are.
        let names = results(
            self.world,
            &self.columns[0]
                .tally
                .clone()
                .plus(self.columns[1].tally.clone()),
        );
        for (name, _) in names
            .iter()
            .filter(|(name, count)| *count > 0 || name != "unfinished")
        {
            let count = |column: &Column| {
                results(self.world, column.tally)
                    .iter()
                    .find(|row| row.0 == *name)
                    .map(|row| row.1)
            };
            rows.push(row(name, &|column| {
                Share::of(count(column).unwrap_or(0), column.games).with_interval()
            }));
        }
        for (player, (name, _)) in payoffs(self.world, self.columns[0].tally)
            .iter()
            .enumerate()
        {
            let mean = |column: &Column| {
                mean_with_interval(
                    payoffs(self.world, column.tally)[player].1,
                    column.games - column.tally.unfinished,
                )
            };
            rows.push(row(name, &mean));
        }
        if self.has_points() {
            rows.push(row("mean score", &|column| figure(column.score())));
        }
        let usual = |column: &Column| {
            column.usual_lengths().map_or(String::new(), |[low, high]| {
                format!(" (mostly {low} to {high})")
            })
        };
        rows.push(row("moves in a game", &|column| {
            figure(column.length()) + &usual(column)
        }));
        rows.push(row("choices a move", &|column| figure(column.choices())));
        let nothing = |_: &Column| String::new();
        let watched =
            |column: &Column| format!("of {} watched", wording::grouped(column.watched.games()));
        rows.extend([row("", &nothing), row("games ended by", &watched)]);
        for (n, ending) in self.endings.iter().enumerate() {
            rows.push(row(
                &format!("  {}", wording::clip(ending, 44)),
                &|column| column.ending(n).percent(),
            ));
        }
        rows.extend([row("", &nothing), row("moves made by", &nothing)]);
        for (n, rule) in self.rules.iter().enumerate() {
            rows.push(row(&format!("  {}", wording::clip(rule, 44)), &|column| {
                column.rule(n).percent()
            }));
        }
        format!(
            "{}\n{}\nThe ranges are 95% intervals.\n",
            wording::columns(&rows),
            self.findings().join("\n")
        )
    }

    pub fn json(&self) -> Json {
        let column = |column: &Column| {
            let named = |name: &str, share: Share| json!({ "name": name, "count": share.count as u64, "share": share.value() });
            let result = |(name, count): (String, u64)| {
                let [low, high] = interval(count as f64, column.games);
                json!({ "name": name, "count": count, "share": Share::of(count, column.games).value(), "low": low, "high": high })
            };
            let payoff = |(name, sums): (String, crate::engine::tree::Sums)| {
                let (mean, bounds) = sums.mean(column.games - column.tally.unfinished);
                json!({ "name": name, "mean": mean, "low": bounds.map(|bounds| bounds[0]), "high": bounds.map(|bounds| bounds[1]) })
            };
            json!({
            "payoffs": payoffs(self.world, column.tally).into_iter().map(payoff).collect::<Vec<_>>(),
            "playouts": column.playouts, "games": column.games, "watched": column.watched.games(),
                "too_few": column.games < ENOUGH,
                "results": results(self.world, column.tally).into_iter().map(result).collect::<Vec<_>>(),
                "moves": column.length(), "usual_moves": column.usual_lengths(), "choices": column.choices(),
                "score": column.score().filter(|_| self.has_points()),
                "endings": self.endings.iter().enumerate().map(|(n, name)| named(name, column.ending(n))).collect::<Vec<_>>(),
                "rules": self.rules.iter().enumerate().map(|(n, name)| named(name, column.rule(n))).collect::<Vec<_>>(),
            })
        };
        let skill = |skill: Share| {
            json!({
                "playouts": self.samples.efforts, "games": skill.total,
                "too_few": skill.total < ENOUGH, "score": skill.json(),
            })
        };
        json!({
            "random": column(&self.columns[0]), "good": column(&self.columns[1]), "thinking": self.skill().map(skill),
            "never_played": self.unplayed(), "seconds_needed": self.seconds_needed(), "findings": self.findings(),
        })
    }
}

fn counted(count: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        wording::grouped(count),
        if count == 1 { "" } else { "s" }
    )
}
