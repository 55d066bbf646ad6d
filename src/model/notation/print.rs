//! Values and moves as text.

use std::fmt::Write;

use super::{Legend, table};
use crate::base::{escape, wording};
use crate::model::grid::Geometry;
use crate::model::value::{Move, Order, Part, Value};

/// What a value needs to be printed: the names of pieces and marks, and the order of a map's keys.
#[derive(Clone, Copy)]
pub(crate) struct Printer<'p> {
    legend: &'p Legend,
    order: Order,
}

impl<'p> Printer<'p> {
    pub fn new(legend: &'p Legend, geometry: Geometry) -> Self {
        Self {
            legend,
            order: Order::on(geometry),
        }
    }

    /// Appends the value as it would be typed, but on its own a text bare and a layer as a table.
    /// Gives up once `out` is longer than `most`, since a list that shares its items can be far
    /// larger in print than in memory.
    pub fn write(self, value: &Value, out: &mut String, most: usize) {
        match value {
            Value::Text(text) => out.push_str(text.as_str()),
            Value::Layer(layer) => table::write(layer, out, most),
            _ => self.literal(value, out, most),
        }
    }

    /// The value as it would be typed, cut short for a message.
    pub fn brief(self, value: &Value) -> String {
        let mut out = String::new();
        self.literal(value, &mut out, 1000);
        escape::printable(&wording::clip(&out, 200))
    }

    pub fn literal(self, value: &Value, out: &mut String, most: usize) {
        let item = |item: Value, out: &mut String| self.literal(&item, out, most);
        match value {
            Value::Nothing => {}
            Value::Int(n) => _ = write!(out, "{n}"),
            Value::Bool(holds) => _ = write!(out, "{holds}"),
            Value::Cell(cell) => _ = write!(out, "{cell}"),
            Value::Dir(dir) => _ = write!(out, "{dir}"),
            Value::Piece(piece) => out.push_str(self.legend.piece_name(*piece)),
            Value::Mark(mark) => out.push_str(self.legend.mark_name(*mark)),
            Value::Fence(fence) => out.push_str(self.legend.fence_name(*fence)),
            Value::Text(text) => out.push_str(&escape::quoted(text.as_str())),
            Value::Cells(set) => {
                bracketed(['[', ']'], set.cells().map(Value::Cell), out, most, item)
            }
            Value::List(items) => bracketed(['[', ']'], items.iter(), out, most, item),
            Value::Move(one) => out.push_str(&one.command(self.legend)),
            Value::Tuple(parts) => bracketed(['(', ')'], parts.iter().cloned(), out, most, item),
            Value::Layer(layer) => bracketed(
                ['[', ']'],
                0..layer.geometry().height,
                out,
                most,
                |line, out| {
                    let numbers = layer
                        .geometry()
                        .indices_in(line)
                        .map(|index| Value::Int(layer.numbers()[index as usize]));
                    bracketed(['[', ']'], numbers, out, most, item)
                },
            ),
            Value::Map(map) if map.is_empty() => out.push_str("[:]"),
            Value::Map(map) => bracketed(
                ['[', ']'],
                map.sorted(self.order),
                out,
                most,
                |(key, value), out| {
                    self.literal(&key, out, most);
                    out.push_str(": ");
                    self.literal(value, out, most);
                },
            ),
        }
    }
}

fn bracketed<T>(
    [open, close]: [char; 2],
    items: impl Iterator<Item = T>,
    out: &mut String,
    most: usize,
    write: impl Fn(T, &mut String),
) {
    out.push(open);
    for (n, item) in items.enumerate() {
        if out.len() > most {
            return;
        }
        out.push_str(if n > 0 { ", " } else { "" });
        write(item, out);
    }
    out.push(close);
}

/// These are for a slot's value or a key. Neither holds a map, so no board is needed.
impl Value {
    pub fn brief(&self, legend: &Legend) -> String {
        Printer::new(legend, Geometry::default()).brief(self)
    }

    /// As a part of a move's short form.
    pub fn short_form(&self, legend: &Legend) -> String {
        let mut out = String::new();
        Printer::new(legend, Geometry::default()).write(self, &mut out, 1 << 20);
        if let Self::Text(_) = self {
            out
        } else {
            escape::printable(&out).replace(' ', "")
        }
    }
}

impl Move {
    /// As its rule wrote it; or else its `in` slots run together, or its words if it has none. A
    /// comma keeps apart two values that would merge.
    pub fn short_form(&self, legend: &Legend) -> String {
        if let Some(written) = self.written() {
            return written.into();
        }
        let Self::Rule(phrase, values, _) = self else {
            return "pass".into();
        };
        let mut form = String::new();
        let mut last = &Value::Nothing;
        for (value, _) in values
            .iter()
            .zip(phrase.slots())
            .filter(|(_, (_, single))| !single)
        {
            let spelt = value.short_form(legend);
            let merges = match last {
                Value::Dir(_) => spelt.starts_with(['t', 'b', 'T', 'B']),
                Value::Text(_) => true,
                _ => {
                    form.ends_with(|c: char| c.is_ascii_digit())
                        && spelt.starts_with(|c: char| c.is_ascii_digit())
                }
            };
            form += if merges { "," } else { "" };
            form += &spelt;
            last = value;
        }
        if *last == Value::Nothing {
            phrase.words().collect()
        } else {
            form
        }
    }

    /// The command that makes the move.
    pub fn command(&self, legend: &Legend) -> String {
        self.words(legend).join(" ")
    }

    /// The words and values of its command.
    pub fn words(&self, legend: &Legend) -> Vec<String> {
        let Self::Rule(phrase, values, _) = self else {
            return vec!["pass".into()];
        };
        let mut words = Vec::new();
        let mut values = values.iter();
        let printer = Printer::new(legend, Geometry::default());
        for part in &phrase.parts {
            let mut out = String::new();
            match part {
                Part::Word(word) => out.push_str(word),
                Part::Slot { .. } => {
                    if let Some(value) = values.next() {
                        printer.literal(value, &mut out, 1 << 20);
                    }
                }
            }
            words.push(out);
        }
        words
    }
}
