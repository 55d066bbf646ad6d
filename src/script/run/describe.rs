//! A position and its changes, in words.

use super::Run;
use crate::base::wording;
use crate::engine::eval::{Eval, Evaluator};
use crate::engine::world::Out;
use crate::engine::world::World;
use crate::model::grid::{CellSet, Piece};
use crate::model::notation::{Face, drawing};
use crate::model::position::{Change, Checkpoint, Field, Position};
use crate::model::value::Move;

/// How many candidates are tried for the sake of a hint. It is a courtesy, and must be quick on any
/// board.
const MOST_CANDIDATES: usize = 20_000;

/// Each number that changes may do so in a way of its own, so only this many ways are told.
const MOST_LINES: usize = 16;

impl Run<'_, '_> {
    pub(super) fn show(&mut self) -> Eval<()> {
        self.eval().status()?;
        self.machine
            .budget
            .reserve(self.machine.position.geometry().size() * 8)?;
        let shown = board_and_caption(&mut self.eval());
        Ok(self.shell.print(&shown)?)
    }
}

/// What `show` prints.
pub(crate) fn board_and_caption(evaluator: &mut Evaluator) -> String {
    let caption = caption(evaluator);
    let board = drawing::plain(&evaluator.world.legend, &evaluator.machine.position);
    if caption.is_empty() {
        board
    } else {
        format!("{board}{caption}\n")
    }
}

/// Whose turn it is or how the game ended, and the states.
pub(crate) fn caption(evaluator: &mut Evaluator) -> String {
    super::Caption::plain(evaluator).line
}

/// How some cells differ between two positions, in the form of [`changes`].
pub(super) fn differences(
    world: &World,
    before: &Position,
    now: &Position,
    cells: &CellSet,
) -> Vec<String> {
    let mut groups = std::collections::BTreeMap::<String, Vec<_>>::new();
    for index in cells.iter() {
        let [was, is] = [before, now]
            .map(|position| Face::at(&world.legend, position, index).describe(&world.legend));
        groups
            .entry(format!("{was} -> {is}"))
            .or_default()
            .push(now.geometry().cell(index));
    }
    groups
        .into_iter()
        .take(MOST_LINES)
        .map(|(change, cells)| format!("{}: {change}", wording::listed(cells, 20)))
        .collect()
}

/// What has changed since a checkpoint, the turn aside: `d4, e5: W -> B`.
pub(super) fn changes(world: &World, position: &Position, since: Checkpoint) -> Vec<String> {
    let legend = &world.legend;
    let geometry = position.geometry();
    let Some(differences) = position.differences(since) else {
        return vec![format!(
            "a new board, {}x{}",
            geometry.width, geometry.height
        )];
    };
    let name = |piece| {
        if piece == Piece::NONE {
            "empty"
        } else {
            legend.piece_name(piece)
        }
    };
    let mut groups = Vec::<(String, Vec<_>)>::new();
    let mut states = Vec::new();
    let mut left_out = 0_u64;
    let mut piled = std::collections::BTreeSet::new();
    for Change { field, index, was } in differences {
        let change = match field {
            Field::Pieces => format!(
                "{} -> {}",
                name(Piece(was as u8)),
                name(position.piece(index))
            ),
            Field::Mark(mark) => format!(
                "{} {}",
                legend.mark_name(mark),
                if was == 0 { "added" } else { "removed" }
            ),
            // Each lies on two cells, and is told of once.
            Field::Fence(_, side)
                if side > side.opposite() && geometry.step(index, side.dir()).is_some() =>
            {
                continue;
            }
            Field::Fence(fence, side) => {
                format!(
                    "{} {} toward {}",
                    legend.fence_name(fence),
                    if was == 0 { "added" } else { "removed" },
                    side.dir()
                )
            }
            Field::Buried(_) if !piled.insert(index) => continue,
            Field::Buried(_) => {
                let pile: Vec<&str> = position.pile(index).into_iter().rev().map(name).collect();
                format!("the pile is now [{}]", pile.join(", "))
            }
            Field::Layer(slot) => {
                format!(
                    "{} {was} -> {}",
                    legend.layers[usize::from(slot)],
                    position.get(field, index)
                )
            }
            Field::State(slot) => {
                states.push((usize::from(slot), world.state_word(slot.into(), was)));
                continue;
            }
        };
        match groups.iter().position(|group| group.0 == change) {
            Some(group) => groups[group].1.push(geometry.cell(index)),
            None if matches!(field, Field::Layer(_)) && groups.len() >= MOST_LINES => left_out += 1,
            None => groups.push((change, vec![geometry.cell(index)])),
        }
    }
    states.extend(
        position
            .replaced_values(since)
            .into_iter()
            .map(|(slot, was)| (usize::from(slot), was)),
    );
    states.sort_by_key(|state| state.0);
    let states = states.into_iter().filter_map(|(slot, was)| {
        let now = world.state(position, slot);
        if world.order.is_some_and(|order| order.out == slot) {
            let left = Out(was.as_int() ^ now.as_int());
            let names = (0..world.turns())
                .filter(|&player| left.has(player))
                .map(|player| world.player_name(player));
            let verb = if now.as_int() == 0 { "back in" } else { "out" };
            return Some(format!("{}: {verb}", wording::listed(names, 8)));
        }
        let printer = world.printer(position);
        (was != now).then(|| {
            format!(
                "{}: {} -> {}",
                world.states[slot].name,
                printer.brief(&was),
                printer.brief(&now)
            )
        })
    });
    groups
        .into_iter()
        .map(|(change, cells)| format!("{}: {change}", wording::listed(cells, 20)))
        .chain((left_out > 0).then(|| format!("and {}", wording::counted(left_out, "more number"))))
        .chain(states)
        .collect()
}

/// The legal moves other than a pass, as far as they can be found quickly, and whether that is all
/// of them.
pub(crate) fn some_moves(evaluator: &mut Evaluator) -> (Vec<Move>, bool) {
    let (moves, is_all) = try_some_moves(evaluator);
    (moves, is_all.unwrap_or(false))
}

/// The same, with any error that the rules raise.
pub(crate) fn try_some_moves(evaluator: &mut Evaluator) -> (Vec<Move>, Eval<bool>) {
    // A rule may well cost the whole board.
    evaluator.some_moves(
        MOST_CANDIDATES.div_ceil(1 + evaluator.machine.position.geometry().words() / 16),
    )
}
