//! Diagrams of boards with holes or hexagons. A line holds its row's cells in order, however they
//! are spaced.

use super::{Diagram, DiagramReader, Fault, TextLine, lettered_columns, strip_number};
use crate::base::diagnostic::{Code, Problem};
use crate::base::wording;
use crate::model::grid::Index;
use crate::model::notation::Content;

/// What people draw paths and holes with.
const SCENERY: [&str; 6] = ["-", "|", "/", "\\", "×", "#"];

/// A cell's character or pile, and its offset in the text.
type Symbol<'t> = (usize, &'t str);

impl DiagramReader<'_> {
    pub(super) fn shaped(&self, lines: &[TextLine]) -> Result<Diagram, Fault> {
        let board = self.board;
        let rows: Vec<u32> = (0..board.height)
            .filter(|&line| board.indices_in(line).next().is_some())
            .collect();
        let lines = self.rows_among(lines, rows.len());
        if lines.len() != rows.len() {
            let found = wording::counted(lines.len(), "row");
            let problem = Problem::new(
                Code::BadDiagram,
                format!("the diagram has {found}, but the board has {}", rows.len()),
            );
            let (at, line) = lines
                .get(rows.len())
                .or(lines.last())
                .copied()
                .unwrap_or((0, ""));
            return Err((
                problem.help("write a line for each row that has cells"),
                at..at + line.len(),
            ));
        }
        let mut diagram = Diagram::empty(board);
        for (row, line) in rows.into_iter().zip(lines) {
            for (index, (at, symbol)) in self.cells_of(row, line)? {
                diagram.put(
                    index,
                    self.entry(symbol)
                        .map_err(|problem| (problem, at..at + symbol.len()))?,
                );
            }
        }
        Ok(diagram)
    }

    fn is_scenery(&self, symbol: &str) -> bool {
        let may_be_fence = symbol != "#" && !self.legend.fences.is_empty();
        symbol.trim().is_empty()
            || (SCENERY.contains(&symbol) && self.content(symbol).is_none() && !may_be_fence)
    }

    fn visible<'t>(&self, line: TextLine<'t>) -> Vec<Symbol<'t>> {
        self.symbols(line)
            .filter(|(_, symbol)| !self.is_scenery(symbol))
            .collect()
    }

    /// Leaves out what is only labels, paths or space.
    fn rows_among<'t>(&self, lines: &[TextLine<'t>], wanted: usize) -> Vec<TextLine<'t>> {
        let board = self.board;
        let is_header = |line: &TextLine| lettered_columns(line.1) == Some(board.width);
        let labels_nothing = |line: &TextLine| {
            let label: String = self
                .visible(*line)
                .into_iter()
                .map(|symbol| symbol.1)
                .collect();
            let row = label
                .parse()
                .ok()
                .filter(|row| (1..=board.height).contains(row));
            row.is_some_and(|row| board.indices_in(board.line_of(row)).next().is_none())
        };
        // Where a space is a cell, a line of them may be a row.
        let mut lines = lines.to_vec();
        if self.space.is_some() && lines.len() == wanted {
            return lines;
        }
        lines.retain(|&line| !self.visible(line).is_empty());
        if lines.len() > wanted {
            lines.retain(|line| !labels_nothing(line));
        }
        if lines.len() > wanted && is_header(&lines[0]) {
            lines.remove(0);
        }
        if lines.len() > wanted {
            lines.pop_if(|last| is_header(last));
        }
        lines
    }

    fn cells_of<'t>(
        &self,
        row: u32,
        line: TextLine<'t>,
    ) -> Result<Vec<(Index, Symbol<'t>)>, Fault> {
        let cells: Vec<Index> = self.board.indices_in(row).collect();
        let number = self.board.row_of(row).to_string();
        let left = strip_number(line, &number, true);
        let both = left.and_then(|line| strip_number(line, &number, false));
        let readings = [Some(line), left, strip_number(line, &number, false), both]
            .into_iter()
            .flatten();
        let is_known =
            |symbols: &Vec<Symbol>| symbols.iter().all(|symbol| self.entry(symbol.1).is_ok());
        let in_order = || {
            readings
                .clone()
                .map(|line| self.visible(line))
                .filter(|symbols| symbols.len() == cells.len())
        };
        let by_columns = || readings.clone().find_map(|line| self.by_columns(row, line));
        // One that has a stray character is kept for last, to have that pointed at.
        let symbols = in_order()
            .find(is_known)
            .or_else(by_columns)
            .or_else(|| in_order().next());
        let Some(symbols) = symbols else {
            let found = wording::counted(self.visible(left.unwrap_or(line)).len(), "cell");
            let message = format!(
                "this row has {found}, but row {number} of the board has {}",
                cells.len()
            );
            let problem = Problem::new(Code::BadDiagram, message)
                .help("write only the cells that the board has");
            return Err((problem, line.0..line.0 + line.1.len()));
        };
        Ok(cells.into_iter().zip(symbols).collect())
    }

    /// A line with a character for each column, and nothing in the holes.
    fn by_columns<'t>(&self, row: u32, line: TextLine<'t>) -> Option<Vec<Symbol<'t>>> {
        let width = self.board.width as usize;
        let mut symbols: Vec<Symbol> = self.symbols((line.0, line.1.trim_end())).collect();
        if self.space.is_none() {
            symbols.retain(|symbol| !symbol.1.trim().is_empty());
        } else if symbols.len() < width {
            symbols.resize(width, (line.0, " "));
        }
        (symbols.len() == width).then_some(())?;
        let mut cells = Vec::new();
        for (column, symbol) in (0..).zip(symbols) {
            if self.board.has(self.board.at(column, row)) {
                self.entry(symbol.1).ok()?;
                cells.push(symbol);
            } else if !self.is_scenery(symbol.1) && self.content(symbol.1) != Some(Content::EMPTY) {
                return None;
            }
        }
        Some(cells)
    }
}
