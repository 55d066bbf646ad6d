//! The commands that can be undone, and the way back to a savepoint.
//!
//! Opening a savepoint does not copy the position. While one is open, whatever would put it out of
//! the journal's reach is first set aside: an `undo` keeps the changes that it takes back, and a
//! new board, piece or state keeps the old position whole.

use crate::model::position::{Checkpoint, Future, Position, Status};

#[derive(Clone, Default)]
pub(super) struct History {
    /// Where each command began.
    commands: Vec<Checkpoint>,
    /// So many of them were made under rules that have since changed.
    stale: usize,
    open: Option<WayBack>,
}

#[derive(Clone)]
pub(super) struct WayBack {
    start: Checkpoint,
    stale: usize,
    /// The earliest point that the position has gone back to, and how many commands there were
    /// then.
    floor: (Checkpoint, usize),
    /// What was undone to get there, the first undone first, and where its commands began.
    undone: Vec<(Future, Vec<Checkpoint>)>,
    /// How things stood when the journal stopped leading back.
    whole: Option<Box<(Position, Vec<Checkpoint>)>>,
}

impl History {
    pub fn count(&self) -> usize {
        self.commands.len()
    }

    #[inline]
    pub fn push(&mut self, began: Checkpoint) {
        self.commands.push(began);
    }

    /// Takes back all but the first `kept` commands.
    pub fn undo(&mut self, kept: usize, position: &mut Position) {
        let Some(&(mut first)) = self.commands.get(kept) else {
            return;
        };
        if kept < self.stale {
            first.status = Status::Unknown;
            self.stale = kept;
        }
        if let Some(way) = self
            .open
            .as_mut()
            .filter(|way| way.whole.is_none() && kept < way.floor.1)
        {
            position.rewind(way.floor.0);
            way.undone.push((
                position.undo(first),
                self.commands[kept..way.floor.1].to_vec(),
            ));
            way.floor = (first, kept);
        }
        self.commands.truncate(kept);
        position.rewind(first);
    }

    /// The rules have changed, so what was known about who has won or is stuck will not hold after
    /// an `undo`.
    pub fn outdate(&mut self) {
        self.stale = self.commands.len();
    }

    /// To be called before the position is changed in a way that its journal does not record.
    #[inline]
    pub fn preserve(&mut self, position: &Position) {
        if let Some(way) = &mut self.open {
            way.whole
                .get_or_insert_with(|| Box::new((position.clone(), self.commands.clone())));
        }
    }

    #[inline(always)]
    pub fn forget(&mut self, position: &mut Position) {
        if self.open.is_some() {
            self.preserve(position);
        }
        position.forget();
        self.commands.clear();
        self.stale = 0;
    }

    /// Opens a savepoint. Gives the one that was open, for [`Self::close`].
    pub fn open(&mut self, position: &Position) -> Option<WayBack> {
        let start = position.checkpoint();
        let floor = (start, self.commands.len());
        self.open.replace(WayBack {
            start,
            stale: self.stale,
            floor,
            undone: Vec::new(),
            whole: None,
        })
    }

    /// Closes the open savepoint, and gives the way back to it. An `outer` one is of use again only
    /// once that is taken.
    pub fn close(&mut self, outer: Option<WayBack>) -> WayBack {
        std::mem::replace(&mut self.open, outer)
            .unwrap_or_else(|| unreachable!("no savepoint is open"))
    }

    /// Since the savepoint was closed, the position must have been left alone, or brought back to
    /// where it was.
    pub fn go_back(&mut self, way: WayBack, position: &mut Position) {
        if let Some(whole) = way.whole {
            (*position, self.commands) = *whole;
        }
        position.rewind(way.floor.0);
        self.commands.truncate(way.floor.1);
        for (future, commands) in way.undone.into_iter().rev() {
            position.redo(future);
            self.commands.extend(commands);
        }
        position.rewind(way.start);
        self.stale = way.stale;
    }
}
