//! Reading and writing layers, and `distances`.

use smallvec::SmallVec;

use super::data::DataContext;
use super::dispatch::no_result;
use super::sets::{area_of, dirs_in};
use super::{Frame, Machine};
use crate::base::budget::refused_memory;
use crate::base::diagnostic::{Code, Problem};
use crate::base::wording;
use crate::engine::bytecode::{Operand, Ref};
use crate::lang::ir::{Arithmetic, Write};
use crate::model::grid::Fence;
use crate::model::grid::Topology;
use crate::model::grid::{Cell, Dir, Geometry, Index, Layer, Shared, distances};
use crate::model::ops::Refusal;
use crate::model::position::{Field, Position};
use crate::model::value::{List, Packed, Scalar, Value};

type Places = SmallVec<[Index; 16]>;

#[inline(always)]
pub(super) fn number(layer: &Layer, cell: i64) -> Result<i64, Problem> {
    layer
        .get(Cell::unpack(cell))
        .ok_or_else(|| no_number(Cell::unpack(cell), layer))
}

#[cold]
fn no_number(cell: Cell, layer: &Layer) -> Problem {
    let Topology { width, height, .. } = *layer.geometry();
    let problem = Problem::new(
        Code::OutOfRange,
        format!("there is no number at {cell} in this layer of {width}x{height}"),
    );
    problem.help("test with `c in all` first, or go through a set such as `c + around`, which holds only cells of the board")
}

#[inline(always)]
pub(super) fn combined(old: i64, how: Option<Arithmetic>, value: i64) -> Result<i64, Problem> {
    how.map_or(Ok(value), |op| {
        op.apply(old, value).ok_or_else(|| no_result(old, value))
    })
}

/// Where a cell, those of a list or those of a set are in a layer of that shape; or else one that
/// is not there.
#[inline]
fn places(cells: &Value, layer: Geometry, position: &Position) -> Result<Places, Cell> {
    let place = |cell: Cell| layer.index(cell).ok_or(cell);
    match cells {
        Value::Cell(cell) => Ok([place(*cell)?].into_iter().collect()),
        Value::List(cells) => cells
            .words()
            .iter()
            .copied()
            .map(Cell::unpack)
            .map(place)
            .collect(),
        Value::Cells(set) if set.geometry() == layer && layer == position.geometry() => Ok(set
            .listed()
            .map_or_else(|| set.iter().collect(), Places::from_slice)),
        _ => area_of(cells, position)
            .as_set(position)
            .cells()
            .map(place)
            .collect(),
    }
}

/// Each place with what it is given: the one int, or its own of a list.
#[inline]
fn paired<'p>(
    places: &'p [Index],
    value: &'p Value,
) -> Result<impl Iterator<Item = (Index, i64)> + 'p, Problem> {
    let (all, each) = if let Value::List(list) = value {
        (0, list.words())
    } else {
        (value.as_int(), &[][..])
    };
    if matches!(value, Value::List(_)) && each.len() != places.len() {
        let message = format!(
            "{} cannot be given to {}",
            wording::counted(each.len(), "number"),
            wording::counted(places.len(), "cell")
        );
        return Err(Problem::new(Code::BadValue, message)
            .help("give one number for each cell, or one int for all of them"));
    }
    Ok(places
        .iter()
        .enumerate()
        .map(move |(n, &index)| (index, each.get(n).copied().unwrap_or(all))))
}

/// A layer's numbers in the reading order of a board, which must be of its size.
pub(super) fn on_board(
    layer: &Layer,
    board: Geometry,
) -> Result<impl Iterator<Item = i64>, Problem> {
    if !layer.fits(board) {
        let own = layer.geometry();
        let message = if (own.width, own.height) == (board.width, board.height) {
            "this layer is of a board with other cells".into()
        } else {
            format!(
                "this layer is {}x{}, and the board {}x{}",
                own.width, own.height, board.width, board.height
            )
        };
        return Err(Problem::new(Code::BadValue, message)
            .help("a copy keeps its size: take its numbers cell by cell"));
    }
    Ok(layer.rows_for(board.rows_down).flatten().copied())
}

impl Machine {
    /// If it is refused, the writes before it stand, and the caller takes them back.
    #[inline(always)]
    pub(super) fn write(
        &mut self,
        write: &Write<Operand, Ref>,
        frame: Frame,
    ) -> Result<Result<(), Refusal>, Problem> {
        match *write {
            Write::State { state, value } => self
                .position
                .set_state(state.into(), self.operand(frame, value)),
            Write::ValueState { state, value } => {
                self.write_value_state(state, self.value(frame, value).clone())
            }
            Write::Number {
                layer,
                cell,
                how,
                value,
            } => {
                let cell = self.operand(frame, cell);
                let field = Field::Layer(layer);
                let Some(index) = self.position.geometry().index(cell) else {
                    return Ok(Err(Refusal::OffBoard(cell)));
                };
                self.position.set(
                    field,
                    index,
                    combined(
                        self.position.get(field, index),
                        how,
                        self.operand(frame, value),
                    )?,
                );
            }
            Write::Numbers {
                layer,
                cells,
                how,
                value,
            } => return self.write_numbers(layer, frame, cells, how, value),
        }
        Ok(Ok(()))
    }

    #[inline(never)]
    fn write_numbers(
        &mut self,
        layer: u16,
        frame: Frame,
        cells: Ref,
        how: Option<Arithmetic>,
        value: Ref,
    ) -> Result<Result<(), Refusal>, Problem> {
        let cells = frame.borrow(&self.values, cells);
        let value = frame.borrow(&self.values, value);
        let position = &mut self.position;
        let field = Field::Layer(layer);
        let mut make_room = |position: &mut Position, count: usize| {
            self.budget.reserve(16 * count)?;
            position
                .reserve_changes(count)
                .map_err(|_| refused_memory())
        };
        if let Value::Layer(other) = value {
            make_room(position, other.numbers().len())?;
            let board = position.geometry();
            for (index, number) in (0..)
                .zip(on_board(other, board)?)
                .filter(|&(index, _)| board.has(index))
            {
                position.set(field, index, number);
            }
            return Ok(Ok(()));
        }
        let places = match places(cells, position.geometry(), position) {
            Ok(places) => places,
            Err(cell) => return Ok(Err(Refusal::OffBoard(cell))),
        };
        make_room(position, places.len())?;
        for (index, value) in paired(&places, value)? {
            position.set(
                field,
                index,
                combined(position.get(field, index), how, value)?,
            );
        }
        Ok(Ok(()))
    }
}

impl DataContext<'_> {
    /// Writes to a layer that is outside the position.
    #[inline]
    pub fn write_numbers(
        &mut self,
        layer: &mut Shared<Layer>,
        cells: &Value,
        how: Option<Arithmetic>,
        value: &Value,
    ) -> Result<(), Problem> {
        let places = places(cells, layer.geometry(), self.position)
            .map_err(|cell| no_number(cell, layer))?;
        self.budget.reserve(
            8 * (places.len()
                + if layer.is_unique() {
                    0
                } else {
                    layer.numbers().len()
                }),
        )?;
        let numbers = Shared::make_mut(layer).numbers_mut();
        for (index, value) in paired(&places, value)? {
            numbers[index as usize] = combined(numbers[index as usize], how, value)?;
        }
        Ok(())
    }

    /// Those on some cells, or else all of them.
    pub fn numbers(&mut self, layer: &Layer, cells: &Value) -> Result<Value, Problem> {
        if let Value::Cells(set) = cells
            && set.geometry() == layer.geometry()
            && set.geometry() == self.position.geometry()
        {
            let mut numbers = Vec::new();
            self.budget.grow(&mut numbers, set.count())?;
            set.for_each(|index| numbers.push(layer.numbers()[index as usize]));
            return Ok(Value::List(Shared::new(List::of_words(
                Scalar::Int,
                numbers,
            ))));
        }
        let places = (*cells != Value::Nothing)
            .then(|| places(cells, layer.geometry(), self.position))
            .transpose();
        let places = places.map_err(|cell| no_number(cell, layer))?;
        self.budget
            .reserve(8 * places.as_ref().map_or(layer.numbers().len(), Places::len))?;
        let numbers = places.map_or_else(
            || layer.listed(),
            |places| {
                places
                    .iter()
                    .map(|&index| layer.numbers()[index as usize])
                    .collect()
            },
        );
        Ok(Value::List(Shared::new(List::of_words(
            Scalar::Int,
            numbers,
        ))))
    }

    pub fn distances(
        &mut self,
        from: &Value,
        dirs: &Value,
        through: &Value,
        cost: Option<&Layer>,
        fence: Option<Fence>,
    ) -> Result<Value, Problem> {
        let position = self.position;
        let geometry = self.position.geometry();
        let [from, through] =
            [from, through].map(|cells| area_of(cells, position).into_set(position));
        let dirs: Vec<Dir> = dirs_in(dirs.as_list().words()).collect();
        self.budget
            .reserve(geometry.size() * if cost.is_some() { 20 } else { 10 })?;
        let is_barred = super::spatial::barrier(position, fence, &dirs)?;
        let steps = distances::Steps {
            dirs: &dirs,
            is_barred: fence.is_some().then_some(&is_barred),
        };
        let go_on = || self.budget.spend(1 + dirs.len() / 16);
        let Some(cost) = cost else {
            return Ok(Value::Layer(Shared::new(distances::steps(
                &from, steps, &through, go_on,
            )?)));
        };
        let cost: Vec<i64> = on_board(cost, geometry)?.collect();
        if let Some((index, number)) = (0..)
            .zip(&cost)
            .find(|&(index, &number)| number < 0 && through.contains(index))
        {
            let problem = Problem::new(
                Code::BadValue,
                format!(
                    "the cost of {} is {number}, which is negative",
                    geometry.cell(index)
                ),
            );
            return Err(problem
                .help("leave that cell out of `through`, or give it a cost of 0 or more")
                .cells([geometry.cell(index)]));
        }
        let add = |so_far: i64, index: Index| {
            combined(so_far, Some(Arithmetic::Add), cost[index as usize])
        };
        Ok(Value::Layer(Shared::new(distances::costs(
            &from, steps, &through, add, go_on,
        )?)))
    }
}
