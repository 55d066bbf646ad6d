//! A position, with the journal that can take any change back.
//!
//! One journal serves refusal, `why`, `undo` and search: take a [`Checkpoint`], change things, and either keep the
//! result or [`Position::rewind`].

use super::plane::{self, Plane};
use super::{CellSet, Geometry, Index, Kinds, Mark, Piece};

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
enum Change {
    Piece(Index, Piece),
    Mark(Index, Mark),
    /// The old value is on `old_states`.
    State(u16),
    /// The old board is on `old_boards`.
    Board,
}

/// One way in which a position differs from an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Difference {
    Piece { index: Index, was: Piece },
    Mark { index: Index, mark: Mark },
    State { slot: usize, was: i64 },
}

#[derive(Clone)]
struct Board {
    geometry: Geometry,
    pieces: Vec<u8>,
    /// The cells of each kind, the empty ones first.
    kinds: Vec<Census>,
    marks: Vec<Plane>,
}

#[derive(Clone)]
struct Census {
    plane: Plane,
    count: u32,
    /// The exclusive or of their indices: the cell itself, if there is one.
    parity: Index,
}

impl Board {
    fn new(geometry: Geometry, kinds: usize, marks: usize) -> Self {
        let mut all = vec![!0; geometry.words()];
        all[geometry.words() - 1] >>= geometry.words() * 64 - geometry.size();
        let empty = Census { plane: Plane::new(all), count: geometry.size() as u32, parity: 0 };
        let mut board = Self { geometry, pieces: vec![0; geometry.size()], kinds: vec![empty], marks: Vec::new() };
        board.make_room(kinds, marks);
        board
    }

    fn make_room(&mut self, kinds: usize, marks: usize) {
        let plane = || Plane::new(vec![0; self.geometry.words()]);
        self.kinds.resize_with(kinds + 1, || Census { plane: plane(), count: 0, parity: 0 });
        self.marks.resize_with(marks, plane);
    }

    #[inline(always)]
    fn set_piece(&mut self, index: Index, piece: Piece) -> Piece {
        let old = Piece(std::mem::replace(&mut self.pieces[index as usize], piece.0));
        for (kind, change) in [(old, u32::MAX), (piece, 1)] {
            let census = &mut self.kinds[kind.number()];
            census.plane.toggle(index);
            (census.count, census.parity) = (census.count.wrapping_add(change), census.parity ^ index);
        }
        old
    }

    fn toggle_mark(&mut self, index: Index, mark: Mark) {
        self.marks[usize::from(mark.0)].toggle(index);
    }

    /// Those of the kinds that are on the board.
    #[inline(always)]
    fn present(&self, kinds: Kinds) -> impl Iterator<Item = &Census> + Clone {
        kinds.iter().map_while(|piece| self.kinds.get(piece.number())).filter(|census| census.count > 0)
    }
}

#[derive(Clone)]
pub(crate) struct Position {
    board: Board,
    states: Vec<i64>,
    pub turn: u8,
    pub status: Status,
    journal: Vec<Change>,
    old_states: Vec<i64>,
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
            old_states: Vec::new(),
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

    #[inline(always)]
    pub fn set_piece(&mut self, index: Index, piece: Piece) {
        let old = self.board.set_piece(index, piece);
        if old != piece {
            self.record(Change::Piece(index, old));
        }
    }

    pub fn set_mark(&mut self, index: Index, mark: Mark, present: bool) {
        if self.has_mark(index, mark) != present {
            self.board.toggle_mark(index, mark);
            self.record(Change::Mark(index, mark));
        }
    }

    pub fn set_state(&mut self, slot: usize, value: i64) {
        if self.states[slot] != value {
            self.old_states.push(std::mem::replace(&mut self.states[slot], value));
            self.journal.push(Change::State(slot as u16));
        }
    }

    #[inline(always)]
    fn record(&mut self, change: Change) {
        // Doubling would ask for more at once than the budget has made sure of.
        if self.journal.len() == self.journal.capacity() {
            self.journal.reserve_exact((self.journal.len() / 4).max(64));
        }
        self.journal.push(change);
    }

    /// Swaps the board for an empty one.
    pub fn replace_board(&mut self, geometry: Geometry) {
        let board = Board::new(geometry, self.kind_count(), self.mark_count());
        self.old_boards.push(std::mem::replace(&mut self.board, board));
        self.journal.push(Change::Board);
    }

    #[inline]
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { changes: self.journal.len() as u32, turn: self.turn, status: self.status }
    }

    #[inline]
    pub fn rewind(&mut self, to: Checkpoint) {
        while self.journal.len() > to.changes as usize {
            match self.journal.pop() {
                Some(Change::Piece(index, old)) => _ = self.board.set_piece(index, old),
                Some(Change::Mark(index, mark)) => self.board.toggle_mark(index, mark),
                Some(Change::State(slot)) => self.states[usize::from(slot)] = self.old_states.pop().unwrap_or(0),
                Some(Change::Board) | None => self.restore_board(),
            }
        }
        (self.turn, self.status) = (to.turn, to.status);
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
        self.old_states.clear();
        self.old_boards.clear();
    }

    /// Keeps only the net changes since a checkpoint, which is then the latest that may be used.
    pub fn compact(&mut self, since: Checkpoint) {
        let Some(net) = self.differences(since) else { return };
        let states =
            self.journal.drain(since.changes as usize..).filter(|change| matches!(change, Change::State(_))).count();
        self.old_states.truncate(self.old_states.len() - states);
        for difference in net {
            self.journal.push(match difference {
                Difference::Piece { index, was } => Change::Piece(index, was),
                Difference::Mark { index, mark } => Change::Mark(index, mark),
                Difference::State { slot, was } => {
                    self.old_states.push(was);
                    Change::State(slot as u16)
                }
            });
        }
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

    /// The net changes since a checkpoint: pieces, marks, then states, each in order.
    /// `None` if the board itself was replaced.
    pub fn differences(&self, since: Checkpoint) -> Option<Vec<Difference>> {
        let changes = self.journal.get(since.changes as usize..)?;
        let mut old_states = self.old_states.iter().rev();
        let mut found = Vec::with_capacity(changes.len());
        for change in changes.iter().rev() {
            found.push(match *change {
                Change::Piece(index, was) => Difference::Piece { index, was },
                Change::Mark(index, mark) => Difference::Mark { index, mark },
                Change::State(slot) => Difference::State { slot: slot.into(), was: *old_states.next()? },
                Change::Board => return None,
            });
        }
        let subject = |difference: &Difference| match *difference {
            Difference::Piece { index, .. } => (0, index),
            Difference::Mark { index, mark } => (1 + mark.0, index),
            Difference::State { slot, .. } => (u8::MAX, slot as u32),
        };
        // The sort is stable, so the last entry about each subject is the oldest.
        found.sort_by_key(subject);
        let net = found.chunk_by(|a, b| subject(a) == subject(b)).filter_map(|entries| {
            let oldest = entries[entries.len() - 1];
            let differs = match oldest {
                Difference::Piece { index, was } => self.piece(index) != was,
                Difference::Mark { .. } => entries.len() % 2 == 1,
                Difference::State { slot, was } => self.states[slot] != was,
            };
            differs.then_some(oldest)
        });
        Some(net.collect())
    }

    /// The cells whose piece or marks differ from those at a checkpoint.
    pub fn changed_cells(&self, since: Checkpoint) -> CellSet {
        let cells = self.differences(since).into_iter().flatten().filter_map(|difference| match difference {
            Difference::Piece { index, .. } | Difference::Mark { index, .. } => Some(index),
            Difference::State { .. } => None,
        });
        CellSet::of(self.geometry(), cells)
    }
}

impl Checkpoint {
    pub fn turn(self) -> u8 {
        self.turn
    }
}
