//! Names that nothing declares, and that therefore read as cells off the board. `r2` is such a
//! cell, and beside a declared `r1` it is a slip of the hand.

use super::scope::Scope;
use crate::base::diagnostic::{Code, Problem, Sources, Span};
use crate::model::grid::Cell;

/// A stray cell is held against no more names than this, so that checking stays linear.
const MOST_COMPARED: usize = 256;

/// The cells that a world's code names, to be held against all of its boards and names once those
/// are known.
#[derive(Default)]
pub(super) struct NamedCells {
    /// Those that are off every board so far.
    doubtful: Vec<NamedCell>,
    /// The same, where a cell off the board makes sense.
    allowed: Vec<NamedCell>,
    /// The script's own names that look something like a cell's, whether or not they are still in
    /// sight.
    pub lookalikes: imbl::OrdSet<String>,
    extent: Extent,
}

type NamedCell = (Cell, Span);

/// The widest and the highest board. One whose size is worked out counts as the largest there can
/// be.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Extent(pub i64, pub i64);

impl Extent {
    fn holds(self, cell: Cell) -> bool {
        i64::from(cell.col) <= self.0 && i64::from(cell.row) <= self.1
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.max(other.1))
    }

    pub fn is_known(self) -> bool {
        self.0 != i64::MAX && self.1 != i64::MAX
    }
}

impl NamedCells {
    /// A REPL entry starts with the boards and the names of those before it.
    pub fn after(scope: &Scope) -> Self {
        Self {
            extent: scope.extent,
            lookalikes: scope.lookalikes.clone(),
            ..Self::default()
        }
    }

    pub fn note_name(&mut self, name: &str, span: Span, sources: &Sources) {
        if looks_like_a_cell(name) && !sources.get(span.source).is_library() {
            self.lookalikes.insert(name.into());
        }
    }

    pub fn note_board(&mut self, board: Extent) {
        self.extent = self.extent.with(board);
    }

    pub fn note_cell(&mut self, cell: Cell, span: Span) {
        if !self.extent.holds(cell) {
            self.doubtful.push((cell, span));
        }
    }

    /// Inside `span` a cell off the board makes sense: it is a rectangle's corner, or a test that
    /// it is refused.
    pub fn allow(&mut self, span: Span) {
        while let Some(named) = self.doubtful.pop_if(|named| span.contains(named.1)) {
            self.allowed.push(named);
        }
    }

    /// Ends a world. Gives an error for each slip, and a warning for each other cell that is on
    /// none of its boards.
    pub fn judge(&mut self, sources: &Sources) -> Vec<Problem> {
        let extent = std::mem::take(&mut self.extent);
        let doubtful = self.doubtful.drain(..).map(|cell| (cell, false));
        let mut cells: Vec<_> = doubtful
            .chain(self.allowed.drain(..).map(|cell| (cell, true)))
            .collect();
        cells.retain(|((cell, _), _)| !extent.holds(*cell) && extent != Extent::default());
        cells.sort_by_key(|((_, span), _)| *span);
        let mut problems = Vec::new();
        for ((_, span), is_allowed) in cells {
            let name = sources.text(span);
            match self
                .namesake(name)
                .or_else(|| self.neighbour(name).filter(|_| !is_allowed))
            {
                Some(meant) => problems.push(Problem::stray_cell(name, meant).at(span)),
                None if is_allowed => {}
                None => {
                    let message = format!(
                        "`{name}` is not a declared name, so it is a cell, and one off the board"
                    );
                    problems.push(Problem::new(Code::StrayCell, message).at(span).warning());
                }
            }
        }
        problems
    }

    /// The declared name with a cell's letters: the same, or else with another number or none.
    pub fn namesake(&self, cell: &str) -> Option<&str> {
        let letters = letters_of(cell);
        let family = self
            .lookalikes
            .range(letters.to_owned()..)
            .take_while(|name| letters_of(name) == letters);
        self.lookalikes
            .get(cell)
            .or(family.into_iter().next())
            .map(String::as_str)
    }

    /// A declared name with a number that is one keystroke from a cell's.
    fn neighbour(&self, cell: &str) -> Option<&str> {
        let numbered = self
            .lookalikes
            .iter()
            .take(MOST_COMPARED)
            .filter(|name| letters_of(name) != *name);
        numbered
            .map(String::as_str)
            .find(|name| strsim::osa_distance(&name.to_lowercase(), &cell.to_lowercase()) <= 1)
    }
}

fn letters_of(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit())
}

/// A single letter is like every cell of its column, so it tells nothing.
fn looks_like_a_cell(name: &str) -> bool {
    name.len() > 1 && letters_of(name).len() <= if letters_of(name) == name { 3 } else { 4 }
}
