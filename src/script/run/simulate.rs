//! `simulate` and `wins`.

use super::Run;
use super::questions::count;
use crate::base::diagnostic::{Code, Problem, Span};
use crate::base::wording;
use crate::engine::bytecode::{Counted, Site};
use crate::engine::eval::{Args, Eval, Frame};
use crate::engine::tree::Sums;
use crate::engine::tree::Tally;
use crate::engine::world::World;
use crate::model::grid::{Piece, Shared};
use crate::model::value::{Key, Map, Value};
use crate::search::{Match, longest_game};

/// The bounds within which a share lies with 95% confidence (Wilson's), from 0 to 1.
pub(crate) fn interval(count: f64, total: u64) -> [f64; 2] {
    const Z: f64 = 1.96;
    let total = total as f64;
    let spare = Z * Z;
    let reach = Z * (count * (total - count) / total.max(1.0) + spare / 4.0).sqrt();
    [-reach, reach].map(|reach| ((count + spare / 2.0 + reach) / (total + spare)).clamp(0.0, 1.0))
}

/// The ways in which games have ended, each with its count.
pub(crate) fn results(world: &World, tally: &Tally) -> Vec<(String, u64)> {
    let puzzle = world.players.is_empty();
    let winner = |turn: u8| {
        if puzzle {
            "solved".into()
        } else {
            world.team_does(turn, ["wins", "win"])
        }
    };
    let mut rows: Vec<_> = world
        .teams()
        .map(|turn| (winner(turn), tally.wins(turn)))
        .collect();
    if tally.all_losses() > 0 {
        rows.push((
            if puzzle { "lost" } else { "no winner" }.into(),
            tally.all_losses(),
        ));
    }
    rows.push((
        if puzzle { "stuck or drawn" } else { "draws" }.into(),
        tally.draws,
    ));
    for player in (0..world.turns()).filter(|_| world.has_outs()) {
        let count = tally.outs.get(usize::from(player)).copied().unwrap_or(0);
        rows.push((format!("{} goes out", world.player_name(player)), count));
    }
    rows.push(("unfinished".into(), tally.unfinished));
    rows
}

/// For each player, if the game declares a `payoff`: the name of the row, and the sums.
pub(crate) fn payoffs(world: &World, tally: &Tally) -> Vec<(String, Sums)> {
    let name = |player| {
        if world.players.is_empty() {
            "mean payoff".into()
        } else {
            format!("mean payoff of {}", world.player_name(player))
        }
    };
    let row = |player: u8| {
        (
            name(player),
            tally
                .payoffs
                .get(usize::from(player))
                .copied()
                .unwrap_or_default(),
        )
    };
    (0..world.turns())
        .filter(|_| world.payoff.is_some())
        .map(row)
        .collect()
}

pub(crate) fn mean_with_interval(sums: Sums, count: u64) -> String {
    match sums.mean(count) {
        _ if count == 0 => "none finished".into(),
        (mean, None) => format!("{mean:.3}").replace("-0.000", "0.000"),
        (mean, Some([low, high])) => {
            format!("{mean:.3} ({low:.3} to {high:.3})").replace("-0.000", "0.000")
        }
    }
}

impl Run<'_, '_> {
    pub(super) fn simulate(&mut self, frame: Frame, counts: &[Counted]) -> Eval<()> {
        let games = self.counted(frame, counts[0], "games")?;
        let efforts = counts[1..]
            .iter()
            .map(|&effort| self.counted(frame, effort, "playouts"));
        let efforts: Vec<u64> = efforts.collect::<Result<_, _>>()?;
        let tally = self.tally(
            "simulate",
            games,
            counts.get(1).map(|first| (&efforts[..], first.1)),
        )?;

        let rows = results(self.world, &tally);
        let payoffs = payoffs(self.world, &tally);
        let names = rows
            .iter()
            .map(|row| &row.0)
            .chain(payoffs.iter().map(|row| &row.0));
        let names = names.map(|name| name.chars().count()).fold(11, usize::max);
        let digits = games.to_string().len();
        let mut table = format!("{:names$}  {games}\n", "games");
        for (name, count) in rows {
            table += &format!(
                "{name:names$}  {count:digits$}  {:5.1}%",
                100.0 * count as f64 / games.max(1) as f64
            );
            let [low, high] = interval(count as f64, games).map(|bound| 100.0 * bound);
            table += &if efforts.is_empty() {
                "\n".into()
            } else {
                format!("  ({low:.1} to {high:.1})\n")
            };
        }
        if tally.unfinished > 0 {
            let most = longest_game(
                self.world,
                self.machine.position.geometry().size(),
                &efforts,
            );
            table.insert_str(table.len() - 1, &format!("  (cut off after {most} moves)"));
        }
        for (name, sums) in payoffs {
            table += &format!(
                "{name:names$}  {}\n",
                mean_with_interval(sums, games - tally.unfinished)
            );
        }
        let mean = match games - tally.unfinished {
            0 => "none finished".into(),
            finished => format!("{:.2} moves", tally.moves as f64 / finished as f64),
        };
        Ok(self
            .shell
            .print(&format!("{table}{:names$}  {mean}\n", "mean length"))?)
    }

    pub(super) fn wins(&mut self, args: Args, site: &Site, thinks: bool) -> Eval<Value> {
        if self.world.players.is_empty() {
            return Err(World::no_players()
                .help("`simulate N` says how often a puzzle is solved")
                .into());
        }
        let games = count(self.machine.argument(args, 0), site.operands[0], "games")?;
        let mut efforts = Vec::new();
        if thinks {
            for effort in self
                .machine
                .value(args.frame, args.refs[1])
                .as_list()
                .iter()
            {
                efforts.push(count(effort.as_int(), site.operands[1], "playouts")?);
            }
        }
        let tally = self.tally(
            "wins",
            games,
            thinks.then(|| (&efforts[..], site.operands[1])),
        )?;
        let players = self
            .world
            .players
            .iter()
            .map(|player| (player.piece, tally.wins(player.team)));
        let mut map = Map::default();
        for (piece, count) in players.chain([(
            Piece::NONE,
            tally.draws + tally.all_losses() + tally.unfinished,
        )]) {
            let piece = Value::Piece(piece);
            let budget = &mut self.machine.budget;
            *map.entry(Key::of(&piece, budget)?, || Value::Int(0), budget)? =
                Value::Int(count as i64);
        }
        Ok(Value::Map(Shared::new(map)))
    }

    fn tally(
        &mut self,
        asked: &'static str,
        games: u64,
        efforts: Option<(&[u64], Span)>,
    ) -> Eval<Tally> {
        let seed = self.shell.session.progress.seed;
        let players = usize::from(self.world.turns());
        let efforts = match efforts {
            None => Vec::new(),
            Some((&[one], _)) => vec![one; players],
            Some((efforts, _)) if efforts.len() == players => efforts.to_vec(),
            Some((efforts, span)) => {
                let [efforts, players] = [(efforts.len(), "effort"), (players, "player")]
                    .map(|(n, noun)| wording::counted(n as u64, noun));
                let problem =
                    Problem::new(Code::BadValue, format!("there are {efforts} for {players}"))
                        .at(span);
                return Err(problem
                    .help("give one for each player in turn order, or one for all")
                    .into());
            }
        };
        self.search(|search| {
            search.asked = Some(asked);
            if efforts.iter().all(|&effort| effort == 0) {
                return search.simulate(games, seed);
            }
            Ok(search
                .play(Match {
                    games,
                    seed,
                    efforts: &efforts,
                    rotates: false,
                    deadlines: None,
                })?
                .tally)
        })
    }
}
