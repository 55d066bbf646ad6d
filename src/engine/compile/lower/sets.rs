//! Symbolic sets of cells, which may depend on the anchor.

use super::{CellSym, Lowered, Lowering, Sym, decline, no_form};
use crate::engine::compile::graph::{Graph, LaneOp, NONE, Node, TRUE, UNKNOWN};
use crate::model::grid::{Dir, Kinds, Piece};
use crate::model::value::Value;

/// A loop over cells is unrolled this far.
pub(super) const MOST_LOOPED: usize = 24;

/// A set that is the same for every anchor, except at a few offsets from it.
#[derive(Clone, PartialEq, Debug)]
pub(in crate::engine::compile) struct Set {
    pub base: Node,
    /// Each offset, and the anchors for which the cell there is in the set, whatever `base` says.
    /// For an anchor from which the offset leaves the board, the mask means nothing.
    pub points: Vec<(Dir, Node)>,
}

impl Set {
    pub const fn fixed(base: Node) -> Self {
        Self {
            base,
            points: Vec::new(),
        }
    }

    /// The set as one node, if it does not depend on the anchor.
    pub fn whole(&self) -> Node {
        if self.points.is_empty() {
            self.base
        } else {
            UNKNOWN
        }
    }
}

impl Lowering<'_> {
    pub fn only(&self, spot: CellSym) -> Set {
        match spot {
            CellSym::Fixed(node) => Set::fixed(node),
            CellSym::Near(offset, there) => Set {
                base: NONE,
                points: vec![(offset, there)],
            },
            CellSym::Several(at) => Set {
                base: NONE,
                points: self.spots[at as usize].clone(),
            },
        }
    }

    /// The cell of a set that has at most one.
    pub fn spot_in(&mut self, set: &Set) -> CellSym {
        if set.base != NONE || set.points.is_empty() {
            return CellSym::Fixed(set.whole());
        }
        let points = self.points_on_board(set);
        if let [(offset, there)] = points[..] {
            return CellSym::Near(offset, there);
        }
        self.spots.push(points);
        CellSym::Several(self.spots.len() as u32 - 1)
    }

    /// Its points, with masks that hold only where they are on the board.
    pub(super) fn points_on_board(&mut self, set: &Set) -> Vec<(Dir, Node)> {
        let point = |&(offset, present): &(Dir, Node)| {
            let room = self.room_for(offset);
            (offset, self.graph.and(present, room))
        };
        set.points
            .iter()
            .map(point)
            .filter(|point| point.1 != NONE)
            .collect()
    }

    /// Takes anything that stands for cells.
    pub fn set(&mut self, sym: &Sym) -> Lowered<Set> {
        let geometry = self.graph.geometry;
        Ok(match sym {
            Sym::Cells(set) => set.clone(),
            Sym::Cell(spot) => self.only(*spot),
            Sym::Const(Value::Cell(cell)) => Set::fixed(
                self.graph
                    .cells(&crate::model::grid::CellSet::of_cells(geometry, [*cell])),
            ),
            Sym::Const(Value::Cells(set)) => {
                Set::fixed(self.graph.cells(&set.carried_to(geometry)))
            }
            Sym::Const(Value::Piece(piece)) => self.holding(Kinds::of(*piece)),
            Sym::Const(Value::Mark(mark)) => self.board.marks[usize::from(mark.0)].clone(),
            Sym::OneOf(options) => self.union_of(
                options
                    .iter()
                    .map(|(chosen, value)| (*chosen, Sym::Const(value.clone())))
                    .collect(),
            )?,
            Sym::List(_) | Sym::Const(Value::List(_)) => {
                let items = self.items(sym)?;
                self.union_of(items)?
            }
            _ => return no_form(),
        })
    }

    fn union_of(&mut self, items: Vec<(Node, Sym)>) -> Lowered<Set> {
        items
            .chunk_by(|a, b| a.0 == b.0)
            .try_fold(Set::fixed(NONE), |all, together| {
                let set = together
                    .iter()
                    .try_fold(Set::fixed(NONE), |set, (_, item)| {
                        self.spend(1 + set.points.len() + all.points.len())?;
                        self.set(item).map(|more| self.union(&set, &more))
                    })?;
                let set = self.only_if(together[0].0, &set);
                Ok(self.union(&all, &set))
            })
    }

    /// The cells that hold a piece of one of these kinds.
    pub fn holding(&mut self, kinds: Kinds) -> Set {
        let planes = (1..)
            .zip(self.board.pieces.clone())
            .filter(|&(kind, _)| kinds.contains(Piece(kind)));
        planes.fold(Set::fixed(NONE), |all, (_, plane)| self.union(&all, &plane))
    }

    /// The anchors for which the cell at an offset is in the set, as far as that cell is on the
    /// board.
    pub fn at_offset(&mut self, set: &Set, offset: Dir) -> Node {
        match set.points.iter().find(|point| point.0 == offset) {
            Some(point) => point.1,
            None if set.base == self.graph.board => TRUE,
            None => self.graph.shift(set.base, offset.opposite()),
        }
    }

    /// The anchors from which an offset stays on the board.
    pub fn room_for(&mut self, offset: Dir) -> Node {
        match self.graph.shift(self.graph.board, offset.opposite()) {
            room if room == self.graph.board => TRUE,
            room => room,
        }
    }

    fn combine(
        &mut self,
        a: &Set,
        b: &Set,
        mut op: impl FnMut(&mut Graph, Node, Node) -> Node,
    ) -> Set {
        let base = op(&mut self.graph, a.base, b.base);
        self.with_points(base, a, b, op)
    }

    fn with_points(
        &mut self,
        base: Node,
        a: &Set,
        b: &Set,
        mut op: impl FnMut(&mut Graph, Node, Node) -> Node,
    ) -> Set {
        let only_in_b = b
            .points
            .iter()
            .filter(|point| a.points.iter().all(|other| other.0 != point.0));
        let mut points = Vec::new();
        for &(offset, _) in a.points.iter().chain(only_in_b) {
            let x = self.at_offset(a, offset);
            let y = self.at_offset(b, offset);
            let present = op(&mut self.graph, x, y);
            if present != NONE || base != NONE {
                points.push((offset, present));
            }
        }
        Set { base, points }
    }

    pub fn union(&mut self, a: &Set, b: &Set) -> Set {
        self.combine(a, b, Graph::or)
    }

    pub fn intersection(&mut self, a: &Set, b: &Set) -> Set {
        self.combine(a, b, Graph::and)
    }

    pub fn difference(&mut self, a: &Set, b: &Set) -> Set {
        self.combine(a, b, Graph::without)
    }

    pub fn merge_sets(&mut self, condition: Node, then: &Set, otherwise: &Set) -> Set {
        let base = self.graph.choose(condition, then.base, otherwise.base);
        self.with_points(base, then, otherwise, |graph, a, b| {
            graph.select(condition, a, b)
        })
    }

    pub fn only_if(&mut self, condition: Node, set: &Set) -> Set {
        self.merge_sets(condition, set, &Set::fixed(NONE))
    }

    pub fn any(&mut self, set: &Set) -> Node {
        if set.base != NONE {
            return self.graph.any(set.whole());
        }
        self.points_on_board(set)
            .into_iter()
            .fold(NONE, |found, point| self.graph.or(found, point.1))
    }

    /// The cells of a set in reading order, each with the condition that it is there.
    pub fn cells_of(&mut self, set: &Set) -> Lowered<Vec<(Node, Sym)>> {
        if set.points.is_empty()
            && let most @ ..=MOST_LOOPED = self.graph.most_cells(set.base, &mut 256)
// Where it may be the whole board, constant cells cost no more rounds.
&& (most < self.graph.geometry.size() || set.base == UNKNOWN)
        {
            let mut rest = set.base;
            let next = |_| {
                let present = self.graph.any(rest);
                let cell = self.graph.of_set(LaneOp::First, rest);
                rest = self.graph.without(rest, cell);
                (present, Sym::Cell(CellSym::Fixed(cell)))
            };
            return Ok((0..most).map(next).collect());
        }
        let geometry = self.graph.geometry;
        if set.points.is_empty() && set.base != UNKNOWN {
            self.spend(geometry.size())?;
            let item = |index| {
                let cell = self
                    .graph
                    .cells(&crate::model::grid::CellSet::of(geometry, [index]));
                (
                    self.contains(set, CellSym::Fixed(cell)),
                    Sym::Const(Value::Cell(geometry.cell(index))),
                )
            };
            return Ok(geometry
                .indices()
                .map(item)
                .filter(|item| item.0 != NONE)
                .collect());
        }
        // Where steps are uneven, the order of two offsets depends on the anchor.
        if set.base != NONE || set.points.len() > MOST_LOOPED || !geometry.has_even_steps() {
            return decline(
                "it lists cells that depend on an earlier slot, and could be many",
                "keep them as a set",
            );
        }
        let mut points = set.points.clone();
        points.sort_by_key(|(offset, _)| (-offset.up, offset.right));
        let item = |(offset, present)| {
            let room = self.room_for(offset);
            (
                self.graph.and(present, room),
                Sym::Cell(CellSym::Near(offset, room)),
            )
        };
        Ok(points.into_iter().map(item).collect())
    }

    pub fn is_subset(&mut self, a: &Set, b: &Set) -> Node {
        let left_out = self.difference(a, b);
        let any = self.any(&left_out);
        self.graph.not(any)
    }

    pub fn contains(&mut self, set: &Set, spot: CellSym) -> Node {
        match spot {
            CellSym::Near(offset, there) => {
                let present = self.at_offset(set, offset);
                self.graph.and(there, present)
            }
            CellSym::Several(_) => {
                let common = self.intersection(&self.only(spot), set);
                self.any(&common)
            }
            CellSym::Fixed(cell) => {
                // Where the cell happens to be one of the set's offsets from the anchor, that point
                // decides.
                let common = self.graph.and(cell, set.base);
                set.points
                    .iter()
                    .fold(self.graph.any(common), |found, &(offset, present)| {
                        let coincides = self.graph.shift(cell, offset.opposite());
                        self.graph.select(coincides, present, found)
                    })
            }
        }
    }

    pub fn on_board(&mut self, spot: CellSym) -> Node {
        match spot {
            CellSym::Fixed(cell) => self.graph.any(cell),
            CellSym::Near(_, there) => there,
            CellSym::Several(_) => self.any(&self.only(spot)),
        }
    }

    pub fn step(&mut self, spot: CellSym, dir: Dir) -> CellSym {
        match spot {
            CellSym::Fixed(cell) => CellSym::Fixed(self.graph.step(cell, self.normal(dir))),
            CellSym::Near(offset, _)
                if self.graph.geometry.has_paths() && !is_straight_on(offset, dir) =>
            {
                CellSym::Fixed(if dir.in_steps().is_some() {
                    UNKNOWN
                } else {
                    NONE
                })
            }
            CellSym::Several(_) => {
                let moved = self.shifted(&self.only(spot), dir);
                self.spot_in(&moved)
            }
            CellSym::Near(offset, there) => {
                let Some(offset) = offset
                    .plus(self.normal(dir))
                    .map(|offset| self.normal(offset))
                else {
                    return CellSym::Fixed(NONE);
                };
                let room = self.room_for(offset);
                CellSym::Near(offset, self.graph.and(there, room))
            }
        }
    }

    pub fn shifted(&mut self, set: &Set, dir: Dir) -> Set {
        if set.base != NONE {
            return Set::fixed(self.graph.shift(set.whole(), self.normal(dir)));
        }
        let mut points = Vec::new();
        for &(offset, present) in &set.points {
            let room = self.room_for(offset);
            let here = CellSym::Near(offset, self.graph.and(present, room));
            match self.step(here, dir) {
                CellSym::Near(_, NONE) | CellSym::Fixed(NONE) => {}
                CellSym::Near(offset, there) => points.push((offset, there)),
                CellSym::Fixed(_) | CellSym::Several(_) => return Set::fixed(UNKNOWN),
            }
        }
        Set { base: NONE, points }
    }

    /// The union of what `along` gives for each direction of a list.
    pub fn along_each(
        &mut self,
        dirs: &Sym,
        mut along: impl FnMut(&mut Self, Dir) -> Set,
    ) -> Lowered<Set> {
        self.members(dirs)?
            .into_iter()
            .try_fold(Set::fixed(NONE), |all, (present, dir)| {
                let set = along(self, dir.as_dir());
                self.spend(1 + set.points.len() + all.points.len() / 8)?;
                let set = self.only_if(present, &set);
                Ok(self.union(&all, &set))
            })
    }

    pub fn ray(&mut self, from: CellSym, dir: Dir, through: &Set) -> Set {
        let start = match from {
            CellSym::Near(start, _)
                if self.graph.geometry.has_paths() && !is_straight_on(start, dir) =>
            {
                return Set::fixed(UNKNOWN);
            }
            CellSym::Near(start, _) => start,
            CellSym::Several(_) => {
                return self.only(from).points.into_iter().fold(
                    Set::fixed(NONE),
                    |all, (offset, there)| {
                        let ray = self.ray(CellSym::Near(offset, there), dir, through);
                        self.union(&all, &ray)
                    },
                );
            }
            CellSym::Fixed(cell) if self.graph.geometry.has_even_steps() => {
                return Set::fixed(self.graph.ray(cell, dir, through.whole()));
            }
            CellSym::Fixed(cell) => {
                let strides = self.graph.strides([self.normal(dir)]);
                let reached = self
                    .graph
                    .apply(LaneOp::Flood(strides), [cell, through.whole(), NONE]);
                let beyond = self.graph.without(reached, cell);
                return Set::fixed(self.graph.and(beyond, through.whole()));
            }
        };
        let mut points = Vec::new();
        let mut at = from;
        // The anchors with room run out even if what is in the way is unknown.
        while let next @ CellSym::Near(offset, _) = self.step(at, dir)
            && offset != start
            && self.room_for(offset) != NONE
        {
            let open = self.contains(through, next);
            points.push((offset, open));
            at = CellSym::Near(offset, open);
        }
        Set { base: NONE, points }
    }

    /// Round a wrapped board, a cell may be seen from another but not from itself.
    pub(super) fn need_own_sights(&self, from: &Set) -> Lowered<()> {
        if self.graph.geometry.wrap && self.graph.most_cells(from.base, &mut 96) > 1 {
            no_form()
        } else {
            Ok(())
        }
    }

    /// Each cell's ray, with the cell that ends it.
    pub fn sight(&mut self, from: &Set, dir: Dir, through: &Set) -> Set {
        let mut starts: Vec<CellSym> = self
            .points_on_board(from)
            .into_iter()
            .map(|point| CellSym::Near(point.0, point.1))
            .collect();
        if from.base != NONE {
            starts.push(CellSym::Fixed(from.whole()));
        }
        starts.into_iter().fold(Set::fixed(NONE), |all, start| {
            let ray = self.ray(start, dir, through);
            let path = self.union(&ray, &self.only(start));
            let mut seen = self.shifted(&path, dir);
            if self.graph.geometry.wrap || dir == Dir::ZERO {
                seen = self.difference(&seen, &self.only(start));
            }
            self.union(&all, &seen)
        })
    }
}

/// On paths, only steps along one line add up to an offset.
fn is_straight_on(offset: Dir, step: Dir) -> bool {
    let line = |dir: Dir| dir.in_steps().map(|(way, _)| way % 4);
    step == Dir::ZERO || line(step).is_some() && (offset == Dir::ZERO || line(offset) == line(step))
}
