//! What a puzzle declares.

use crate::base::diagnostic::{Code, Problem, Span};
use crate::base::{escape, wording};
use crate::model::grid::{Fence, Mark};
use crate::model::value::Value;

#[derive(Clone)]
pub(crate) struct Unknown<F> {
    pub what: Sought,
    /// Gives its cells, and the least and the greatest value that each may get.
    pub domain: F,
    /// That of its `set`.
    pub rule: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sought {
    Mark(Mark),
    Fence(Fence),
    Layer(u16),
}

#[derive(Clone)]
pub(crate) struct Level {
    pub name: String,
    pub par: Option<u64>,
    /// Of its name.
    pub span: Span,
}

/// The number, from 1, of the level with that number or of the last with that name.
pub(crate) fn level_number<'l>(
    levels: impl Iterator<Item = &'l Level>,
    which: &Value,
) -> Result<usize, Problem> {
    let names: Vec<&str> = levels.map(|level| level.name.as_str()).collect();
    let missing =
        |what: String| Problem::new(Code::OutOfRange, format!("there is no level {what}"));
    match which {
        _ if names.is_empty() => Err(Problem::new(Code::OutOfRange, "there is no level yet")
            .help("declare one first: `level \"name\" { … }`")),
        &Value::Int(number) => {
            let number = usize::try_from(number)
                .ok()
                .filter(|number| (1..=names.len()).contains(number))
                .ok_or(number);
            number.map_err(|number| {
                missing(number.to_string())
                    .help(format!("the levels count from 1 to {}", names.len()))
            })
        }
        name => names
            .iter()
            .rposition(|&known| known == name.as_str())
            .map(|place| place + 1)
            .ok_or_else(|| {
                let all = wording::listed(names.iter().map(|name| escape::quoted(name)), 8);
                missing(escape::quoted(name.as_str()))
                    .help(format!("the levels are {all}"))
                    .suggest(name.as_str(), names.iter().copied())
            }),
    }
}
