//! The computer as an opponent and as an adviser. Each move that it makes is an entry like any
//! other.

use std::time::Duration;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use super::{FrontEnd, Repl};
use crate::Error;
use crate::base::diagnostic::{Code, Problem, usage};
use crate::base::{escape, limits, wording};
use crate::engine::tree::stream;
use crate::engine::world::World;
use crate::model::position::{Outcome, Status};
use crate::model::value::Move;
use crate::search::{Effort, Judged, Outlook, Thought};

const HINTS: usize = 5;

pub(super) struct Computer {
    /// By name, so that they outlast a `:reload`.
    players: Vec<String>,
    effort: Effort,
    /// Not the stream of `random`, which a saved script must find as it was.
    random: Pcg32,
}

impl Computer {
    pub fn new(seed: u64) -> Self {
        Self {
            players: Vec::new(),
            effort: Effort::Time(Duration::from_secs(1)),
            random: stream(seed, u64::MAX - 2),
        }
    }
}

impl<F: FrontEnd> Repl<F> {
    /// Gives the computer these seats, and perhaps another effort. It moves after the next move, or
    /// at `begin`.
    pub fn seat_computer(
        &mut self,
        players: &[String],
        effort: Option<Effort>,
    ) -> Result<(), Problem> {
        let world = self.interpreter.world();
        self.computer.players = players
            .iter()
            .map(|name| player_named(world, name))
            .collect::<Result<_, _>>()?;
        self.computer.effort = effort.unwrap_or(self.computer.effort);
        Ok(())
    }

    pub fn seats(&self) -> &[String] {
        &self.computer.players
    }

    /// Has the computer make one move, whoever's it is.
    pub fn think_and_move(&mut self, effort: Effort) -> Result<bool, Error> {
        self.computer.effort = effort;
        let mover = self
            .interpreter
            .world()
            .player_name(self.interpreter.position().turn)
            .to_owned();
        self.move_for(&mover)
    }

    /// `:computer`.
    pub(super) fn computer(&mut self, argument: &str) -> Result<(), Problem> {
        let world = self.interpreter.world();
        let turn = self.interpreter.position().turn;
        let words = argument
            .split([' ', ','])
            .filter(|word| !word.is_empty())
            .map(String::from);
        let (efforts, mut players): (Vec<_>, Vec<_>) = words.partition(|word| {
            !word.starts_with(char::is_alphabetic) && player_named(world, word).is_err()
        });
        if players == ["off"] && player_named(world, "off").is_err() {
            players.clear();
        } else if players.is_empty() && !self.computer.players.is_empty() {
            players = self.computer.players.clone();
        } else if players.is_empty() {
            let others = (0..world.turns()).filter(|&other| other != turn || world.turns() == 1);
            players = others
                .map(|other| world.player_name(other).into())
                .collect();
        }
        self.seat_computer(&players, effort_in(&efforts.join(" "))?)?;
        let effort = match self.computer.effort {
            Effort::Playouts(playouts) => wording::counted(playouts, "playout"),
            Effort::Time(time) => format!("{} s", time.as_secs_f64()),
        };
        self.say(&match &self.computer.players[..] {
            [] => "the computer plays for nobody".into(),
            players => format!(
                "the computer plays for {}, with {effort} a move",
                wording::listed(players, 8)
            ),
        });
        self.let_computer_move();
        Ok(())
    }

    pub(super) fn let_computer_move(&mut self) {
        for _ in 0..limits::GAME_LENGTH.most {
            let mover = self
                .interpreter
                .world()
                .player_name(self.interpreter.position().turn)
                .to_owned();
            if !self.computer.players.contains(&mover) && !self.must_pass_to_computer() {
                return;
            }
            match self.move_for(&mover) {
                Ok(true) => {}
                Ok(false) => return,
                Err(error) => return self.report(&error),
            }
        }
    }

    /// At a terminal the pass is made unasked. Otherwise the person's next move would imply it, and
    /// be the computer's.
    fn must_pass_to_computer(&mut self) -> bool {
        let world = self.interpreter.world();
        let position = self.interpreter.position();
        let next =
            world.player_name(world.turn_after(position.turn, false, 0, world.out(position)));
        self.dice.is_some()
            && self.computer.players.iter().any(|player| player == next)
            && matches!(
                self.interpreter.inspect(|evaluator| evaluator.status()),
                Ok(Status::MustPass)
            )
    }

    /// After an `undo` it does not move unasked, which would put back what was taken.
    pub(super) fn mention_waiting(&mut self) {
        let mover = self
            .interpreter
            .world()
            .player_name(self.interpreter.position().turn);
        if self.computer.players.iter().any(|player| player == mover) {
            self.say(&escape::printable(&format!(
                "the computer waits: move for {mover} yourself, or enter :computer"
            )));
        }
    }

    /// Says whether there was a move to make.
    fn move_for(&mut self, mover: &str) -> Result<bool, Error> {
        let Thought { moves, choices } = self.think(self.computer.effort, 1)?;
        let Some(best) = moves.first() else {
            return Ok(false);
        };
        let before = self.interpreter.position().snapshot();
        let code = best.one.command(&self.interpreter.world().legend);
        let maker = if choices == 0 { "chance" } else { mover };
        let is_shown = self.may_show(&best.one);
        let known = self.moves_seen()?;
        self.accept_unasked(&code)?;
        if is_shown {
            self.say(&escape::printable(&format!("{maker}: {code}")));
        } else if self.moves_seen()? == known {
            // Nor is anything told of a move that could not be noticed.
            self.let_chance_move();
            return Ok(true);
        } else {
            self.say(&escape::printable(&format!("{maker} moves in secret")));
        }
        self.let_chance_move();
        self.draw(Some(&before));
        Ok(true)
    }

    /// By the viewer, if there is one.
    fn moves_seen(&mut self) -> Result<Option<usize>, Error> {
        Ok(self
            .sight()?
            .map(|sight| sight.record(self.interpreter.world()).len()))
    }

    fn think(&mut self, effort: Effort, wanted: usize) -> Result<Thought<Move>, Error> {
        let seed = self.computer.random.next_u64();
        self.interpreter.host_mut().catch_up();
        self.interpreter
            .search(|search| search.think(effort, seed, wanted))
    }

    /// `:hint`.
    pub(super) fn hint(&mut self, argument: &str) -> Result<(), Problem> {
        let effort = effort_in(argument)?.unwrap_or(self.computer.effort);
        if self.interpreter.world().has_constraints() {
            if let Some(one) = self.forced_move()? {
                self.say(&escape::printable(&format!(
                    "every solution has: {}",
                    one.command(&self.interpreter.world().legend)
                )));
            }
            return Ok(());
        }
        if !self.interpreter.world().estimates.is_empty() && self.viewer().is_none() {
            let way = self
                .interpreter
                .eval("solve()")
                .inspect_err(|error| self.report(error));
            if let Some([first, rest @ ..]) = way.ok().and_then(|way| way.items()).as_deref() {
                self.say(&escape::printable(&format!(
                    "a shortest way is {first}, and {}",
                    wording::counted(rest.len(), "more move")
                )));
            }
            return Ok(());
        }
        let (heading, rows) = self.advice(effort)?;
        if !rows.is_empty() {
            self.say(&heading);
        }
        for line in wording::columns(&rows).lines() {
            self.say(&escape::printable(&format!("  {line}")));
        }
        Ok(())
    }

    /// A heading, and the best few moves with their prospects.
    pub fn advice(&mut self, effort: Effort) -> Result<(String, Vec<[String; 2]>), Problem> {
        if !self.is_viewers_turn() {
            return Err(usage(
                "it is not your turn, and a hint could tell what is hidden from you",
            )
            .help("`:as off` shows everything"));
        }
        let thought = self.think(
            if effort == Effort::Playouts(0) {
                Effort::Playouts(1)
            } else {
                effort
            },
            HINTS,
        );
        let Ok(Thought { moves, choices }) = thought.inspect_err(|error| self.report(error)) else {
            return Ok(Default::default());
        };
        if moves.is_empty() {
            let has_rules = !self.interpreter.world().rules.is_empty();
            let help = if has_rules {
                "the game is over; `undo` takes a move back"
            } else {
                "`use` a game, or write a `rule`"
            };
            return Err(Problem::new(Code::GameOver, "there is no move to hint at").help(help));
        } else if choices == 0 {
            return Err(usage("it is chance's move").help("`play think(0)` draws it"));
        }
        let world = self.interpreter.world();
        let mover = self.interpreter.position().turn;
        let rows = moves
            .iter()
            .enumerate()
            .filter(|(n, judged)| *n == 0 || !matches!(judged.outlook, Outlook::Unknown));
        let row = |(_, Judged { one, outlook }): (_, &Judged<Move>)| {
            [
                one.command(&world.legend),
                prospects(world, mover, *outlook),
            ]
        };
        let heading = match world.turns() {
            _ if world.payoff.is_some() => "the best moves, with their mean payoffs".into(),
            _ if moves
                .iter()
                .any(|judged| matches!(judged.outlook, Outlook::Pays(..))) =>
            {
                "the best moves, with their mean scores".into()
            }
            _ if world.advantage.is_some() && !world.has_secrets => {
                "the best moves, with the lead in `advantage` that each keeps".into()
            }
            _ if world.advantage.is_some() => "the best moves, rated from 0 to 100".into(),
            1 => "the best moves, rated from 0 to 100".into(),
            _ => format!(
                "{}'s chances of winning, with a draw as a share of a win",
                world.player_name(mover)
            ),
        };
        Ok((heading, rows.map(row).collect()))
    }
}

fn prospects(world: &World, mover: u8, outlook: Outlook) -> String {
    let is_alone = world.turns() == 1;
    let unit = if is_alone || (world.advantage.is_some() && world.has_secrets) {
        ""
    } else {
        "%"
    };
    let team = world.team_of(mover);
    let sides = world.teams().count().max(2);
    match outlook {
        Outlook::Unknown => "not tried".into(),
        Outlook::Pays(mean, playouts) => {
            format!("{mean:+.2}  in {}", wording::counted(playouts, "playout"))
        }
        Outlook::Leads(lead, turns) => format!(
            "{lead:+}  looking {} ahead",
            wording::counted(turns, "turn")
        ),
        Outlook::Likely(worth, 0) => format!("{:3.0}{unit}", (100.0 * worth).clamp(1.0, 99.0)),
        Outlook::Likely(worth, playouts) => {
            format!(
                "{:3.0}{unit}  in {}",
                (100.0 * worth).clamp(1.0, 99.0),
                wording::counted(playouts, "playout")
            )
        }
        Outlook::Scores(worth, score, moves) => {
            let verb = if worth >= 0.5 { "solve it" } else { "end it" };
            format!(
                "{:3.0}  can {verb} in {}, with a score of {score}",
                100.0 * worth,
                wording::counted(moves, "move")
            )
        }
        Outlook::NoBetter => "  0  leads to nothing that another move does not".into(),
        Outlook::Proved(outcome, moves) => {
            let (share, verb) = match outcome {
                Outcome::Won(_) if is_alone => (100, "solves it"),
                Outcome::Won(winner) if winner == team => (100, "wins"),
                Outcome::Drawn if is_alone => (0, "ends it"),
                Outcome::Drawn => (100 / sides, "draws"),
                Outcome::Lost(loser) if loser != team => (100 / (sides - 1), "makes another lose"),
                _ => (0, "loses"),
            };
            format!(
                "{share:3}{unit}  {verb} within {}",
                wording::counted(moves, "move")
            )
        }
    }
}

fn effort_in(text: &str) -> Result<Option<Effort>, Problem> {
    let parsed = (!text.is_empty()).then(|| text.parse()).transpose();
    parsed.map_err(|help| usage(format!("`{text}` does not say how hard to think")).help(help))
}

/// The name as it is declared.
fn player_named(world: &World, name: &str) -> Result<String, Problem> {
    if world.players.is_empty() {
        return Err(World::no_players()
            .help("in a puzzle, `:hint` suggests a move and `play think(1000)` makes one"));
    }
    Ok(world.player_name(world.player_named(name)?).into())
}
