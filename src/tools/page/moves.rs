//! Moves as the page makes them: a pick for each slot that has a choice.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::host::Page;
use crate::Error;
use crate::engine::eval::{Eval, Evaluator};
use crate::engine::world::{Routine, World};
use crate::lang::ir::{Rule, Tier};
use crate::model::grid::{Cell, Dir, Geometry};
use crate::model::notation::Printer;
use crate::model::position::{Change, Field};
use crate::model::value::{Move, Part, Type, Value};
use crate::tools::repl::Repl;

/// How many values of a domain are looked through for one that was picked.
const MOST_VALUES: usize = 4096;

/// How many moves are made, to see what they change.
pub(super) const MOST_TRIED: usize = 4096;

/// How a value is picked: on the board, by an arrow or a swipe, or by a button.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Picker {
    Cell,
    Cells,
    Dir,
    Other,
}

impl Picker {
    fn of(ty: Type) -> Self {
        match ty {
            Type::Cell => Self::Cell,
            Type::Cells => Self::Cells,
            Type::Dir => Self::Dir,
            _ => Self::Other,
        }
    }
}

/// Its command, and for each pick the kind, the value and the words for a button. A direction has
/// its vector, and the cells one and two steps from the last that was picked. A set has its cells.
pub(super) fn described(world: &World, geometry: Geometry, one: &Move) -> Json {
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
            let mut step = None;
            let mut cells: Vec<Cell> = Vec::new();
            match value {
                Value::Cell(cell) => last_cell = Some(*cell),
                Value::Cells(set) => cells = set.cells().collect(),
                Value::Dir(dir) => {
                    step = Some([dir.right, dir.up]);
                    let ahead = |from: Cell| {
                        [1, 2].into_iter().filter_map(move |steps| {
                            Some(geometry.step_cell(from, dir.times(steps)?))
                        })
                    };
                    cells = last_cell.into_iter().flat_map(ahead).collect();
                }
                _ => {}
            }
            let cells: Vec<String> = cells.iter().map(Cell::to_string).collect();
            let is_off_board = ty == Type::Cell
                && Cell::parse(&words[n]).is_none_or(|cell| !geometry.contains(cell));
            let kind = if is_off_board {
                Picker::Other
            } else {
                Picker::of(ty)
            };
            let label = (kind != Picker::Cell).then(|| words[..=n].join(" "));
            picks.push(json!({ "kind": kind, "value": words[n], "label": label, "step": step, "cells": cells }));
        }
    }
    json!({ "command": words.join(" "), "picks": picks })
}

/// For each move that has a direction, the cells where it puts a piece. They are picked to mean it.
pub(super) fn landings(evaluator: &mut Evaluator, moves: &[Move]) -> Vec<Vec<String>> {
    let geometry = evaluator.machine.position.geometry();
    let cells = |one: &Move| {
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
    };
    moves.iter().take(MOST_TRIED).map(cells).collect()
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
pub(super) fn first_slots(world: &World) -> Vec<Picker> {
    let rules = world.rules.iter().filter(|rule| rule.tier != Tier::Chance);
    rules
        .filter_map(|rule| rule.phrase.slots().find(|slot| !slot.1))
        .map(|slot| Picker::of(slot.0))
        .collect()
}

/// A move that starts with the picks.
struct Guess {
    one: Move,
    /// How many of the picks are in their domains, and whether they fill every slot.
    fit: (usize, bool),
}

/// Tries the move that comes nearest to the picks, so that its refusal is reported. The last pick
/// is of that kind.
pub(super) fn explain(repl: &mut Repl<Page>, picks: &[String], kind: Picker) -> Result<(), Error> {
    let sight = repl.sight()?;
    let guesses = super::view::look(repl, sight.as_ref(), |evaluator| {
        let rules = evaluator
            .world
            .rules
            .iter()
            .filter(|rule| rule.tier != Tier::Chance);
        rules
            .filter_map(|rule| {
                evaluator
                    .speculate(|evaluator| guess(evaluator, rule, picks, kind))
                    .ok()?
            })
            .collect::<Vec<_>>()
    });
    let Some(Guess { one, fit }) = guesses.into_iter().rev().max_by_key(|guess| guess.fit) else {
        return Ok(());
    };
    let command = one.command(&repl.interpreter().world().legend);
    let steps = repl.interpreter().steps_made();
    // With more moves than the page was told of, the guess may be legal. It is made only if it was
    // no guess.
    if !fit.1
        && repl
            .interpreter()
            .eval(&format!("legal({command})"))
            .is_ok_and(|legal| legal.as_bool() == Some(true))
    {
        return Ok(());
    }
    repl.accept_typed(&command)?;
    if repl.interpreter().steps_made() == steps {
        repl.drop_last();
    }
    Ok(())
}

fn guess(
    evaluator: &mut Evaluator,
    rule: &Arc<Routine<Rule>>,
    picks: &[String],
    kind: Picker,
) -> Eval<Option<Guess>> {
    let mut values = Vec::new();
    let mut picked = 0;
    let mut allowed = 0;
    let mut is_whole = true;
    let printer = Printer::new(&evaluator.world.legend, Geometry::default());
    for (ty, is_single) in rule.phrase.slots() {
        let domain = evaluator.domain(rule, &values, MOST_VALUES)?;
        let value = match picks.get(picked).filter(|_| !is_single) {
            Some(_) if picked + 1 == picks.len() && Picker::of(ty) != kind => None,
            Some(pick) => {
                let spelt = |value: &&Value| {
                    let mut out = String::new();
                    printer.literal(value, &mut out, 1 << 20);
                    out == *pick
                };
                let value = match Picker::of(ty) {
                    Picker::Cell => Cell::parse(pick).map(Value::Cell),
                    Picker::Dir => Dir::named(pick).map(Value::Dir),
                    Picker::Cells | Picker::Other => None,
                };
                let value = value.or_else(|| domain.iter().find(spelt).cloned());
                let so_far: Vec<Value> = values.iter().chain(&value).cloned().collect();
                (picked, allowed) = (
                    picked + 1,
                    allowed + usize::from(evaluator.allowed(rule, &so_far)? > values.len()),
                );
                value
            }
            None => {
                is_whole &= is_single;
                let earlier = || {
                    values
                        .iter()
                        .rfind(|value| matches!(value, Value::Cell(_)))
                        .cloned()
                };
                domain.first().cloned().or_else(|| match ty {
                    Type::Cell => earlier(),
                    Type::Dir => Some(Value::Dir(Dir::T)),
                    Type::Int => Some(Value::Int(0)),
                    Type::Bool => Some(Value::Bool(false)),
                    Type::Piece => evaluator.world.legend.each_piece().next().map(Value::Piece),
                    _ => None,
                })
            }
        };
        let Some(value) = value else { return Ok(None) };
        values.push(value);
    }
    Ok((picked == picks.len()).then(|| Guess {
        one: Move::of(&rule.phrase, &values),
        fit: (allowed, is_whole),
    }))
}
