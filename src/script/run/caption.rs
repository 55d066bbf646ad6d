//! What is said under a board.

use super::sight::state_text;
use crate::base::diagnostic::Problem;
use crate::base::{escape, wording};
use crate::engine::eval::Evaluator;
use crate::engine::eval::Stop;
use crate::engine::view::{Secret, Standing, View};
use crate::engine::world::World;
use crate::model::position::{Outcome, Position, Status};
use crate::model::value::{Order, Type, Value};

const HAS_WON: [&str; 2] = ["has won", "have won"];

#[derive(Clone, Default)]
pub(crate) struct Caption {
    /// Whose turn it is or how the game ended, and the states.
    pub line: String,
    /// The same for a player: the script's own caption takes the place of the states.
    pub words: String,
    /// Those words without the states that are in the table.
    pub brief: String,
    /// A row of the players, and one for each state that has a value for each. Or else nothing.
    pub table: Vec<Vec<String>>,
    /// What went wrong in the script's caption.
    pub fault: Option<Problem>,
}

impl Caption {
    /// An error in the rules is left for a command to meet.
    pub fn of(evaluator: &mut Evaluator) -> Self {
        let world = evaluator.world;
        let usual = evaluator.speculate(|evaluator| standing(evaluator, true));
        let plain = Self::after(usual.clone(), world, &evaluator.machine.position);
        let own = match world.caption {
            None => Ok(None),
            Some(_) => evaluator.speculate(|evaluator| {
                let outcome = evaluator.outcome().unwrap_or(None);
                own_words(evaluator, outcome, evaluator.machine.position.turn)
            }),
        };
        let has_own = own
            .as_ref()
            .is_ok_and(|own| own.as_ref().is_some_and(|own| !own.is_empty()));
        let mut standing = if has_own {
            evaluator.speculate(|evaluator| standing(evaluator, false))
        } else {
            usual
        };
        let is_puzzle = world.players.is_empty() && !world.endings.is_empty();
        if standing.is_empty()
            && is_puzzle
            && evaluator.speculate(Evaluator::is_stuck).unwrap_or(false)
        {
            standing = "no move is left".into();
        }
        let position = &evaluator.machine.position;
        let standing = [standing].into_iter().chain(who_is_out(world, position));
        plain.for_player(standing.collect(), own, world, position, None)
    }

    /// As a script prints it, with nothing of its own caption.
    pub(super) fn plain(evaluator: &mut Evaluator) -> Self {
        let standing = evaluator.speculate(|evaluator| standing(evaluator, true));
        Self::after(standing, evaluator.world, &evaluator.machine.position)
    }

    pub(super) fn after(standing: String, world: &World, position: &Position) -> Self {
        let standing = Some(standing).filter(|standing| !standing.is_empty());
        Self::with_states(
            standing
                .into_iter()
                .chain(who_is_out(world, position))
                .collect(),
            world,
            position,
            None,
            0,
        )
    }

    /// The script's caption is worked out in the view, so it can tell of nothing that is hidden.
    pub fn of_view(evaluator: &mut Evaluator, view: &View, viewer: u8) -> Self {
        let world = evaluator.world;
        let outcome = match view.standing {
            Standing::Over { winners, .. } => Some(winners.map_or(Outcome::Drawn, Outcome::Won)),
            _ => None,
        };
        let own = evaluator.in_position(view.position.snapshot(), |evaluator| {
            own_words(evaluator, outcome, viewer)
        });
        let standing = Self::standing_in(world, view);
        let plain = Self::with_states(standing.clone(), world, &view.position, Some(view), 0);
        plain.for_player(standing, own, world, &view.position, Some(view))
    }

    fn for_player(
        self,
        mut parts: Vec<String>,
        own: Result<Option<String>, Problem>,
        world: &World,
        position: &Position,
        view: Option<&View>,
    ) -> Self {
        let spoken_for = match &own {
            Ok(own) => {
                parts.extend(own.clone());
                world.caption.as_ref().map_or(0, |caption| caption.1)
            }
            Err(fault) => {
                parts.push(format!("the caption fails: {}", fault.message()));
                0
            }
        };
        parts.retain(|part| !part.is_empty());
        Self {
            line: self.line,
            fault: own.err(),
            ..Self::with_states(parts, world, position, view, spoken_for)
        }
    }

    /// Whose turn it is or how the game ended, and who is out.
    pub(super) fn standing_in(world: &World, view: &View) -> Vec<String> {
        let is_puzzle = world.players.is_empty();
        let standing = match view.standing {
            Standing::Chance => Some("chance to move".into()),
            Standing::ToMove(mover) => {
                (!is_puzzle).then(|| format!("{} to move", world.player_name(mover)))
            }
            Standing::Over { winners, payoff } => {
                let result = match winners {
                    Some(_) if is_puzzle => "solved".into(),
                    Some(team) => world.team_does(team, HAS_WON),
                    None if world.payoff.is_none() && payoff < 0 => "lost".into(),
                    None if is_puzzle => "not solved".into(),
                    None => "nobody has won".into(),
                };
                Some(if world.payoff.is_some() {
                    format!("{result} (payoff {payoff})")
                } else {
                    result
                })
            }
        };
        standing
            .into_iter()
            .chain(who_is_out(world, &view.position))
            .collect()
    }

    fn with_states(
        mut all: Vec<String>,
        world: &World,
        position: &Position,
        view: Option<&View>,
        first: usize,
    ) -> Self {
        let mut untabled = all.clone();
        let mut table = Vec::new();
        for (slot, state) in world.declared_states().filter(|state| state.0 >= first) {
            let value = world.state(position, slot);
            let secret = view.map_or(&Secret::Nothing, |view| view.secret(slot));
            let text = match view.filter(|_| *secret != Secret::Nothing) {
                Some(view) => {
                    escape::printable(&wording::clip(&state_text(world, view, slot), 200))
                }
                None => world.printer(position).brief(&value),
            };
            let words = format!("{} = {text}", state.name);
            match by_player(world, position, state.ty, &value, secret) {
                Some(row) => table.push([vec![state.name.clone()], row].concat()),
                None => untabled.push(words.clone()),
            }
            all.push(words);
        }
        if !table.is_empty() {
            let players = (0..world.turns()).map(|turn| world.player_name(turn).into());
            table.insert(0, [String::new()].into_iter().chain(players).collect());
        }
        Self {
            line: all.join("; "),
            words: all.join("; "),
            brief: untabled.join("; "),
            table,
            fault: None,
        }
    }
}

/// The value of the script's `caption`, on one line.
fn own_words(
    evaluator: &mut Evaluator,
    outcome: Option<Outcome>,
    player: u8,
) -> Result<Option<String>, Problem> {
    match evaluator.caption(outcome, player) {
        Ok(text) => Ok(text
            .map(|text| escape::printable(&wording::clip(&text.as_str().replace('\n', " "), 400)))),
        Err(Stop::Failed(problem)) => Err(problem),
        Err(_) => Ok(None),
    }
}

/// Each player's value, if it is a map whose keys are players.
fn by_player(
    world: &World,
    position: &Position,
    ty: Type,
    map: &Value,
    secret: &Secret,
) -> Option<Vec<String>> {
    let printer = world.printer(position);
    if !matches!(ty, Type::Map([Type::Piece, _]))
        || map.as_map().is_empty()
        || *secret == Secret::Whole
    {
        return None;
    }
    let mut row = vec![String::new(); world.players.len()];
    for (key, value) in map.as_map().sorted(Order::on(position.geometry())) {
        let is_hidden = matches!(secret, Secret::Keys(hidden) if hidden.contains(&key));
        row[usize::from(world.player_of(key.as_piece())?)] = if is_hidden {
            "?".into()
        } else {
            printer.brief(value)
        };
    }
    Some(row)
}

fn who_is_out(world: &World, position: &Position) -> Option<String> {
    let out = world.out(position);
    let names: Vec<&str> = (0..world.turns())
        .filter(|&player| out.has(player))
        .map(|player| world.player_name(player))
        .collect();
    (!names.is_empty()).then(|| format!("out: {}", wording::listed(names, usize::MAX)))
}

fn standing(evaluator: &mut Evaluator, with_scores: bool) -> String {
    let world = evaluator.world;
    let mover = world.player_name(evaluator.machine.position.turn);
    let is_puzzle = world.players.is_empty();
    match evaluator.status() {
        Ok(Status::Over(outcome)) => result(evaluator, outcome, with_scores),
        Ok(_) if world.has_constraints() && evaluator.is_solved().unwrap_or(false) => {
            "solved".into()
        }
        Ok(Status::MustPass) => format!("{mover} must pass"),
        Ok(_) if evaluator.is_chance_due().unwrap_or(false) => {
            if is_puzzle {
                "chance to move".into()
            } else {
                format!("chance to move, for {mover}")
            }
        }
        _ if is_puzzle => String::new(),
        _ => format!("{mover} to move"),
    }
}

fn result(evaluator: &mut Evaluator, outcome: Outcome, with_scores: bool) -> String {
    let world = evaluator.world;
    let is_puzzle = world.players.is_empty();
    let each = |numbers: Vec<i64>| {
        let named = |(player, number)| {
            if is_puzzle {
                format!("{number}")
            } else {
                format!("{} {number}", world.player_name(player))
            }
        };
        wording::listed((0..).zip(numbers).map(named), 8)
    };
    let mut words = match outcome {
        Outcome::Won(_) if is_puzzle => "solved".into(),
        Outcome::Lost(_) if is_puzzle => "lost".into(),
        Outcome::Won(team) => world.team_does(team, HAS_WON),
        Outcome::Lost(team) => world.team_does(team, ["has lost", "have lost"]),
        Outcome::Drawn => "drawn".into(),
    };
    let scores = each(if is_puzzle || !with_scores {
        Vec::new()
    } else {
        evaluator.scores().unwrap_or_default()
    });
    let payoffs = each(evaluator.payoffs(outcome).unwrap_or_default());
    for (label, numbers) in [("", scores), ("payoff ", payoffs)]
        .into_iter()
        .filter(|numbers| !numbers.1.is_empty())
    {
        words += &format!(" ({label}{numbers})");
    }
    words
}
