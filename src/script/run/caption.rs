//! What is said under a board.

use crate::base::wording;
use crate::engine::eval::Evaluator;
use crate::engine::world::World;
use crate::model::position::{Outcome, Position, Status};
use crate::model::value::{Order, Type, Value};

#[derive(Clone, Default)]
pub(crate) struct Caption {
    /// Whose turn it is or how the game ended, and the states.
    pub line: String,
    /// The same without the states that are in the table.
    pub brief: String,
    /// A row of the players, and one for each state that has a value for each. Or else nothing.
    pub table: Vec<Vec<String>>,
}

impl Caption {
    /// An error in the rules is left for a command to meet.
    pub fn of(evaluator: &mut Evaluator) -> Self {
        let standing = evaluator.speculate(standing);
        Self::after(standing, evaluator.world, &evaluator.machine.position)
    }

    pub(super) fn after(standing: String, world: &World, position: &Position) -> Self {
        let mut all: Vec<String> = Some(standing)
            .filter(|standing| !standing.is_empty())
            .into_iter()
            .collect();
        let mut untabled = all.clone();
        let mut table = Vec::new();
        for (slot, state) in world.states.iter().enumerate() {
            let value = world.state(position, slot);
            let words = format!("{} = {}", state.name, world.printer(position).brief(&value));
            match by_player(world, position, state.ty, &value) {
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
            brief: untabled.join("; "),
            table,
        }
    }
}

/// Each player's value, if it is a map whose keys are players.
fn by_player(world: &World, position: &Position, ty: Type, map: &Value) -> Option<Vec<String>> {
    let printer = world.printer(position);
    if !matches!(ty, Type::Map([Type::Piece, _])) || map.as_map().is_empty() {
        return None;
    }
    let mut row = vec![String::new(); world.players.len()];
    for (key, value) in map.as_map().sorted(Order::on(position.geometry())) {
        row[usize::from(world.player_of(key.as_piece())?)] = printer.brief(value);
    }
    Some(row)
}

fn standing(evaluator: &mut Evaluator) -> String {
    let world = evaluator.world;
    let mover = world.player_name(evaluator.machine.position.turn);
    let is_puzzle = world.players.is_empty();
    match evaluator.status() {
        Ok(Status::Over(outcome)) => result(evaluator, outcome),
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

fn result(evaluator: &mut Evaluator, outcome: Outcome) -> String {
    let world = evaluator.world;
    let is_puzzle = world.players.is_empty();
    let scores = if is_puzzle {
        Vec::new()
    } else {
        evaluator.scores().unwrap_or_default()
    };
    let scores = (0..)
        .zip(scores)
        .map(|(player, score)| format!("{} {score}", world.player_name(player)));
    let scores = wording::listed(scores, 8);
    let scores = if scores.is_empty() {
        scores
    } else {
        format!(" ({scores})")
    };
    match outcome {
        Outcome::Won(_) if is_puzzle => "solved".into(),
        Outcome::Lost(_) if is_puzzle => "lost".into(),
        Outcome::Won(player) => format!("{} has won{scores}", world.player_name(player)),
        Outcome::Lost(player) => format!("{} has lost{scores}", world.player_name(player)),
        Outcome::Drawn => format!("drawn{scores}"),
    }
}
