//! The short forms of instructions on single cells of the board.

use cranelift_codegen::ir::Value;

use super::builder::Address;
use super::layout::SHARED;
use super::translate::Translator;
use crate::engine::bytecode::{MOST_NEIGHBOURS, Op, Ref, Reg};
use crate::lang::ir::{Spatial, Words};
use crate::model::grid::{CellSet, Dir, Geometry, Layer, Plane};
use crate::model::position::offsets;
use crate::model::value::Packed;

/// Where a cell is.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub is_on_board: Value,
    /// 0 if it is not in the rectangle round the board, so that it is always safe to look up.
    pub index: Value,
}

impl Translator<'_> {
    pub(super) fn on_board(&mut self, op: Op) -> Option<()> {
        let board = self.unit.geometry?;
        match op {
            Op::OnBoard { to, cell } => {
                let place = self.place_of(board, cell);
                self.set_truth(to, place.is_on_board);
            }
            Op::IsVacant { to, cell } => {
                let place = self.place_of(board, cell);
                let piece = self.piece_at(place);
                let is_vacant = self.b.equal(piece, 0);
                self.set_if_on_board(to, place, is_vacant);
            }
            Op::Holds { to, cell, piece } => {
                let place = self.place_of(board, cell);
                let wanted = self.word(piece);
                let piece = self.piece_at(place);
                let is_same = self.b.equal(piece, wanted);
                let is_piece = self.b.unequal(wanted, 0);
                let holds = self.b.and(is_same, is_piece);
                self.set_if_on_board(to, place, holds);
            }
            Op::HasMark { to, cell, mark } => {
                let mark = self.word(mark);
                let words = self.mark_words(mark);
                self.set_if_in(board, to, cell, words);
            }
            Op::InSet { to, cell, set } => {
                let words = self.set_words(board, set);
                self.set_if_in(board, to, cell, words);
            }
            Op::GetNumber { to, layer, cell } => {
                let layer = self.element(self.position(offsets::LAYERS), i64::from(layer), 8);
                let layer = self.b.load(layer);
                self.number(board, to, layer, cell);
            }
            Op::NumberIn { to, layer, cell } => {
                let layer = self.value(layer);
                let layer = self.pointer(layer, self.unit.layout.layer);
                self.number(board, to, layer, cell);
            }
            Op::NextCell {
                var,
                set,
                cursor,
                target,
            } => self.next_cell(board, [var, cursor], set, target),
            Op::Neighbours {
                first,
                count,
                cell,
                dirs,
            } if board.has_even_steps() => {
                let dirs = self.directions(board, dirs, self.place)?;
                self.neighbours(board, [first, count, cell], dirs);
            }
            // The next instruction knows them, and does not look.
            Op::Spatial { to, .. } if self.is_followed_by_short_form(board, to) => {}
            Op::Words { builtin, to, args } => {
                let word = self.builtin_on(board, builtin, args)?;
                self.set_word(to, word);
            }
            _ => return None,
        }
        Some(())
    }

    fn builtin_on(&mut self, board: Geometry, builtin: Words, args: [Ref; 3]) -> Option<Value> {
        Some(match builtin {
            Words::Width => self.b.value(i64::from(board.width)),
            Words::Height => self.b.value(i64::from(board.height)),
            Words::Cell => {
                let name = self.arguments(args);
                let place = self.place_at(board, name);
                let cell = self.joined(name);
                self.b.select(place.is_on_board, cell, 0)
            }
            Words::PieceAt => {
                let place = self.place_of(board, args[0].register() as Reg);
                let piece = self.piece_at(place);
                self.b.select(place.is_on_board, piece, 0)
            }
            Words::Step if !board.has_paths() => {
                let [cell, dir] = self.arguments(args);
                let from = self.halves(cell);
                let [right, up] = self.signed_halves(dir);
                let row = if board.rows_down {
                    self.b.subtract(from[1], up)
                } else {
                    self.b.add(from[1], up)
                };
                let to = [self.b.add(from[0], right), row];
                let [start, end] = [from, to].map(|name| self.place_at(board, name));
                let stays = self.b.and(start.is_on_board, end.is_on_board);
                if board.wrap {
                    self.expect(stays);
                }
                let cell = self.joined(to);
                self.b.select(stays, cell, 0)
            }
            _ => return None,
        })
    }

    pub(super) fn is_geometry(&mut self, address: Address, board: Geometry) -> Value {
        let own = self.b.load(address);
        self.b.equal(own, std::ptr::from_ref(&*board).addr() as i64)
    }

    pub(super) fn place_of(&mut self, board: Geometry, cell: Reg) -> Place {
        let cell = self.word(cell);
        let name = self.halves(cell);
        self.place_at(board, name)
    }

    /// Of any column and row.
    fn place_at(&mut self, board: Geometry, [col, row]: [Value; 2]) -> Place {
        let [width, height] = [board.width, board.height].map(i64::from);
        let column = self.b.subtract(col, 1);
        let line = if board.rows_down {
            self.b.subtract(row, 1)
        } else {
            self.b.subtract(height, row)
        };
        let has_column = self.b.below(column, width);
        let has_line = self.b.below(line, height);
        let mut is_on_board = self.b.and(has_column, has_line);
        let above = self.b.multiply(line, width);
        let index = self.b.add(above, column);
        let index = self.b.select(is_on_board, index, 0);
        if let Some(present) = board.present() {
            let present = self.b.address(present.as_ptr());
            let bit = self.b.bit(present, index);
            let is_present = self.b.unequal(bit, 0);
            is_on_board = self.b.and(is_on_board, is_present);
        }
        Place { is_on_board, index }
    }

    pub(super) fn cell_at(&mut self, board: Geometry, index: Value) -> Value {
        let width = i64::from(board.width);
        let line = self.b.divide(index, width);
        let above = self.b.multiply(line, width);
        let column = self.b.subtract(index, above);
        let col = self.b.add(column, 1);
        let row = if board.rows_down {
            self.b.add(line, 1)
        } else {
            self.b.subtract(i64::from(board.height), line)
        };
        self.joined([col, row])
    }

    fn piece_at(&mut self, place: Place) -> Value {
        let pieces = self.elements(self.position(offsets::PIECES));
        let piece = self.b.item(pieces, place.index, 1);
        self.b.load_byte(piece)
    }

    fn set_if_on_board(&mut self, to: Reg, place: Place, holds: Value) {
        let both = self.b.and(place.is_on_board, holds);
        self.set_truth(to, both);
    }

    pub(super) fn set_if_in(&mut self, board: Geometry, to: Reg, cell: Reg, words: Address) {
        let place = self.place_of(board, cell);
        let bit = self.b.bit(words, place.index);
        let word = self.b.select(place.is_on_board, bit, 0);
        self.set_word(to, word);
    }

    pub(super) fn mark_words(&mut self, mark: Value) -> Address {
        let plane = self.element(
            self.position(offsets::MARKS),
            mark,
            size_of::<Plane>() as i64,
        );
        self.elements(plane.plus(Plane::WORDS))
    }

    /// The bits of a set that is of this board, and is not kept as a list.
    fn set_words(&mut self, board: Geometry, set: Ref) -> Address {
        let set = self.value(set);
        let set = Address(self.pointer(set, self.unit.layout.cells), SHARED);
        let is_of_board = self.is_geometry(set.plus(CellSet::GEOMETRY), board);
        self.expect(is_of_board);
        if CellSet::is_small(board) {
            return set.plus(CellSet::CONTENTS);
        }
        let form = self.b.load(set.plus(CellSet::FORM));
        let is_plane = self.b.equal(form, CellSet::LARGE);
        self.expect(is_plane);
        self.elements(set.plus(CellSet::CONTENTS + Plane::WORDS))
    }

    fn number(&mut self, board: Geometry, to: Reg, layer: Value, cell: Reg) {
        let layer = Address(layer, SHARED);
        let is_of_board = self.is_geometry(layer.plus(Layer::GEOMETRY), board);
        self.require(is_of_board);
        let place = self.place_of(board, cell);
        self.require(place.is_on_board);
        let numbers = self.elements(layer.plus(Layer::NUMBERS));
        let number = self.b.item(numbers, place.index, 8);
        let number = self.b.load(number);
        self.set_word(to, number);
    }

    fn next_cell(&mut self, board: Geometry, [var, cursor]: [Reg; 2], set: Ref, target: u32) {
        let words = self.set_words(board, set);
        let start = self.word(cursor);
        let (look, from) = self.b.block_with_word();
        let further = self.b.block();
        let done = self.b.block();
        self.b.jump_with(look, start);

        self.b.resume(look);
        let is_within = self.b.below(from, board.size() as i64);
        self.b.jump_unless(is_within, done);
        let whole = self.b.right(from, 6);
        let word = self.b.item(words, whole, 8);
        let word = self.b.load(word);
        let rest = self.b.right(word, from);
        self.go_round(rest, target, |this| {
            let passed = this.b.trailing_zeros(rest);
            let index = this.b.add(from, passed);
            let next = this.b.add(index, 1);
            this.set_word(cursor, next);
            let cell = this.cell_at(board, index);
            this.set_word(var, cell);
        });
        self.b.jump(further);

        self.b.resume(further);
        let last = self.b.or(from, 63);
        let next = self.b.add(last, 1);
        self.b.jump_with(look, next);
        self.b.resume(done);
    }

    fn neighbours(&mut self, board: Geometry, [first, count, cell]: [Reg; 3], mut dirs: Vec<Dir>) {
        dirs.sort_unstable_by_key(|dir| (-i64::from(dir.up), dir.right));
        dirs.dedup();
        assert!(dirs.len() <= MOST_NEIGHBOURS);
        let start = self.place_of(board, cell);
        let cell = self.word(cell);
        let [col, row] = self.halves(cell);
        let mut found = self.b.value(0);
        for dir in dirs {
            let rows = if board.rows_down { -dir.up } else { dir.up };
            let name = [
                self.b.add(col, i64::from(dir.right)),
                self.b.add(row, i64::from(rows)),
            ];
            let near = self.joined(name);
            let address = self.in_row(first, MOST_NEIGHBOURS as u8, found);
            self.b.store(address, near);
            let place = self.place_at(board, name);
            let more = self.b.widen(place.is_on_board);
            found = self.b.add(found, more);
        }
        let found = self.b.select(start.is_on_board, found, 0);
        self.set_word(count, found);
    }

    /// The list that the instruction at a place is given, if it is a constant or one of the board's
    /// own.
    pub(super) fn directions(&self, board: Geometry, dirs: Ref, place: usize) -> Option<Vec<Dir>> {
        if let Some(dirs) = self.constant_value(dirs) {
            return Some(
                dirs.as_list()
                    .words()
                    .iter()
                    .copied()
                    .map(Dir::unpack)
                    .collect(),
            );
        }
        let Op::Spatial { builtin, to, .. } = self.routine.chunk.ops[place.checked_sub(1)?] else {
            return None;
        };
        let dirs = match builtin {
            _ if Ref::local(to) != dirs || self.is_label(place) => return None,
            Spatial::Orthogonal => board.lattice().orthogonal(),
            Spatial::Diagonal => board.lattice().diagonal(),
            Spatial::Around => board.lattice().around(),
            _ => return None,
        };
        Some(dirs.to_vec())
    }

    /// Whether the next instruction takes this one's directions, and never leaves or calls back.
    fn is_followed_by_short_form(&self, board: Geometry, to: Reg) -> bool {
        let next = self.place + 1;
        match self.routine.chunk.ops[next] {
            Op::Neighbours { dirs, .. } => {
                dirs == Ref::local(to)
                    && board.has_even_steps()
                    && self.directions(board, dirs, next).is_some()
            }
            Op::HasWord { list, .. } => {
                list == Ref::local(to) && self.directions(board, list, next).is_some()
            }
            _ => self
                .constant_steps(next)
                .is_some_and(|steps| steps.0 == Some(Ref::local(to))),
        }
    }
}
