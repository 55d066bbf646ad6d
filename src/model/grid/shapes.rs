//! Sets by their shape: connected parts, and the places where a figure fits.

use std::collections::BTreeSet;

use super::{CellSet, Dir, Index};

/// The connected parts of a set, in the order of their first cells. `joins` says whether a step
/// between two of its cells counts, and must say the same of the step back.
pub(crate) fn regions(
    cells: &CellSet,
    dirs: &[Dir],
    joins: impl Fn(Index, Dir, Index) -> bool,
) -> impl Iterator<Item = CellSet> {
    let geometry = cells.geometry();
    let dirs = both_ways(dirs);
    let mut left = cells.clone();
    cells.iter().filter_map(move |first| {
        left.contains(first).then(|| left.remove(first))?;
        let mut members = vec![first];
        let mut done = 0;
        while let Some(&from) = members.get(done) {
            done += 1;
            for (dir, to) in geometry.steps(from, dirs.iter().copied()) {
                if left.contains(to) && joins(from, dir, to) {
                    left.remove(to);
                    members.push(to);
                }
            }
        }
        Some(CellSet::of(geometry, members))
    })
}

/// Each direction and its opposite, once.
pub(crate) fn both_ways(dirs: &[Dir]) -> Vec<Dir> {
    let both: BTreeSet<(i32, i32)> = dirs
        .iter()
        .flat_map(|dir| [(dir.right, dir.up), (-dir.right, -dir.up)])
        .collect();
    both.into_iter()
        .map(|(right, up)| Dir { right, up })
        .collect()
}

/// The cells of a figure that is drawn in a text, as offsets from its top left.
pub(crate) fn figure(text: &str) -> Vec<Dir> {
    let mut cells = Vec::new();
    for (down, line) in (0..).zip(text.split(['/', '\n'])) {
        let filled = (0..)
            .zip(line.chars())
            .filter(|&(_, c)| c != '.' && !c.is_whitespace());
        cells.extend(filled.map(|(right, _)| Dir { right, up: -down }));
    }
    cells
}

/// Every way to lay a figure inside a set, turned and mirrored, as ascending indices. `go_on` is
/// asked before each try.
pub(crate) fn placements<E>(
    figure: &[Dir],
    within: &CellSet,
    mut go_on: impl FnMut() -> Result<(), E>,
) -> Result<BTreeSet<Vec<Index>>, E> {
    let geometry = within.geometry();
    let from_first = |cell: &Dir| geometry.lattice().images(cell.plus(figure[0].opposite())?);
    let images: Vec<Vec<Dir>> = figure.iter().filter_map(from_first).collect();
    let mut found = BTreeSet::new();
    for turn in 0..images[0].len() {
        for anchor in within.iter() {
            go_on()?;
            let place = |image: &Vec<Dir>| {
                geometry
                    .step(anchor, image[turn])
                    .filter(|&index| within.contains(index))
            };
            let Some(mut cells) = images.iter().map(place).collect::<Option<Vec<Index>>>() else {
                continue;
            };
            cells.sort_unstable();
            // Round a small wrapped board it may meet itself.
            cells.dedup();
            if cells.len() == figure.len() {
                found.insert(cells);
            }
        }
    }
    Ok(found)
}
