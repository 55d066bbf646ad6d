//! Shapes on a board, and what can be reached from a cell.

use super::{Cell, CellSet, Dir, Geometry, Index};

pub(crate) fn row(geometry: Geometry, row: i64) -> CellSet {
    let row = u32::try_from(row).unwrap_or(0);
    rectangle(
        geometry,
        Cell { col: 1, row },
        Cell {
            col: geometry.width,
            row,
        },
    )
}

pub(crate) fn column(geometry: Geometry, col: i64) -> CellSet {
    let col = u32::try_from(col).unwrap_or(0);
    rectangle(
        geometry,
        Cell { col, row: 1 },
        Cell {
            col,
            row: geometry.height,
        },
    )
}

/// The part of the board between two corners. Empty if either is `outside`, which is nowhere.
pub(crate) fn rectangle(geometry: Geometry, a: Cell, b: Cell) -> CellSet {
    let left = a.col.min(b.col);
    let right = a.col.max(b.col).min(geometry.width);
    let low = a.row.min(b.row);
    let high = a.row.max(b.row).min(geometry.height);
    if left == 0 || low == 0 || left > right || low > high {
        return CellSet::new(geometry);
    }
    let one = geometry.line_of(low);
    let other = geometry.line_of(high);
    CellSet::rectangle(
        geometry,
        left - 1..right,
        one.min(other)..one.max(other) + 1,
    )
}

pub(crate) fn ray(
    geometry: Geometry,
    start: Index,
    dirs: impl Iterator<Item = Dir>,
    through: impl Fn(Index) -> bool,
) -> CellSet {
    CellSet::of(
        geometry,
        dirs.flat_map(|dir| {
            geometry
                .walk(start, dir)
                .take_while(|&index| through(index))
        }),
    )
}

/// `go_on` is told how many cells each line had, and can stop it.
pub(crate) fn sight<E>(
    from: &CellSet,
    dirs: impl Iterator<Item = Dir> + Clone,
    through: impl Fn(Index) -> bool,
    mut go_on: impl FnMut(usize) -> Result<(), E>,
) -> Result<CellSet, E> {
    let geometry = from.geometry();
    let mut seen = CellSet::new(from.geometry());
    for (start, dir) in from
        .iter()
        .flat_map(|start| dirs.clone().map(move |dir| (start, dir)))
    {
        // A line can end at another start, whose own line goes on from there.
        let end = geometry
            .walk(start, dir)
            .inspect(|&index| seen.insert(index))
            .take_while(|&index| through(index) && !from.contains(index));
        go_on(end.count())?;
    }
    Ok(seen)
}

pub(crate) fn slide(
    geometry: Geometry,
    start: Index,
    dir: Dir,
    through: impl Fn(Index) -> bool,
) -> Index {
    geometry
        .walk(start, dir)
        .take_while(|&index| through(index))
        .last()
        .unwrap_or(start)
}

/// `enters` is asked of each step, and `go_on` before each cell is spread from, which can stop it.
pub(crate) fn flood<E>(
    mut reached: CellSet,
    dirs: impl Iterator<Item = Dir> + Clone,
    enters: impl Fn(Index, Dir, Index) -> bool,
    mut go_on: impl FnMut() -> Result<(), E>,
) -> Result<CellSet, E> {
    let geometry = reached.geometry();
    let mut pending = smallvec::SmallVec::<[Index; 32]>::new();
    reached.for_each(|index| pending.push(index));
    while let Some(index) = pending.pop() {
        go_on()?;
        for (dir, next) in geometry.steps(index, dirs.clone()) {
            if !reached.contains(next) && enters(index, dir, next) {
                reached.insert(next);
                pending.push(next);
            }
        }
    }
    Ok(reached)
}

/// Whether `length` different cells of the set stand in a line along one of the directions.
pub(crate) fn has_line(cells: &CellSet, length: i64, dirs: impl Iterator<Item = Dir>) -> bool {
    let geometry = cells.geometry();
    if length <= 1 {
        return length <= 0 || !cells.is_empty();
    }
    let may_have = |dir: Dir| {
        let distance = i64::from(dir.right) - i64::from(dir.up) * i64::from(geometry.width);
        !geometry.has_even_steps()
            || cells.may_have_run(length as usize, distance.unsigned_abs() as usize)
    };
    cells.count() as i64 >= length
        && dirs
            .filter(|&dir| may_have(dir) && geometry.longest_line(dir) >= length as u64)
            .any(|dir| {
                // Double the runs each round: `ends` holds the last cell of every run of `known`
                // cells.
                let mut ends = cells.clone();
                let mut known = 1;
                while known < length && !ends.is_empty() {
                    let more = known.min(length - known);
                    let [right, up] = [(dir.right, geometry.width), (dir.up, geometry.height)]
                        .map(|(part, lap)| i64::from(part) * more % i64::from(lap));
                    ends.intersect(&ends.spread(Dir::new(right, up)));
                    known += more;
                }
                !ends.is_empty()
            })
}
