//! Moves as the page makes them: a pick for each slot that has a choice.

use super::protocol::{self, Pick, Picker};
use crate::engine::eval::{Eval, Evaluator, Stop};
use crate::engine::world::World;
use crate::lang::ir::{Effects, Tier};
use crate::model::grid::{Cell, Geometry, Piece};
use crate::model::position::{Change, Field};
use crate::model::value::{Move, Noting, Part, Type, Value};
use crate::tools::picture::scene;

/// How many moves are made, to see what they change.
pub(super) const MOST_TRIED: usize = 4096;

impl Picker {
    pub(super) fn of(ty: Type) -> Self {
        match ty {
            Type::Cell => Self::Cell,
            Type::Cells => Self::Cells,
            Type::Dir => Self::Dir,
            _ => Self::Other,
        }
    }
}

/// Some legal moves, with all the ways to pick them; and the first error in a `picked`.
pub(super) fn offered(
    evaluator: &mut Evaluator,
    moves: &[Move],
) -> (Vec<protocol::Move>, Option<Stop>) {
    let mut fault = None;
    let geometry = evaluator.machine.position.geometry();
    let mut offered: Vec<_> = moves
        .iter()
        .map(|one| described(evaluator.world, geometry, one))
        .collect();
    for (offer, one) in offered.iter_mut().zip(moves).take(MOST_TRIED) {
        match picked(evaluator, one) {
            Ok(cells) => offer.picked = cells.iter().map(Cell::to_string).collect(),
            Err(stop) => fault = fault.or(Some(stop)),
        }
        offer.landings = landings(evaluator, one);
    }
    (offered, fault)
}

/// By its slots alone.
pub(super) fn described(world: &World, geometry: Geometry, one: &Move) -> protocol::Move {
    let words = one.words(&world.legend);
    let mut picks = Vec::new();
    if let Move::Rule(phrase, values, _) = one {
        let mut values = values.iter();
        let mut last_cell = None;
        for (n, part) in phrase.parts.iter().enumerate() {
            let Part::Slot { ty, single } = *part else {
                continue;
            };
            let Some(value) = values.next().filter(|_| !single) else {
                continue;
            };
            let mut cells: Vec<Cell> = Vec::new();
            let mut picture = None;
            match *value {
                Value::Cell(cell) => last_cell = Some(cell),
                Value::Cells(ref set) => cells = set.cells().collect(),
                Value::Dir(dir) => {
                    let ahead = |from: Cell| {
                        [1, 2].into_iter().filter_map(move |steps| {
                            Some(geometry.step_cell(from, dir.times(steps)?))
                        })
                    };
                    cells = last_cell.into_iter().flat_map(ahead).collect();
                }
                Value::Piece(piece) if piece != Piece::NONE => {
                    picture = Some(scene::piece(world, piece))
                }
                _ => {}
            }
            let is_off_board = ty == Type::Cell
                && Cell::parse(&words[n]).is_none_or(|cell| !geometry.contains(cell));
            picks.push(Pick {
                kind: if is_off_board {
                    Picker::Other
                } else {
                    Picker::of(ty)
                },
                value: words[n].clone(),
                words: words[..=n].join(" "),
                cells: cells.iter().map(Cell::to_string).collect(),
                picture,
            });
        }
    }
    protocol::Move {
        command: words.join(" "),
        picks,
        picked: Vec::new(),
        landings: Vec::new(),
    }
}

/// The cells that its rule says pick it, as far as that gets before any refusal.
pub(super) fn picked(evaluator: &mut Evaluator, one: &Move) -> Eval<Vec<Cell>> {
    match one {
        Move::Rule(phrase, values, _) if evaluator.world.needs.meets(Effects::PICKED) => {
            let rule = &evaluator.world.rules[phrase.rule];
            Ok(evaluator
                .noting(Noting::Picks, |evaluator| evaluator.noted(rule, values))?
                .picked()
                .to_vec())
        }
        _ => Ok(Vec::new()),
    }
}

/// If a move has a direction, the cells where it puts a piece.
fn landings(evaluator: &mut Evaluator, one: &Move) -> Vec<String> {
    let geometry = evaluator.machine.position.geometry();
    let has_dir = matches!(one, Move::Rule(_, values, _) if values.iter().any(|value| matches!(value, Value::Dir(_))));
    let changes = if has_dir {
        changes(evaluator, one)
    } else {
        Vec::new()
    };
    let landed = changes
        .into_iter()
        .filter(|change| change.field == Field::Pieces && change.was == 0);
    landed
        .take(16)
        .map(|change| geometry.cell(change.index).to_string())
        .collect()
}

/// Those that a legal move would make.
pub(super) fn changes(evaluator: &mut Evaluator, one: &Move) -> Vec<Change> {
    let Move::Rule(phrase, values, _) = one else {
        return Vec::new();
    };
    evaluator.speculate(|evaluator| {
        let before = evaluator.machine.position.checkpoint();
        // It has been made without an error already.
        _ = evaluator.try_rule(&evaluator.world.rules[phrase.rule], values);
        evaluator
            .machine
            .position
            .differences(before)
            .unwrap_or_default()
    })
}

/// How a move of each of the players' rules starts.
pub(super) fn first_picks(world: &World) -> Vec<Picker> {
    let rules = world.rules.iter().filter(|rule| rule.tier != Tier::Chance);
    let slots = rules.filter_map(|rule| rule.phrase.slots().find(|slot| !slot.1));
    slots
        .map(|slot| Picker::of(slot.0))
        .chain(world.needs.meets(Effects::PICKED).then_some(Picker::Cell))
        .collect()
}
