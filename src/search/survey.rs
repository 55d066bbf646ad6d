//! A short look at the positions ahead. It takes whole plies, so what it finds does not depend on
//! the order of moves.

use foldhash::HashMap;

use crate::engine::tree::{Children, GameTree, Searched};

#[derive(PartialEq)]
pub(super) enum Ahead {
    Small,
    Repeats,
    Large,
}

/// Looks at as many plies as have `most` positions or fewer between them.
pub(super) fn survey(game: &mut dyn GameTree, root: &[u64], most: usize) -> Searched<Ahead> {
    let mut numbers = HashMap::<Vec<u64>, usize>::default();
    let mut successors = Vec::new();
    let mut children = Children::default();
    let mut ply = vec![root.to_vec()];
    numbers.insert(root.to_vec(), 0);
    while !ply.is_empty() && numbers.len() <= most {
        for state in std::mem::take(&mut ply) {
            game.expand(&state, false, &mut children)?;
            let mut number = |state: &[u64]| match (numbers.get(state).copied(), numbers.len()) {
                (None, next) if next <= most => {
                    numbers.insert(state.to_vec(), next);
                    ply.push(state.to_vec());
                    Some(next)
                }
                (known, _) => known,
            };
            successors.push(
                children
                    .list
                    .iter()
                    .filter_map(|&child| number(children.state(child)))
                    .collect(),
            );
        }
    }
    Ok(match () {
        () if has_cycle(&successors) => Ahead::Repeats,
        () if ply.is_empty() => Ahead::Small,
        () => Ahead::Large,
    })
}

/// Takes away positions that nothing leads to, and sees whether any are left. Those with no entry
/// lead nowhere.
fn has_cycle(successors: &[Vec<usize>]) -> bool {
    let after = |from: usize| {
        successors[from]
            .iter()
            .copied()
            .filter(|&to| to < successors.len())
    };
    let mut ways_in = vec![0; successors.len()];
    for to in (0..successors.len()).flat_map(after) {
        ways_in[to] += 1;
    }
    let mut free: Vec<usize> = (0..successors.len())
        .filter(|&position| ways_in[position] == 0)
        .collect();
    while let Some(from) = free.pop() {
        for to in after(from) {
            ways_in[to] -= 1;
            if ways_in[to] == 0 {
                free.push(to);
            }
        }
    }
    ways_in.iter().any(|&ways| ways > 0)
}
