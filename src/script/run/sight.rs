//! What a player sees and knows, in words.

use std::collections::BTreeMap;

use super::Caption;
use crate::base::wording;
use crate::engine::view::{Observation, Secret, Standing, View};
use crate::engine::world::World;
use crate::model::grid::Index;
use crate::model::notation::{Content, Face, drawing};
use crate::model::value::{Move, Order};

/// The value of `view`: the board, whatever its drawing leaves out, and the caption.
pub(crate) fn view_text(world: &World, view: &View) -> String {
    let legend = &world.legend;
    let position = &view.position;
    let mut undrawn = BTreeMap::<String, Vec<_>>::new();
    for index in position.geometry().indices() {
        let whole = Face::whole(position, index);
        let drawn = Face::at(legend, position, index);
        if whole != drawn
            || legend.content(legend.symbol(whole.content)) != Some(whole.content)
                && whole.content != Content::EMPTY
        {
            undrawn
                .entry(whole.describe(legend))
                .or_default()
                .push(position.geometry().cell(index));
        }
    }
    let mut lines: Vec<String> = drawing::plain(legend, position)
        .lines()
        .map(String::from)
        .collect();
    lines.extend(
        undrawn
            .into_iter()
            .map(|(words, cells)| format!("{}: {words}", wording::listed(cells, usize::MAX))),
    );
    lines.extend(Some(states_and_standing(world, view)).filter(|caption| !caption.is_empty()));
    lines.join("\n")
}

/// The caption, with nothing cut short.
fn states_and_standing(world: &World, view: &View) -> String {
    let states = world
        .declared_states()
        .map(|(slot, state)| format!("{} = {}", state.name, state_text(world, view, slot)));
    let standing = Caption::standing_in(world, view);
    standing
        .into_iter()
        .chain(states)
        .collect::<Vec<_>>()
        .join("; ")
}

/// With `?` for what is hidden.
pub(super) fn state_text(world: &World, view: &View, slot: usize) -> String {
    let value = world.state(&view.position, slot);
    let literal = |value| {
        let mut text = String::new();
        world
            .printer(&view.position)
            .literal(value, &mut text, usize::MAX);
        text
    };
    match view.secret(slot) {
        Secret::Nothing => literal(&value),
        Secret::Whole => "?".into(),
        Secret::Keys(hidden) => {
            let entries: Vec<_> = value
                .as_map()
                .sorted(Order::on(view.position.geometry()))
                .collect();
            let entry = |n: usize| {
                let (key, value) = &entries[n];
                format!(
                    "{}: {}",
                    literal(key),
                    if hidden.contains(key) {
                        "?".into()
                    } else {
                        literal(value)
                    }
                )
            };
            format!(
                "[{}]",
                (0..entries.len()).map(entry).collect::<Vec<_>>().join(", ")
            )
        }
    }
}

/// The value of `knowledge`: the first view, and for each later observation its move and what then
/// differed.
pub(super) fn knowledge_text(world: &World, seen: &[Observation]) -> String {
    let legal = |seen: &Observation| {
        let commands: Vec<String> = in_order(world, seen.legal.clone())
            .iter()
            .map(|one| one.command(&world.legend))
            .collect();
        if commands.is_empty() {
            String::new()
        } else {
            format!("; could {}", commands.join(", "))
        }
    };
    let mut text = view_text(world, &seen[0].view) + &legal(&seen[0]);
    for [before, now] in seen.array_windows() {
        let position = &now.view.position;
        let mut cells: Vec<Index> = Vec::new();
        position.each_difference(&before.view.position, |_, index| cells.push(index));
        cells.sort_unstable();
        cells.dedup();
        text += &format!("\n{}: ", what_happened(world, before, now));
        for index in cells {
            text += &format!(
                "{} {}; ",
                position.geometry().cell(index),
                Face::whole(position, index).describe(&world.legend)
            );
        }
        text += &(states_and_standing(world, &now.view) + &legal(now));
    }
    text
}

/// The move that led from one observation to the next, as far as it was seen.
pub(crate) fn what_happened(world: &World, before: &Observation, now: &Observation) -> String {
    match (&now.shown, before.view.standing) {
        (Some(one), _) => one.command(&world.legend),
        (None, Standing::ToMove(mover)) => format!("{} moves in secret", world.player_name(mover)),
        (None, _) => "chance moves in secret".into(),
    }
}

/// An order that people can follow, and that depends on nothing but the moves.
pub(crate) fn in_order(world: &World, mut moves: Vec<Move>) -> Vec<Move> {
    let words = |one: &Move| {
        one.words(&world.legend)
            .into_iter()
            .map(|word| (word.len(), word))
            .collect::<Vec<_>>()
    };
    moves.sort_by_cached_key(|one| (one.pick().map(|pick| pick.0), words(one)));
    moves
}
