//! Piles. What lies under the tops is kept as the planes that the move began with, and a list of
//! edits through which they are read.

use super::operation::Need;
use super::statement::list;
use super::{CellSym, Lowered, Lowering, Set, Sym, decline};
use crate::engine::compile::graph::{NONE, Node, TRUE};
use crate::engine::compile::piles::{MOST_DEPTHS, PileEdit};
use crate::model::grid::{Kinds, Piece};
use crate::model::value::Value;

/// The binary digits of a kind of piece, the lowest first. None is set where there is no piece.
type Kind = Vec<Node>;

/// As a count: whatever is there.
const ALL: usize = 2 * MOST_DEPTHS;

#[derive(Clone, PartialEq, Default)]
pub(in crate::engine::compile) struct Buried {
    /// By depth, and then by digit. Empty in a game with no piles.
    pub planes: Vec<Vec<Node>>,
    /// Each with where it is made.
    pub(super) edits: Vec<(Node, Edit)>,
}

/// See [`PileEdit`].
#[derive(Clone, PartialEq)]
pub(super) enum Edit {
    Bury(CellSym, Kind),
    Sink(CellSym, Kind),
    Transfer(CellSym, CellSym, usize),
    Remove(CellSym, usize),
    Clear(Set),
}

/// What has been read, by the number of edits before it, its cell and its depth.
type Seen = Vec<((usize, CellSym, usize), Kind)>;

impl Lowering<'_> {
    pub(super) fn has_piles(&self) -> bool {
        !self.board.buried.planes.is_empty()
    }

    pub(super) fn need_no_piles(&self) -> Lowered<()> {
        if self.has_piles() {
            decline(
                "it moves several piles at once",
                "move each with `shift … to`",
            )
        } else {
            Ok(())
        }
    }

    fn need_piles(&self) -> Lowered<()> {
        if self.has_piles() {
            Ok(())
        } else {
            super::no_form()
        }
    }

    fn edit(&mut self, edit: Edit) {
        if self.has_piles() && self.progress.guard != NONE {
            self.board.buried.edits.push((self.progress.guard, edit));
        }
    }

    /// The edits so far, with their operands, for a move that is made where `made` holds.
    pub fn pile_edits(&mut self, made: Node) -> Vec<(PileEdit, [Node; 3])> {
        let mut edits = Vec::new();
        for (guard, edit) in self.board.buried.edits.clone() {
            let (edit, cells, other, number) = match edit {
                Edit::Bury(at, kind) => {
                    (PileEdit::Bury, self.only(at), NONE, self.kind_number(&kind))
                }
                Edit::Sink(at, kind) => {
                    (PileEdit::Sink, self.only(at), NONE, self.kind_number(&kind))
                }
                Edit::Transfer(from, onto, count) => (
                    PileEdit::Transfer,
                    self.only(from),
                    self.only(onto).whole(),
                    self.graph.parameter(count as i64),
                ),
                Edit::Remove(at, count) => (
                    PileEdit::Remove,
                    self.only(at),
                    NONE,
                    self.graph.int(count as i64),
                ),
                Edit::Clear(cells) => (PileEdit::Remove, cells, NONE, self.graph.int(ALL as i64)),
            };
            let guard = self.graph.and(guard, made);
            edits.push((edit, [self.graph.and(guard, cells.whole()), other, number]));
        }
        edits
    }

    fn kind_number(&mut self, kind: &Kind) -> Node {
        (0..).zip(kind).fold(NONE, |number, (digit, &is_set)| {
            let worth = self.graph.int(1 << digit);
            let part = self.graph.and(is_set, worth);
            self.graph.or(number, part)
        })
    }

    fn kind_of(&self, piece: Piece) -> Kind {
        (0..self.board.buried.planes[0].len())
            .map(|digit| {
                if piece.0 >> digit & 1 != 0 {
                    TRUE
                } else {
                    NONE
                }
            })
            .collect()
    }

    fn is_piece(&mut self, kind: &Kind) -> Node {
        kind.iter()
            .fold(NONE, |any, &digit| self.graph.or(any, digit))
    }

    fn is_kind(&mut self, kind: &Kind, piece: Piece) -> Node {
        kind.iter()
            .zip(self.kind_of(piece))
            .fold(TRUE, |all, (&digit, wanted)| {
                if wanted == TRUE {
                    self.graph.and(all, digit)
                } else {
                    self.graph.without(all, digit)
                }
            })
    }

    fn top(&mut self, at: CellSym) -> Kind {
        let digits = 0..self.board.buried.planes[0].len();
        let digit = |digit: usize| {
            let kinds = (1..=self.board.pieces.len() as u8).filter(|kind| kind >> digit & 1 != 0);
            let kinds = kinds.fold(Kinds::default(), |kinds, kind| {
                kinds.with(Kinds::of(Piece(kind)))
            });
            let cells = self.holding(kinds);
            self.contains(&cells, at)
        };
        digits.map(digit).collect()
    }

    fn set_top(&mut self, at: CellSym, kind: &Kind) {
        let cell = self.only(at);
        self.write(&cell, Piece::NONE, true);
        for piece in (1..=self.board.pieces.len() as u8).map(Piece) {
            let is_it = self.is_kind(kind, piece);
            let cell = self.only_if(is_it, &cell);
            self.write(&cell, piece, false);
        }
    }

    /// The piece at a depth under the top one, from 0.
    fn buried(&mut self, at: CellSym, depth: usize) -> Lowered<Kind> {
        self.buried_after(self.board.buried.edits.len(), at, depth, &mut Seen::new())
    }

    fn buried_after(
        &mut self,
        edits: usize,
        at: CellSym,
        depth: usize,
        seen: &mut Seen,
    ) -> Lowered<Kind> {
        let key = (edits, at, depth);
        if let Some((_, kind)) = seen.iter().find(|known| known.0 == key) {
            return Ok(kind.clone());
        }
        self.spend(1 + seen.len() / 64)?;
        let kind = match edits.checked_sub(1) {
            Some(earlier) => {
                crate::base::budget::deeper(|| self.through_edit(earlier, at, depth, seen))?
            }
            None => match self.board.buried.planes.get(depth).cloned() {
                Some(planes) => planes
                    .into_iter()
                    .map(|plane| self.contains(&Set::fixed(plane), at))
                    .collect(),
                None => self.kind_of(Piece::NONE),
            },
        };
        seen.push((key, kind.clone()));
        Ok(kind)
    }

    fn through_edit(
        &mut self,
        n: usize,
        at: CellSym,
        depth: usize,
        seen: &mut Seen,
    ) -> Lowered<Kind> {
        let (guard, edit) = self.board.buried.edits[n].clone();
        let nothing = self.kind_of(Piece::NONE);
        let mut before = |this: &mut Self, at, depth| {
            if depth >= ALL {
                Ok(nothing.clone())
            } else {
                this.buried_after(n, at, depth, seen)
            }
        };
        // Where the edit is at this cell, and what it then leaves at this depth.
        let mut cases = Vec::new();
        let mut is_at = |cell| {
            let is_same = self.is_same_cell(at, cell);
            self.graph.and(guard, is_same)
        };
        match edit {
            Edit::Bury(cell, kind) => {
                if let here @ Node(1..) = is_at(cell) {
                    let is_piece = self.is_piece(&kind);
                    let here = self.graph.and(here, is_piece);
                    cases.push((
                        here,
                        if depth == 0 {
                            kind
                        } else {
                            before(self, at, depth - 1)?
                        },
                    ));
                }
            }
            Edit::Sink(cell, kind) => {
                if let here @ Node(1..) = is_at(cell) {
                    let above = if depth == 0 {
                        vec![TRUE]
                    } else {
                        before(self, at, depth - 1)?
                    };
                    let old = before(self, at, depth)?;
                    let [has_above, is_taken] = [above, old].map(|kind| self.is_piece(&kind));
                    let is_bottom = self.graph.without(has_above, is_taken);
                    cases.push((self.graph.and(here, is_bottom), kind));
                }
            }
            Edit::Transfer(from, onto, count) => {
                let [is_from, is_onto] = [from, onto].map(is_at);
                if is_from != NONE {
                    cases.push((is_from, before(self, at, depth + count)?));
                }
                if is_onto != NONE {
                    let kind = if depth < count {
                        before(self, from, depth)?
                    } else {
                        before(self, at, depth - count)?
                    };
                    cases.push((is_onto, kind));
                }
            }
            Edit::Remove(cell, count) => {
                if let here @ Node(1..) = is_at(cell) {
                    cases.push((here, before(self, at, depth + count)?));
                }
            }
            Edit::Clear(cells) => {
                let is_among = self.contains(&cells, at);
                cases.push((self.graph.and(guard, is_among), nothing.clone()));
            }
        }
        let mut kind = match cases.iter().any(|case| case.0 == TRUE) {
            true => nothing.clone(),
            false => before(self, at, depth)?,
        };
        for (holds, then) in cases {
            for (digit, then) in kind.iter_mut().zip(then) {
                *digit = self.graph.select(holds, then, *digit);
            }
        }
        Ok(kind)
    }

    /// It means something only where both are on the board.
    fn is_same_cell(&mut self, a: CellSym, b: CellSym) -> Node {
        match (a, b) {
            (CellSym::Near(a, _), CellSym::Near(b, _)) => {
                if a == b {
                    TRUE
                } else {
                    NONE
                }
            }
            (CellSym::Fixed(a), CellSym::Fixed(b))
                if let Some(is_same) = self.graph.are_same_cell(a, b) =>
            {
                if is_same {
                    TRUE
                } else {
                    NONE
                }
            }
            _ => self.contains(&self.only(a), b),
        }
    }

    /// Bottom first.
    pub(super) fn pile(&mut self, at: CellSym) -> Lowered<Sym> {
        let on_board = self.on_board(at);
        let depths = self.board.buried.planes.len();
        let mut items = Vec::new();
        if self.has_piles() {
            let beyond = self.buried(at, depths)?;
            let is_deeper = self.is_piece(&beyond);
            let is_deeper = self.graph.and(on_board, is_deeper);
            self.may_fail_if(is_deeper);
        }
        for depth in (0..depths).rev() {
            let kind = self.buried(at, depth)?;
            let pieces = (1..=self.board.pieces.len() as u8).map(Piece);
            let options = pieces
                .map(|piece| (self.is_kind(&kind, piece), Value::Piece(piece)))
                .collect();
            let present = self.is_piece(&kind);
            items.push((self.graph.and(on_board, present), Sym::OneOf(options)));
        }
        let occupied = self.holding(Kinds::ANY_PIECE);
        items.push((self.contains(&occupied, at), self.piece_at(at)));
        Ok(list(items))
    }

    pub(super) fn clear_piles(&mut self, cells: &Set) {
        self.edit(Edit::Clear(cells.clone()));
    }

    /// What is under a piece goes with it, and what was under the other cell's is lost.
    pub(super) fn shift_pile(&mut self, from: CellSym, to: CellSym) -> Lowered<()> {
        if !self.has_piles() {
            return Ok(());
        }
        self.if_apart(from, to, |this| {
            this.edit(Edit::Remove(to, ALL));
            this.edit(Edit::Transfer(from, to, ALL));
            Ok(())
        })
    }

    fn if_apart(
        &mut self,
        a: CellSym,
        b: CellSym,
        lower: impl FnOnce(&mut Self) -> Lowered<()>,
    ) -> Lowered<()> {
        let is_same = self.is_same_cell(a, b);
        let differ = self.graph.not(is_same);
        self.under(differ, lower)
    }

    pub(super) fn stack(
        &mut self,
        piece: Piece,
        at: CellSym,
        under: bool,
        need: Need,
    ) -> Lowered<()> {
        self.need_piles()?;
        self.may_fail_if(if piece == Piece::NONE { TRUE } else { NONE });
        let on_board = self.on_board(at);
        need(self, on_board);
        let top = self.top(at);
        let cell = self.only(at);
        if !under {
            self.edit(Edit::Bury(at, top));
            self.write(&cell, piece, true);
            return Ok(());
        }
        let is_occupied = self.is_piece(&top);
        self.under(is_occupied, |this| {
            this.edit(Edit::Sink(at, this.kind_of(piece)));
            Ok(())
        })?;
        let is_vacant = self.graph.not(is_occupied);
        let cell = self.only_if(is_vacant, &cell);
        self.write(&cell, piece, false);
        Ok(())
    }

    pub(super) fn unstack(&mut self, at: CellSym, need: Need) -> Lowered<()> {
        self.need_piece(at, need);
        if self.has_piles() {
            return self.uncover(at);
        }
        self.write(&self.only(at), Piece::NONE, true);
        Ok(())
    }

    /// The piece under the top one takes its place.
    fn uncover(&mut self, at: CellSym) -> Lowered<()> {
        let next = self.buried(at, 0)?;
        self.set_top(at, &next);
        self.edit(Edit::Remove(at, 1));
        Ok(())
    }

    pub(super) fn carry(
        &mut self,
        count: i64,
        from: CellSym,
        onto: CellSym,
        need: Need,
    ) -> Lowered<()> {
        self.need_piles()?;
        let Some(count) = usize::try_from(count)
            .ok()
            .filter(|&count| count <= MOST_DEPTHS)
        else {
            self.may_fail_if(TRUE);
            return Ok(());
        };
        for cell in [from, onto] {
            let on_board = self.on_board(cell);
            need(self, on_board);
        }
        let top = self.top(from);
        let lowest = match count {
            0 => return Ok(()),
            1 => top.clone(),
            _ => self.buried(from, count - 2)?,
        };
        let has_enough = self.is_piece(&lowest);
        need(self, has_enough);
        self.if_apart(from, onto, |this| {
            let covered = this.top(onto);
            this.edit(Edit::Bury(onto, covered));
            this.edit(Edit::Transfer(from, onto, count - 1));
            this.set_top(onto, &top);
            this.uncover(from)
        })
    }
}
