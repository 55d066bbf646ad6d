//! A position, with the journal that can take any change back.
//!
//! One journal serves refusal, `why`, `undo` and search: take a [`Checkpoint`], change things, and either keep the
//! result or [`Position::rewind`].

use std::collections::TryReserveError;

use super::board::{Board, Census};
use super::{Cell, CellSet, Change, Field, Geometry, Index, Kinds, Mark, Piece, plane};

/// How a game ended. Players are numbered from 0; a puzzle's one solver is 0.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Outcome {
    Won(u8),
    /// Someone lost, and there is not exactly one other player to have won.
    Lost(u8),
    Drawn,
}

/// What is known about whether the game goes on. Finding out who is stuck is costly, so it waits until it is needed.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Status {
    /// The position was edited, and the endings have not been tested since.
    Unknown,
    /// No ending holds, but the mover may be stuck.
    Open,
    Playable,
    MustPass,
    Over(Outcome),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Checkpoint {
    changes: u32,
    turn: u8,
    pub status: Status,
}

#[derive(Clone, Copy)]
enum Entry {
    Change(Change),
    /// The old board is on `old_boards`.
    Board,
}

/// Changes that were undone, the latest first, each with the value that it wrote.
#[derive(Clone)]
pub(crate) struct Future {
    entries: Vec<Entry>,
    boards: Vec<Board>,
}

#[derive(Clone)]
pub(crate) struct Position {
    board: Board,
    states: Vec<i64>,
    pub turn: u8,
    pub status: Status,
    journal: Vec<Entry>,
    old_boards: Vec<Board>,
}

impl Default for Position {
    fn default() -> Self {
        Self {
            board: Board::new(Geometry::default(), 0, 0),
            states: Vec::new(),
            turn: 0,
            status: Status::Unknown,
            journal: Vec::new(),
            old_boards: Vec::new(),
        }
    }
}

impl Position {
    #[inline]
    pub fn geometry(&self) -> Geometry {
        self.board.geometry
    }

    /// How many kinds of piece there are, [`Piece::NONE`] aside.
    pub fn kind_count(&self) -> usize {
        self.board.kinds.len() - 1
    }

    pub fn mark_count(&self) -> usize {
        self.board.marks.len()
    }

    /// Makes room for newly declared kinds of piece and mark.
    pub fn declare(&mut self, kinds: usize, marks: usize) {
        self.old_boards.iter_mut().chain([&mut self.board]).for_each(|board| board.make_room(kinds, marks));
    }

    pub fn declare_state(&mut self, value: i64) {
        self.states.push(value);
    }

    #[inline]
    pub fn piece(&self, index: Index) -> Piece {
        Piece(self.board.pieces[index as usize])
    }

    /// `None` off the board.
    #[inline(always)]
    pub fn piece_at(&self, cell: Cell) -> Option<Piece> {
        self.geometry().index(cell).map(|index| self.piece(index))
    }

    #[inline]
    pub fn has_mark(&self, index: Index, mark: Mark) -> bool {
        self.board.marks[usize::from(mark.0)].contains(index)
    }

    /// The marks on a cell, a bit for each.
    pub fn marks(&self, index: Index) -> u64 {
        (0..self.mark_count() as u8).map(|mark| u64::from(self.has_mark(index, Mark(mark))) << mark).sum()
    }

    #[inline]
    pub fn states(&self) -> &[i64] {
        &self.states
    }

    pub fn count(&self, kinds: Kinds) -> usize {
        self.board.present(kinds).map(|census| census.count as usize).sum()
    }

    pub fn count_marked(&self, mark: Mark) -> usize {
        self.board.marks[usize::from(mark.0)].count()
    }

    pub fn nth_holding(&self, kinds: Kinds, n: usize) -> Option<Index> {
        plane::nth(&self.board.present(kinds).map(|census| &census.plane).collect::<smallvec::SmallVec<[_; 4]>>(), n)
    }

    pub fn nth_marked(&self, mark: Mark, n: usize) -> Option<Index> {
        plane::nth(&[&self.board.marks[usize::from(mark.0)]], n)
    }

    /// The one cell that holds a kind, or else how many do.
    #[inline]
    pub fn locate(&self, piece: Piece) -> Result<Index, u32> {
        match self.board.kinds[piece.number()] {
            _ if piece == Piece::NONE => Err(0),
            Census { count: 1, parity, .. } => Ok(parity),
            Census { count, .. } => Err(count),
        }
    }

    #[inline]
    pub fn holding(&self, kinds: Kinds) -> CellSet {
        let (mut set, present) = (CellSet::new(self.geometry()), self.board.present(kinds));
        if set.is_listed() && !kinds.contains(Piece::NONE) && present.clone().all(|census| census.count == 1) {
            present.for_each(|census| set.insert(census.parity));
        } else {
            present.for_each(|census| set.add_words(census.plane.words()));
        }
        set
    }

    pub fn marked(&self, mark: Mark) -> CellSet {
        let mut set = CellSet::new(self.geometry());
        set.add_words(self.board.marks[usize::from(mark.0)].words());
        set
    }

    /// Its fields, in order.
    pub fn fields(&self) -> impl Iterator<Item = Field> + use<> {
        let marks = (0..self.mark_count() as u8).map(|mark| Field::Mark(Mark(mark)));
        [Field::Pieces].into_iter().chain(marks).chain((0..self.states.len() as u16).map(Field::State))
    }

    #[inline(always)]
    pub fn get(&self, field: Field, index: Index) -> i64 {
        match field {
            Field::Pieces => self.piece(index).0.into(),
            Field::Mark(mark) => self.has_mark(index, mark).into(),
            Field::State(slot) => self.states[usize::from(slot)],
        }
    }

    #[inline(always)]
    pub fn set(&mut self, field: Field, index: Index, value: i64) {
        let was = self.get(field, index);
        if was != value {
            self.overwrite(field, index, value);
            self.record(Entry::Change(Change { field, index, was }));
        }
    }

    /// Puts in another value than the one that is there, without a record.
    #[inline(always)]
    fn overwrite(&mut self, field: Field, index: Index, value: i64) {
        match field {
            Field::Pieces => self.board.set_piece(index, Piece(value as u8)),
            Field::Mark(mark) => self.board.marks[usize::from(mark.0)].toggle(index),
            Field::State(slot) => self.states[usize::from(slot)] = value,
        }
    }

    #[inline(always)]
    pub fn set_piece(&mut self, index: Index, piece: Piece) {
        self.set(Field::Pieces, index, piece.0.into());
    }

    #[inline]
    pub fn set_mark(&mut self, index: Index, mark: Mark, present: bool) {
        self.set(Field::Mark(mark), index, present.into());
    }

    #[inline]
    pub fn set_state(&mut self, slot: usize, value: i64) {
        self.set(Field::State(slot as u16), 0, value);
    }

    #[inline(always)]
    fn record(&mut self, entry: Entry) {
        // Doubling would ask for more at once than the budget has made sure of.
        if self.journal.len() == self.journal.capacity() {
            self.journal.reserve_exact((self.journal.len() / 4).max(64));
        }
        self.journal.push(entry);
    }

    /// Makes room in the journal for many changes at once, if the system has it.
    pub fn reserve_changes(&mut self, count: usize) -> Result<(), TryReserveError> {
        let has_room = self.journal.capacity() - self.journal.len() >= count;
        if has_room { Ok(()) } else { self.journal.try_reserve_exact(count.max(self.journal.len() / 4)) }
    }

    /// Swaps the board for an empty one.
    pub fn replace_board(&mut self, geometry: Geometry) {
        self.swap_in(Board::new(geometry, self.kind_count(), self.mark_count()));
    }

    fn swap_in(&mut self, board: Board) {
        self.old_boards.push(std::mem::replace(&mut self.board, board));
        self.record(Entry::Board);
    }

    #[inline]
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { changes: self.journal.len() as u32, turn: self.turn, status: self.status }
    }

    #[inline]
    pub fn rewind(&mut self, to: Checkpoint) {
        while self.journal.len() > to.changes as usize {
            match self.journal.pop() {
                Some(Entry::Change(Change { field, index, was })) => self.overwrite(field, index, was),
                Some(Entry::Board) | None => self.restore_board(),
            }
        }
        (self.turn, self.status) = (to.turn, to.status);
    }

    /// Rewinds, and keeps what [`Self::redo`] needs to come forward again.
    pub fn undo(&mut self, to: Checkpoint) -> Future {
        let mut future = Future { entries: Vec::new(), boards: Vec::new() };
        for entry in self.journal.split_off(to.changes as usize).into_iter().rev() {
            future.entries.push(match entry {
                Entry::Change(change) => {
                    let was = self.get(change.field, change.index);
                    self.overwrite(change.field, change.index, change.was);
                    Entry::Change(Change { was, ..change })
                }
                Entry::Board => {
                    future.boards.extend(self.old_boards.pop().map(|old| std::mem::replace(&mut self.board, old)));
                    entry
                }
            });
        }
        self.rewind(to);
        future
    }

    /// Makes the changes again, so that the checkpoints among them may be used again.
    pub fn redo(&mut self, Future { entries, mut boards }: Future) {
        for entry in entries.into_iter().rev() {
            match entry {
                Entry::Change(Change { field, index, was }) => self.set(field, index, was),
                Entry::Board => boards.pop().into_iter().for_each(|board| self.swap_in(board)),
            }
        }
    }

    #[cold]
    fn restore_board(&mut self) {
        if let Some(board) = self.old_boards.pop() {
            self.board = board;
        }
    }

    /// Empties the journal. No earlier checkpoint may be used afterwards.
    #[inline]
    pub fn forget(&mut self) {
        self.journal.clear();
        self.old_boards.clear();
    }

    /// Keeps only the net changes since a checkpoint, which is then the latest that may be used.
    pub fn compact(&mut self, since: Checkpoint) {
        let Some(net) = self.differences(since) else { return };
        self.journal.truncate(since.changes as usize);
        self.journal.extend(net.into_iter().map(Entry::Change));
    }

    /// The same position with an empty journal.
    pub fn snapshot(&self) -> Self {
        Self {
            board: self.board.clone(),
            states: self.states.clone(),
            turn: self.turn,
            status: self.status,
            ..Self::default()
        }
    }

    /// The net changes since a checkpoint, by field and then by index. `None` if the board itself was replaced.
    pub fn differences(&self, since: Checkpoint) -> Option<Vec<Change>> {
        let change = |entry: &Entry| if let Entry::Change(change) = entry { Some(*change) } else { None };
        let mut changes: Vec<Change> =
            self.journal.get(since.changes as usize..)?.iter().map(change).collect::<Option<_>>()?;
        // The sort is stable, so the first entry about each place is the oldest.
        changes.sort_by_key(|change| (change.field, change.index));
        changes.dedup_by_key(|change| (change.field, change.index));
        changes.retain(|change| self.get(change.field, change.index) != change.was);
        Some(changes)
    }

    /// The cells that differ from those at a checkpoint.
    pub fn changed_cells(&self, since: Checkpoint) -> CellSet {
        let changes = self.differences(since).into_iter().flatten();
        CellSet::of(self.geometry(), changes.filter(|change| change.field.is_on_cells()).map(|change| change.index))
    }
}

impl Checkpoint {
    pub fn turn(self) -> u8 {
        self.turn
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn contents(position: &Position) -> Vec<i64> {
        let places = |field: Field| 0..if field.is_on_cells() { position.geometry().size() as Index } else { 1 };
        position.fields().flat_map(|field| places(field).map(move |index| position.get(field, index))).collect()
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn the_journal_takes_back_any_writes(writes in prop::collection::vec((0..4_usize, 0..6_u32, 0..3_i64), 0..40), compact: bool) {
            let mut position = Position::default();
            position.declare(2, 2);
            position.declare_state(7);
            position.replace_board(Geometry { width: 3, height: 2, ..Geometry::default() });
            let (start, before) = (position.checkpoint(), contents(&position));
            for (field, index, value) in writes {
                let field = position.fields().nth(field).unwrap();
                prop_assert_eq!(Field::from_code(field.code()), field);
                let value = if let Field::Mark(_) = field { value % 2 } else { value };
                position.set(field, if field.is_on_cells() { index } else { 0 }, value);
            }
            let differing = before.iter().zip(contents(&position)).filter(|(was, now)| *was != now).count();
            prop_assert_eq!(position.differences(start).unwrap().len(), differing);
            let ones: Vec<Index> = (0..6).filter(|&index| position.piece(index) == Piece(1)).collect();
            prop_assert!(position.holding(Kinds::of(Piece(1))).iter().eq(ones.iter().copied()));
            prop_assert_eq!(position.locate(Piece(1)).ok(), ones.first().copied().filter(|_| ones.len() == 1));
                        let after = contents(&position);
            let future = position.undo(start);
            prop_assert_eq!(&contents(&position), &before);
            position.redo(future);
            prop_assert_eq!(contents(&position), after);
            if compact {
                position.compact(start);
            }
            position.rewind(start);
            prop_assert_eq!(contents(&position), before);
        }
    }
}
