//! Where Go's handicap stones are put.

use crate::model::grid::Cell;

/// The fixed points for so many stones, if a square board of that side has them.
pub(crate) fn handicap_points(side: u32, stones: usize) -> Option<Vec<Cell>> {
    let most = if side % 2 == 1 && side > 7 { 9 } else { 4 };
    if side < 7 || !(2..=most).contains(&stones) {
        return None;
    }
    let near = if side < 12 { 3 } else { 4 };
    let [middle, far] = [side.div_ceil(2), side + 1 - near];
    let outer = [
        (near, near),
        (far, far),
        (near, far),
        (far, near),
        (near, middle),
        (far, middle),
        (middle, near),
        (middle, far),
    ];
    let has_centre = stones > 4 && stones % 2 == 1;
    let points = outer
        .into_iter()
        .take(stones - usize::from(has_centre))
        .chain(has_centre.then_some((middle, middle)));
    Some(points.map(|(col, row)| Cell { col, row }).collect())
}
