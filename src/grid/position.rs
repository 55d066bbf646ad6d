//! A position, with the journal that can take any change back.
//!
//! One journal serves refusal, `why`, `undo` and search: take a [`Checkpoint`], change things, and either keep the
//! result or [`Position::rewind`].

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
    /// A bit for each cell and kind. A change toggles the old kind's bit and the new one's, so the plane of
    /// [`Piece::NONE`], which starts clear, holds the occupied cells.
    planes: Vec<u64>,
    /// For each kind, how many there are and the exclusive or of their indices: the cell itself, if there is one.
    census: Vec<(u32, Index)>,
    mark_planes: Vec<u64>,
}

impl Board {
    fn new(geometry: Geometry, kinds: usize, marks: usize) -> Self {
        let mut census = vec![(0, 0); kinds + 1];
        census[0].0 = geometry.size() as u32;
        let planes = |count: usize| vec![0; count * geometry.words()];
        Self {
            geometry,
            pieces: vec![0; geometry.size()],
            planes: planes(kinds + 1),
            census,
            mark_planes: planes(marks),
        }
    }

    fn make_room(&mut self, kinds: usize, marks: usize) {
        self.census.resize(kinds + 1, (0, 0));
        self.planes.resize((kinds + 1) * self.geometry.words(), 0);
        self.mark_planes.resize(marks * self.geometry.words(), 0);
    }

    #[inline(always)]
    fn set_piece(&mut self, index: Index, piece: Piece) -> Piece {
        let old = Piece(std::mem::replace(&mut self.pieces[index as usize], piece.0));
        for (kind, change) in [(old, u32::MAX), (piece, 1)] {
            self.planes[kind.number() * self.geometry.words() + index as usize / 64] ^= 1 << (index % 64);
            let (count, cells) = &mut self.census[kind.number()];
            (*count, *cells) = (count.wrapping_add(change), *cells ^ index);
        }
        old
    }

    fn mark_word(&self, index: Index, mark: Mark) -> usize {
        usize::from(mark.0) * self.geometry.words() + index as usize / 64
    }

    fn toggle_mark(&mut self, index: Index, mark: Mark) {
        let word = self.mark_word(index, mark);
        self.mark_planes[word] ^= 1 << (index % 64);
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
        self.board.census.len() - 1
    }

    pub fn mark_count(&self) -> usize {
        self.board.mark_planes.len() / self.geometry().words()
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
        self.board.mark_planes[self.board.mark_word(index, mark)] >> (index % 64) & 1 != 0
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
        let counts = (0..).zip(&self.board.census).filter(|&(kind, _)| kinds.contains(Piece(kind)));
        counts.map(|(_, &(count, _))| count as usize).sum()
    }

    /// The one cell that holds a kind, or else how many do.
    #[inline]
    pub fn locate(&self, piece: Piece) -> Result<Index, u32> {
        match self.board.census[piece.number()] {
            _ if piece == Piece::NONE => Err(0),
            (1, index) => Ok(index),
            (count, _) => Err(count),
        }
    }

    pub fn holding(&self, kinds: Kinds) -> CellSet {
        let (geometry, board) = (self.geometry(), &self.board);
        let present = |&kind: &usize| kinds.contains(Piece(kind as u8)) && board.census[kind].0 > 0;
        let pieces = || (1..board.census.len()).filter(present);
        if !present(&0) && pieces().all(|kind| board.census[kind].0 == 1) {
            return CellSet::of(geometry, pieces().map(|kind| board.census[kind].1));
        }
        CellSet::from_words(geometry, |n| {
            let empty = if present(&0) { !board.planes[n] } else { 0 };
            pieces().fold(empty, |word, kind| word | board.planes[kind * geometry.words() + n])
        })
    }

    pub fn marked(&self, mark: Mark) -> CellSet {
        let start = self.board.mark_word(0, mark);
        CellSet::from_words(self.geometry(), |n| self.board.mark_planes[start + n])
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
