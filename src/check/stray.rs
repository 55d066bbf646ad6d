//! Names that nothing declares, and that therefore read as cells off the board. `r2` is such a cell, and beside a
//! declared `r1` it is a slip of the hand.

use std::collections::BTreeSet;

use super::Checker;
use crate::diagnostic::{Code, Problem, Span};
use crate::grid::Cell;
use crate::ir::{Data, Effects, Expr, ExprKind, Type, Value};

/// A stray cell is held against no more names than this, so that checking stays linear.
const MOST_COMPARED: usize = 256;

/// The cells that a world's code names, to be held against all of its boards and names once those are known.
#[derive(Default)]
pub(super) struct NamedCells {
    /// Those that are off every board so far.
    doubtful: Vec<Named>,
    /// The same, where a cell off the board makes sense.
    allowed: Vec<Named>,
    /// The script's own names that look something like a cell's, whether or not they are still in sight.
    lookalikes: BTreeSet<String>,
    pub extent: Extent,
}

type Named = (Cell, Span);

/// The widest and the highest board. One whose size is worked out counts as the largest there can be.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Extent(i64, i64);

impl Extent {
    fn holds(self, cell: Cell) -> bool {
        i64::from(cell.col) <= self.0 && i64::from(cell.row) <= self.1
    }

    fn with(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.max(other.1))
    }

    fn is_known(self) -> bool {
        self.0 != i64::MAX && self.1 != i64::MAX
    }
}

impl NamedCells {
    /// A REPL entry starts with the boards of those before it.
    pub fn within(extent: Extent) -> Self {
        Self { extent, ..Self::default() }
    }

    /// The declared name with a cell's letters: the same, or else with another number or none.
    fn namesake(&self, cell: &str) -> Option<&str> {
        let letters = letters_of(cell);
        let family = self.lookalikes.range(letters.to_owned()..).take_while(|name| letters_of(name) == letters);
        self.lookalikes.get(cell).or(family.into_iter().next()).map(String::as_str)
    }

    /// A declared name with a number that is one keystroke from a cell's.
    fn neighbour(&self, cell: &str) -> Option<&str> {
        let numbered = self.lookalikes.iter().take(MOST_COMPARED).filter(|name| letters_of(name) != *name);
        numbered.map(String::as_str).find(|name| strsim::osa_distance(&name.to_lowercase(), &cell.to_lowercase()) <= 1)
    }
}

fn letters_of(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit())
}

/// A single letter is like every cell of its column, so it tells nothing.
fn looks_like_a_cell(name: &str) -> bool {
    name.len() > 1 && letters_of(name).len() <= if letters_of(name) == name { 3 } else { 4 }
}

impl Checker<'_> {
    pub(super) fn note_name(&mut self, name: &str, span: Span) {
        if looks_like_a_cell(name) && !self.sources.get(span.source).is_library() {
            self.named_cells.lookalikes.insert(name.into());
        }
    }

    /// Notes the names of earlier REPL entries.
    pub(super) fn note_known_names(&mut self) {
        let known = self.scope.names.iter().filter(|(name, _)| looks_like_a_cell(name));
        let known: Vec<(String, Span)> = known.map(|(name, binding)| (name.clone(), binding.span())).collect();
        known.iter().for_each(|(name, span)| self.note_name(name, *span));
    }

    pub(super) fn note_board(&mut self, size: Option<&[Expr; 2]>) {
        let length = |side: &Expr| match &side.kind {
            ExprKind::Const(Value::Int(length)) => Some(*length),
            ExprKind::Var(var) if var.global => self.scope.option_values.get(&var.slot)?.parse().ok(),
            _ => None,
        };
        let side = |n: usize| size.and_then(|size| length(&size[n])).unwrap_or(i64::MAX);
        let board = Extent(side(0), side(1));
        self.scope.extent = self.scope.extent.with(board);
        self.named_cells.extent = self.named_cells.extent.with(board);
    }

    /// A cell by its name. Where only the run can tell whether it is a slip, the run is asked to.
    pub(super) fn named_cell(&mut self, cell: Cell, name: &str, span: Span) -> Expr {
        let constant = Expr::constant(Value::Cell(cell), Type::Cell, span);
        if self.sources.get(span.source).is_library() {
            return constant;
        }
        if !self.named_cells.extent.holds(cell) {
            self.named_cells.doubtful.push((cell, span));
        }
        match self.named_cells.namesake(name) {
            Some(meant) if !self.scope.extent.is_known() => {
                let meant = Expr::constant(Value::text(meant), Type::Text, span);
                self.effect(Effects::READS, span);
                self.node(ExprKind::Builtin(Data::NamedCell.into(), Box::new([constant, meant])), Type::Cell, span)
            }
            _ => constant,
        }
    }

    /// Inside `span` a cell off the board makes sense: it is a rectangle's corner, or a test that it is refused.
    pub(super) fn allow_cells(&mut self, span: Span) {
        while let Some(named) = self.named_cells.doubtful.pop_if(|named| span.contains(named.1)) {
            self.named_cells.allowed.push(named);
        }
    }

    /// Ends a world.
    pub(super) fn judge_cells(&mut self) {
        let named = std::mem::take(&mut self.named_cells);
        let doubtful = named.doubtful.iter().map(|cell| (cell, false));
        let mut cells: Vec<_> = doubtful.chain(named.allowed.iter().map(|cell| (cell, true))).collect();
        cells.retain(|((cell, _), _)| !named.extent.holds(*cell) && named.extent != Extent::default());
        cells.sort_by_key(|((_, span), _)| *span);
        for (&(_, span), is_allowed) in cells {
            let name = self.sources.text(span);
            match named.namesake(name).or_else(|| named.neighbour(name).filter(|_| !is_allowed)) {
                Some(meant) => self.report(Problem::stray_cell(name, meant).at(span)),
                None if is_allowed => {}
                None => {
                    let message = format!("`{name}` is not a declared name, so it is a cell, and one off the board");
                    self.lint(Problem::new(Code::StrayCell, message), span);
                }
            }
        }
        self.named_cells.lookalikes = named.lookalikes;
        self.program.lints.sort_by_key(Problem::span);
    }
}
