//! A position, with the journal that can take any change back.
//!
//! One journal serves refusal, `why`, `undo` and search: take a [`Checkpoint`], change things, and
//! either keep the result or [`Position::rewind`].

mod area;
mod board;
mod fences;
mod field;
mod key;
mod line;
mod piles;
mod record;
#[cfg(test)]
mod tests;

pub(crate) use area::Area;
pub(crate) use board::Stock;
pub(crate) use fences::Fences;
pub(crate) use field::{Change, Field};
pub(crate) use key::{BoardKey, factor, scramble};
pub(crate) use line::Line;
pub(crate) use piles::Pile;
pub(crate) use record::{MoveKind, Played, Record};

use std::collections::TryReserveError;
use std::hash::{Hash, Hasher};

use crate::model::grid::{
    Cell, CellSet, Geometry, Index, Kinds, Layer, Mark, Piece, Shared, plane,
};
use crate::model::value::Value;
use board::{Board, Census};

/// How a game ended. Players are numbered from 0, a team goes by its first player, and a puzzle's
/// one solver is 0.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Outcome {
    Won(u8),
    /// A team lost, and there is not exactly one other to have won.
    Lost(u8),
    Drawn,
}

/// What is known about whether the game goes on. Finding out who is stuck is costly, so it waits
/// until it is needed.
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
enum JournalEntry {
    Change(Change),
    /// The old board is on `old_boards`.
    Board,
    /// A line of the record.
    Played,
    /// The state and its old value are on `old_values`.
    Value,
    /// The old line of play is on `old_lines`.
    Line,
}

/// Changes that were undone, the latest first, each with the value that it wrote.
#[derive(Clone)]
pub(crate) struct Future {
    entries: Vec<JournalEntry>,
    boards: Vec<Board>,
    values: Vec<(u16, Value)>,
    played: Vec<Played>,
    lines: Vec<Line>,
}

#[derive(Clone)]
pub(crate) struct Position {
    board: Board,
    /// What each layer holds on a new board.
    declared: Vec<i64>,
    states: Vec<i64>,
    /// For each state that is more than a word, its value. The others have nothing.
    values: Vec<Value>,
    pub turn: u8,
    pub status: Status,
    /// Kept only if something may ask for it. A search that will not may take it away while it
    /// runs.
    pub record: Option<Box<Record>>,
    /// Likewise.
    pub line: Option<Line>,
    journal: Vec<JournalEntry>,
    old_lines: Vec<Line>,
    old_boards: Vec<Board>,
    old_values: Vec<(u16, Value)>,
}

/// Where native code finds the parts of a position.
#[cfg(feature = "native")]
pub(crate) mod offsets {
    use std::mem::offset_of;

    use super::{Census, Position};

    pub const GEOMETRY: usize = offset_of!(Position, board.geometry);
    pub const PIECES: usize = offset_of!(Position, board.pieces);
    pub const KINDS: usize = offset_of!(Position, board.kinds);
    pub const MARKS: usize = offset_of!(Position, board.marks);
    pub const LAYERS: usize = offset_of!(Position, board.layers);
    pub const STATES: usize = offset_of!(Position, states);
    pub const TURN: usize = offset_of!(Position, turn);
    pub const CENSUS_SIZE: usize = size_of::<Census>();
    pub const CENSUS_PLANE: usize = offset_of!(Census, plane);
}

impl Default for Position {
    fn default() -> Self {
        Self {
            board: Board::new(Geometry::default(), Stock::default()),
            states: Vec::new(),
            turn: 0,
            status: Status::Unknown,
            record: None,
            line: None,
            old_lines: Vec::new(),
            journal: Vec::new(),
            old_boards: Vec::new(),
            values: Vec::new(),
            old_values: Vec::new(),
            declared: Vec::new(),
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

    pub fn stock(&self) -> Stock {
        Stock {
            pieces: self.kind_count(),
            marks: self.mark_count(),
            fences: self.each_fence().len(),
        }
    }

    /// Makes room for newly declared kinds.
    pub fn declare(&mut self, stock: Stock) {
        for board in self.old_boards.iter_mut().chain([&mut self.board]) {
            board.make_room(stock);
        }
    }

    pub fn declare_layer(&mut self, number: i64) {
        self.declared.push(number);
        for board in self.old_boards.iter_mut().chain([&mut self.board]) {
            board.add_layer(number);
        }
    }

    pub fn declare_state(&mut self, first: Value) {
        let is_word = first.scalar().is_some();
        self.states.push(if is_word { first.word() } else { 0 });
        self.values
            .push(if is_word { Value::Nothing } else { first });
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
        (0..self.mark_count() as u8)
            .map(|mark| u64::from(self.has_mark(index, Mark(mark))) << mark)
            .sum()
    }

    #[inline]
    pub fn states(&self) -> &[i64] {
        &self.states
    }

    /// To change, and not through the journal.
    pub fn value_mut(&mut self, slot: u16) -> &mut Value {
        &mut self.values[usize::from(slot)]
    }

    #[inline(always)]
    pub fn layer(&self, slot: u16) -> &Shared<Layer> {
        &self.board.layers[usize::from(slot)]
    }

    pub fn declared_number(&self, layer: u16) -> i64 {
        self.declared[usize::from(layer)]
    }

    /// Each layer, and the number that it was declared with.
    pub fn layers(&self) -> impl ExactSizeIterator<Item = (&Layer, i64)> {
        self.board
            .layers
            .iter()
            .map(|layer| &**layer)
            .zip(self.declared.iter().copied())
    }

    /// That of a state which is more than a word.
    #[inline]
    pub fn value(&self, slot: usize) -> Option<&Value> {
        Some(&self.values[slot]).filter(|value| !matches!(value, Value::Nothing))
    }

    pub fn count(&self, kinds: Kinds) -> usize {
        self.board
            .present(kinds)
            .map(|census| census.count as usize)
            .sum()
    }

    pub fn count_marked(&self, mark: Mark) -> usize {
        self.board.marks[usize::from(mark.0)].count()
    }

    pub fn nth_holding(&self, kinds: Kinds, n: usize) -> Option<Index> {
        plane::nth(
            &self
                .board
                .present(kinds)
                .map(|census| &census.plane)
                .collect::<smallvec::SmallVec<[_; 4]>>(),
            n,
        )
    }

    pub fn nth_marked(&self, mark: Mark, n: usize) -> Option<Index> {
        plane::nth(&[&self.board.marks[usize::from(mark.0)]], n)
    }

    /// The one cell that holds a kind, or else how many do.
    #[inline]
    pub fn locate(&self, piece: Piece) -> Result<Index, u32> {
        match self.board.kinds[piece.number()] {
            _ if piece == Piece::NONE => Err(0),
            Census {
                count: 1, parity, ..
            } => Ok(parity),
            Census { count, .. } => Err(count),
        }
    }

    #[inline]
    pub fn holding(&self, kinds: Kinds) -> CellSet {
        let mut set = CellSet::new(self.geometry());
        let present = self.board.present(kinds);
        if set.is_listed()
            && !kinds.contains(Piece::NONE)
            && present.clone().all(|census| census.count == 1)
        {
            for census in present {
                set.insert(census.parity);
            }
        } else {
            for census in present {
                set.add_words(census.plane.words());
            }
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
        let layers = (0..self.declared.len() as u16).map(Field::Layer);
        [Field::Pieces]
            .into_iter()
            .chain(marks)
            .chain(self.fence_fields())
            .chain((0..self.deepest() as u16).map(Field::Buried))
            .chain(layers)
            .chain((0..self.states.len() as u16).map(Field::State))
    }

    #[inline(always)]
    pub fn get(&self, field: Field, index: Index) -> i64 {
        match field {
            Field::Pieces => self.piece(index).0.into(),
            Field::Mark(mark) => self.has_mark(index, mark).into(),
            Field::Fence(fence, side) => self.has_fence(index, fence, side).into(),
            Field::Buried(depth) => self.board.buried.get(index, depth).0.into(),
            Field::Layer(slot) => self.layer(slot).numbers()[index as usize],
            Field::State(slot) => self.states[usize::from(slot)],
        }
    }

    #[inline(always)]
    pub fn set(&mut self, field: Field, index: Index, value: i64) {
        let was = self.get(field, index);
        if was != value {
            self.overwrite(field, index, value);
            self.log(JournalEntry::Change(Change { field, index, was }));
        }
    }

    /// Puts in another value than the one that is there, and not in the journal.
    #[inline(always)]
    fn overwrite(&mut self, field: Field, index: Index, value: i64) {
        if self.record.is_some() && field.is_on_cells() {
            let was = self.get(field, index);
            if let Some(record) = &mut self.record {
                record.change(field, index, [was, value]);
            }
        }
        match field {
            Field::Pieces => self.board.set_piece(index, Piece(value as u8)),
            Field::Mark(mark) => self.board.marks[usize::from(mark.0)].toggle(index),
            Field::Fence(fence, side) => self.board.fences[fence.plane(side)].toggle(index),
            Field::Buried(depth) => self.board.buried.set(index, depth, Piece(value as u8)),
            Field::Layer(slot) => self.board.set_number(slot, index, value),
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

    /// Gives a state of any type its value.
    pub fn assign(&mut self, slot: usize, value: Value) {
        match value.scalar() {
            Some(_) => self.set_state(slot, value.word()),
            None => self.set_value(slot as u16, value),
        }
    }

    pub fn set_value(&mut self, slot: u16, value: Value) {
        let old = self.swap_value((slot, value));
        self.old_values.push(old);
        self.log(JournalEntry::Value);
    }

    fn swap_value(&mut self, (slot, value): (u16, Value)) -> (u16, Value) {
        (slot, std::mem::replace(self.value_mut(slot), value))
    }

    /// Adds the board as it stands to the record, if one is kept.
    #[inline(always)]
    pub fn note(&mut self, player: u8, stage: MoveKind) {
        if let Some(record) = &self.record {
            self.replay(record.now(player, stage));
        }
    }

    pub fn replay(&mut self, played: Played) {
        if let Some(record) = &mut self.record {
            record.push(played);
        }
        self.log(JournalEntry::Played);
    }

    #[inline(always)]
    fn log(&mut self, entry: JournalEntry) {
        // Doubling would ask for more at once than the budget has made sure of.
        if self.journal.len() == self.journal.capacity() {
            self.journal.reserve_exact((self.journal.len() / 4).max(64));
        }
        self.journal.push(entry);
    }

    /// Makes room in the journal for many changes at once, if the system has it.
    pub fn reserve_changes(&mut self, count: usize) -> Result<(), TryReserveError> {
        let has_room = self.journal.capacity() - self.journal.len() >= count;
        if has_room {
            Ok(())
        } else {
            self.journal
                .try_reserve_exact(count.max(self.journal.len() / 4))
        }
    }

    /// Swaps the board for an empty one.
    pub fn replace_board(&mut self, geometry: Geometry) {
        let mut board = Board::new(geometry, self.stock());
        for &number in &self.declared {
            board.add_layer(number);
        }
        self.swap_in(board);
    }

    fn swap_in(&mut self, board: Board) {
        self.old_boards
            .push(std::mem::replace(&mut self.board, board));
        self.log(JournalEntry::Board);
    }

    #[inline]
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            changes: self.journal.len() as u32,
            turn: self.turn,
            status: self.status,
        }
    }

    #[inline]
    pub fn rewind(&mut self, to: Checkpoint) {
        while self.journal.len() > to.changes as usize {
            match self.journal.pop() {
                Some(JournalEntry::Change(Change { field, index, was })) => {
                    self.overwrite(field, index, was)
                }
                Some(JournalEntry::Played) => _ = self.unplay(),
                Some(JournalEntry::Value) => _ = self.restore_value(),
                Some(JournalEntry::Line) => _ = self.restore_line(),
                Some(JournalEntry::Board) | None => self.restore_board(),
            }
        }
        self.turn = to.turn;
        self.status = to.status;
    }

    /// Rewinds, and keeps what [`Self::redo`] needs to come forward again.
    pub fn undo(&mut self, to: Checkpoint) -> Future {
        let mut future = Future {
            entries: Vec::new(),
            boards: Vec::new(),
            values: Vec::new(),
            played: Vec::new(),
            lines: Vec::new(),
        };
        for entry in self
            .journal
            .split_off(to.changes as usize)
            .into_iter()
            .rev()
        {
            future.entries.push(match entry {
                JournalEntry::Change(change) => {
                    let was = self.get(change.field, change.index);
                    self.overwrite(change.field, change.index, change.was);
                    JournalEntry::Change(Change { was, ..change })
                }
                JournalEntry::Played => {
                    future.played.extend(self.unplay());
                    entry
                }
                JournalEntry::Value => {
                    future.values.extend(self.restore_value());
                    entry
                }
                JournalEntry::Line => {
                    future.lines.extend(self.restore_line());
                    entry
                }
                JournalEntry::Board => {
                    future.boards.extend(
                        self.old_boards
                            .pop()
                            .map(|old| std::mem::replace(&mut self.board, old)),
                    );
                    entry
                }
            });
        }
        self.rewind(to);
        future
    }

    /// Makes the changes again, so that the checkpoints among them may be used again.
    pub fn redo(
        &mut self,
        Future {
            entries,
            mut boards,
            mut values,
            mut played,
            mut lines,
        }: Future,
    ) {
        for entry in entries.into_iter().rev() {
            match entry {
                JournalEntry::Change(Change { field, index, was }) => self.set(field, index, was),
                JournalEntry::Played => {
                    if let Some(played) = played.pop() {
                        self.replay(played);
                    }
                }
                JournalEntry::Value => {
                    if let Some((slot, value)) = values.pop() {
                        self.set_value(slot, value);
                    }
                }
                JournalEntry::Line => {
                    if let Some(line) = lines.pop() {
                        self.set_line(line);
                    }
                }
                JournalEntry::Board => {
                    if let Some(board) = boards.pop() {
                        self.swap_in(board);
                    }
                }
            }
        }
    }

    #[inline(never)]
    fn unplay(&mut self) -> Option<Played> {
        self.record.as_mut()?.pop()
    }

    /// Gives what it replaces.
    #[cold]
    fn restore_value(&mut self) -> Option<(u16, Value)> {
        self.old_values.pop().map(|old| self.swap_value(old))
    }

    #[cold]
    fn restore_board(&mut self) {
        if let Some(board) = self.old_boards.pop() {
            self.board = board;
        }
    }

    /// Empties the journal. No earlier checkpoint may be used afterwards.
    #[inline(always)]
    pub fn forget(&mut self) {
        self.journal.clear();
        if self.record.is_some()
            || !self.old_boards.is_empty()
            || !self.old_values.is_empty()
            || !self.old_lines.is_empty()
        {
            self.forget_the_rest();
        }
    }

    #[inline(never)]
    fn forget_the_rest(&mut self) {
        self.old_boards.clear();
        self.old_values.clear();
        self.old_lines.clear();
        if let Some(record) = &mut self.record {
            record.forget();
        }
    }

    /// Keeps only the net changes since a checkpoint, which is then the latest that may be used.
    pub fn compact(&mut self, since: Checkpoint) {
        let Some(net) = self.differences(since) else {
            return;
        };
        let values = self.replaced_values(since);
        self.old_values.truncate(self.values_before(since));
        let played: Vec<JournalEntry> = self
            .journal
            .drain(since.changes as usize..)
            .filter(|entry| matches!(entry, JournalEntry::Played | JournalEntry::Line))
            .collect();
        self.journal.extend(played);
        self.journal.extend(
            net.into_iter()
                .map(JournalEntry::Change)
                .chain(values.iter().map(|_| JournalEntry::Value)),
        );
        self.old_values.extend(values);
    }

    /// The same position with an empty journal.
    pub fn snapshot(&self) -> Self {
        Self {
            record: self.record.clone(),
            line: self.line.clone(),
            ..self.without_past()
        }
    }

    /// The same, without the record and the line of play.
    pub fn without_past(&self) -> Self {
        Self {
            board: self.board.clone(),
            states: self.states.clone(),
            values: self.values.clone(),
            declared: self.declared.clone(),
            turn: self.turn,
            status: self.status,
            ..Self::default()
        }
    }

    /// How much of `old_values` is from before a checkpoint.
    fn values_before(&self, since: Checkpoint) -> usize {
        let entries = self
            .journal
            .get(since.changes as usize..)
            .filter(|_| !self.old_values.is_empty());
        self.old_values.len()
            - entries
                .into_iter()
                .flatten()
                .filter(|entry| matches!(entry, JournalEntry::Value))
                .count()
    }

    /// Each state that has been given a value since a checkpoint, in order, with what it held then.
    pub fn replaced_values(&self, since: Checkpoint) -> Vec<(u16, Value)> {
        let mut old = self.old_values[self.values_before(since)..].to_vec();
        old.sort_by_key(|old| old.0);
        old.dedup_by_key(|old| old.0);
        old
    }

    /// Each change to a field since a checkpoint, in order, though a later one may have taken it
    /// back.
    pub fn changes(&self, since: Checkpoint) -> impl Iterator<Item = Change> {
        let entries = self.journal.iter().skip(since.changes as usize);
        entries.filter_map(|entry| {
            if let JournalEntry::Change(change) = entry {
                Some(*change)
            } else {
                None
            }
        })
    }

    /// The net changes to the fields since a checkpoint, by field and then by index. `None` if the
    /// board itself was replaced.
    pub fn differences(&self, since: Checkpoint) -> Option<Vec<Change>> {
        let mut changes = Vec::new();
        for entry in self.journal.get(since.changes as usize..)? {
            match entry {
                JournalEntry::Change(change) => changes.push(*change),
                JournalEntry::Value | JournalEntry::Played | JournalEntry::Line => {}
                JournalEntry::Board => return None,
            }
        }
        // The sort is stable, so the first entry about each place is the oldest.
        changes.sort_by_key(|change| (change.field, change.index));
        changes.dedup_by_key(|change| (change.field, change.index));
        changes.retain(|change| self.get(change.field, change.index) != change.was);
        Some(changes)
    }

    /// Tells of each field of each cell in which another position on the same board differs.
    pub fn each_difference(&self, other: &Self, mut visit: impl FnMut(Field, Index)) {
        let deeper = if other.deepest() > self.deepest() {
            other
        } else {
            self
        };
        for field in deeper.fields().filter(|field| field.is_on_cells()) {
            let [one, two] = [&self.board, &other.board];
            let is_same = match field {
                Field::Pieces => one.pieces == two.pieces,
                Field::Mark(mark) => {
                    one.marks[usize::from(mark.0)].words() == two.marks[usize::from(mark.0)].words()
                }
                Field::Fence(fence, side) => {
                    one.fences[fence.plane(side)].words() == two.fences[fence.plane(side)].words()
                }
                Field::Layer(slot) => self.layer(slot).numbers() == other.layer(slot).numbers(),
                Field::Buried(_) | Field::State(_) => false,
            };
            if is_same {
                continue;
            }
            for index in self
                .geometry()
                .indices()
                .filter(|&index| self.get(field, index) != other.get(field, index))
            {
                visit(field, index);
            }
        }
    }

    /// The cells that differ from those at a checkpoint.
    pub fn changed_cells(&self, since: Checkpoint) -> CellSet {
        let changes = self.differences(since).into_iter().flatten();
        CellSet::of(
            self.geometry(),
            changes
                .filter(|change| change.field.is_on_cells())
                .map(|change| change.index),
        )
    }
}

/// Positions are the same if a move would find them so, but for the record.
impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity() && self.contents().eq(other.contents())
    }
}

impl Eq for Position {}

impl Hash for Position {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.turn.hash(hasher);
        for word in self.contents() {
            word.hash(hasher);
        }
    }
}

impl Position {
    fn identity(&self) -> (Geometry, u8, Option<Outcome>, &[Value]) {
        let outcome = if let Status::Over(outcome) = self.status {
            Some(outcome)
        } else {
            None
        };
        (self.geometry(), self.turn, outcome, &self.values)
    }

    /// The word of each field at each place.
    fn contents(&self) -> impl Iterator<Item = i64> {
        let places = |field: Field| {
            0..if field.is_on_cells() {
                self.geometry().size() as Index
            } else {
                1
            }
        };
        self.fields()
            .flat_map(move |field| places(field).map(move |index| self.get(field, index)))
    }

    /// The boards that `repeats` would count, each by how it differs from this one and who left it,
    /// in no useful order.
    pub fn earlier(&self) -> Vec<(BoardKey, u8)> {
        let Some(record) = &self.record else {
            return Vec::new();
        };
        let turns = record
            .moves()
            .filter(|played| played.kind != MoveKind::Midway);
        let difference = |key: BoardKey| key.wrapping_sub(record.key());
        let mut earlier: Vec<_> = turns
            .map(|played| (difference(played.key), played.player))
            .collect();
        earlier.sort_unstable();
        earlier
    }
}

impl Checkpoint {
    pub fn turn(self) -> u8 {
        self.turn
    }
}
