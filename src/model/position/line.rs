//! The line of play since the last edit, from which what each player knows is worked out.

use std::sync::Arc;

use super::{JournalEntry, Position};
use crate::model::value::Move;

/// Cheap to copy.
#[derive(Clone, Default)]
pub(crate) struct Line {
    /// Where its first move was made, and under which edition of the rules. `None` until there is
    /// one.
    start: Option<(Arc<Position>, u64)>,
    last: Option<Arc<Link>>,
}

struct Link {
    one: Move,
    earlier: Option<Arc<Self>>,
}

/// In a loop, since a long line would overflow the stack.
impl Drop for Link {
    fn drop(&mut self) {
        while let Some(mut earlier) = self.earlier.take().and_then(Arc::into_inner) {
            self.earlier = earlier.earlier.take();
        }
    }
}

impl Position {
    /// Where the line began, and its moves. A change of the rules starts it afresh, as an edit
    /// does.
    pub fn line_of_play(&self, edition: u64) -> (Self, Vec<Move>) {
        let (start, last) = match &self.line {
            Some(Line {
                start: Some((start, began_in)),
                last,
            }) if *began_in == edition => (&**start, last.as_deref()),
            _ => (self, None),
        };
        let links = std::iter::successors(last, |link| link.earlier.as_deref());
        let mut moves: Vec<Move> = links.map(|link| link.one.clone()).collect();
        moves.reverse();
        (start.without_line(), moves)
    }

    pub fn without_line(&self) -> Self {
        Self {
            record: self.record.clone(),
            ..self.without_past()
        }
    }

    /// The line that a move made now would go on, if one is kept.
    pub fn line_so_far(&self, edition: u64) -> Option<Line> {
        let line = self.line.as_ref()?;
        if line.start.as_ref().is_some_and(|start| start.1 == edition) {
            return Some(line.clone());
        }
        Some(Line {
            start: Some((Arc::new(self.without_line()), edition)),
            last: None,
        })
    }

    pub fn extend_line(&mut self, Line { start, last }: Line, one: Move) {
        self.set_line(Line {
            start,
            last: Some(Arc::new(Link { one, earlier: last })),
        });
    }

    /// Keeps a line from now on, with no move in it yet.
    pub fn restart_line(&mut self) {
        if self.line.get_or_insert_default().start.is_some() {
            self.set_line(Line::default());
        }
    }

    pub(super) fn set_line(&mut self, line: Line) {
        let old = self.line.replace(line);
        self.old_lines.push(old.unwrap_or_default());
        self.log(JournalEntry::Line);
    }

    /// Gives what it replaces.
    #[cold]
    pub(super) fn restore_line(&mut self) -> Option<Line> {
        let old = self.old_lines.pop()?;
        self.line.replace(old)
    }
}
