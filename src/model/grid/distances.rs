//! Shortest ways from some cells to all the others.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{CellSet, Dir, Geometry, Index, Layer};

/// The steps that a way may take.
#[derive(Clone, Copy)]
pub(crate) struct Steps<'s> {
    pub dirs: &'s [Dir],
    /// Whether a step from a cell is barred.
    pub is_barred: Option<&'s dyn Fn(Index, Dir) -> bool>,
}

/// What is known of each cell, as a search goes.
struct Frontier<'s> {
    geometry: Geometry,
    steps: Steps<'s>,
    /// A bit for each cell that may be entered, and has not been.
    open: Vec<u64>,
    distances: Vec<i64>,
}

impl<'s> Frontier<'s> {
    fn new(from: &CellSet, steps: Steps<'s>, through: &CellSet) -> Self {
        let geometry = from.geometry();
        let mut open = through.clone();
        open.subtract(from);
        let mut distances = vec![-1; geometry.size()];
        for index in from.iter() {
            distances[index as usize] = 0;
        }
        Self {
            geometry,
            steps,
            open: open.into_words(),
            distances,
        }
    }

    /// Enters the open cells that are a step from one. `reach` gives the distance of each.
    #[inline(always)]
    fn spread<E>(
        &mut self,
        from: Index,
        mut reach: impl FnMut(Index) -> Result<i64, E>,
    ) -> Result<(), E> {
        for (dir, next) in self.geometry.steps(from, self.steps.dirs.iter().copied()) {
            let word = &mut self.open[next as usize / 64];
            let bit = 1 << (next % 64);
            if *word & bit != 0
                && !self
                    .steps
                    .is_barred
                    .is_some_and(|is_barred| is_barred(from, dir))
            {
                *word ^= bit;
                self.distances[next as usize] = reach(next)?;
            }
        }
        Ok(())
    }
}

/// The fewest steps to each cell, or -1. `go_on` is asked before each cell is spread from, and can
/// stop it.
pub(crate) fn steps<E>(
    from: &CellSet,
    steps: Steps,
    through: &CellSet,
    mut go_on: impl FnMut() -> Result<(), E>,
) -> Result<Layer, E> {
    let mut search = Frontier::new(from, steps, through);
    let mut front = Vec::from_iter(from.iter());
    let mut next = Vec::new();
    for distance in 1.. {
        for index in front.drain(..) {
            go_on()?;
            search.spread(index, |reached| {
                next.push(reached);
                Ok(distance)
            })?;
        }
        if next.is_empty() {
            break;
        }
        std::mem::swap(&mut front, &mut next);
    }
    Ok(Layer::new(search.geometry, search.distances))
}

/// The least cost of a way to each cell, or -1. `add` gives the cost so far plus that of entering a
/// cell, which is no less.
///
/// That cost is the same from every side, so the cheapest cell to reach another is the first to be
/// spread from.
pub(crate) fn costs<E>(
    from: &CellSet,
    steps: Steps,
    through: &CellSet,
    add: impl Fn(i64, Index) -> Result<i64, E>,
    mut go_on: impl FnMut() -> Result<(), E>,
) -> Result<Layer, E> {
    let mut search = Frontier::new(from, steps, through);
    let mut front: BinaryHeap<_> = from.iter().map(|index| Reverse((0, index))).collect();
    while let Some(Reverse((cost, index))) = front.pop() {
        go_on()?;
        search.spread(index, |reached| {
            add(cost, reached).inspect(|&cost| front.push(Reverse((cost, reached))))
        })?;
    }
    Ok(Layer::new(search.geometry, search.distances))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Lowers each cell's distance from its neighbours' until nothing changes.
    fn relaxed(from: &CellSet, dirs: &[Dir], through: &CellSet, cost: &[i64]) -> Vec<i64> {
        let geometry = from.geometry();
        let mut best: Vec<Option<i64>> = (0..geometry.size() as Index)
            .map(|index| from.contains(index).then_some(0))
            .collect();
        loop {
            let before = best.clone();
            for (index, so_far) in (0..)
                .zip(&before)
                .filter_map(|(index, so_far)| Some((index, (*so_far)?)))
            {
                for next in dirs
                    .iter()
                    .filter_map(|&dir| geometry.step(index, dir))
                    .filter(|&next| through.contains(next))
                {
                    best[next as usize] = best[next as usize]
                        .into_iter()
                        .chain([so_far + cost[next as usize]])
                        .min();
                }
            }
            if best == before {
                return best.into_iter().map(|best| best.unwrap_or(-1)).collect();
            }
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(96))]

        #[test]
        fn distances_are_those_of_a_plain_search(
            (width, height, wrap) in (1..30_u32, 1..30_u32, any::<bool>()),
            dirs in prop::collection::vec((-2..3, -2..3), 0..6),
            cells in prop::collection::vec((0..60, 0..4, 0..9_i64), 900),
        ) {
            let geometry = Geometry::from(super::super::Topology { wrap, ..super::super::Topology::rectangle(width, height) });
            let dirs: Vec<Dir> = dirs.into_iter().map(|(right, up)| Dir { right, up }).collect();
            let all = || 0..geometry.size() as Index;
            let from = CellSet::of(geometry, all().filter(|&index| cells[index as usize].0 == 0));
            let through = CellSet::of(geometry, all().filter(|&index| cells[index as usize].1 > 0));
            let (cost, go_on): (Vec<i64>, _) = (cells.iter().map(|cell| cell.2).collect(), || Ok::<(), ()>(()));

            let ways = Steps { dirs: &dirs, is_barred: None };
            let fewest = steps(&from, ways, &through, go_on).unwrap();
            prop_assert_eq!(fewest.numbers(), relaxed(&from, &dirs, &through, &[1; 900]));
            let cheapest = costs(&from, ways, &through, |so_far, index| Ok(so_far + cost[index as usize]), go_on).unwrap();
            prop_assert_eq!(cheapest.numbers(), relaxed(&from, &dirs, &through, &cost));
        }
    }
}
