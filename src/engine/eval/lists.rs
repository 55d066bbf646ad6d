//! Changing lists and texts in place.

use crate::base::budget::{Budget, refused_memory};
use crate::base::diagnostic::{Code, Problem, Span};
use crate::base::limits::as_size;
use crate::base::wording;
use crate::model::grid::Shared;
use crate::model::value::{End, List, Order, Value};

/// A list, copied first if anything else shares it.
#[inline(always)]
pub(super) fn unshared<'v>(
    list: &'v mut Value,
    budget: &mut Budget,
) -> Result<&'v mut List, Problem> {
    let Value::List(list) = list else {
        list.mistyped("list")
    };
    if !list.is_unique() {
        copy(list, budget)?;
    }
    Ok(Shared::get_mut(list).unwrap_or_else(|| unreachable!("just copied")))
}

#[cold]
fn copy(list: &mut Shared<List>, budget: &mut Budget) -> Result<(), Problem> {
    budget.reserve(list.bytes())?;
    *list = Shared::new(List::clone(list));
    Ok(())
}

#[inline(always)]
pub(super) fn pop(
    list: &mut Value,
    end: End,
    order: Order,
    budget: &mut Budget,
) -> Result<Value, Problem> {
    unshared(list, budget)?
        .pop(end, order, budget)?
        .ok_or_else(empty)
}

#[cold]
pub(super) fn empty() -> Problem {
    Problem::new(Code::OutOfRange, "this list is empty")
}

/// Appends to a list or a text.
pub(super) fn append(whole: &mut Value, more: &Value, budget: &mut Budget) -> Result<(), Problem> {
    match more {
        Value::Text(more) => append_text(whole, more.as_str(), budget),
        _ => unshared(whole, budget)?.append(more.as_list(), budget),
    }
}

pub(super) fn append_text(
    whole: &mut Value,
    more: &str,
    budget: &mut Budget,
) -> Result<(), Problem> {
    let Value::Text(text) = whole else {
        whole.mistyped("text")
    };
    let copied = if text.is_unique() && text.has_room(more.len()) {
        0
    } else {
        text.as_str().len()
    };
    budget.reserve(copied + more.len())?;
    Shared::make_mut(text)
        .append(more)
        .map_err(|_| refused_memory())
}

/// An item of an item, at any depth, that is a scalar.
pub(super) fn word_at(
    mut whole: &Value,
    path: impl ExactSizeIterator<Item = (i64, Span)>,
) -> Result<i64, Problem> {
    let depth = path.len();
    for (n, (at, span)) in path.enumerate() {
        let list = whole.as_list();
        let missing = || no_item(at, list.len()).at(span);
        if n + 1 == depth {
            return list.word(as_size(at)).ok_or_else(missing);
        }
        whole = list.values().get(as_size(at)).ok_or_else(missing)?;
    }
    Ok(whole.word())
}

/// Stores an item of an item, at any depth. A scalar's kind does not matter.
pub(super) fn set_path(
    mut whole: &mut Value,
    path: impl ExactSizeIterator<Item = (i64, Span)>,
    item: Value,
    budget: &mut Budget,
) -> Result<(), Problem> {
    let depth = path.len();
    for (n, (at, span)) in path.enumerate() {
        let list = unshared(whole, budget)?;
        if as_size(at) >= list.len() {
            return Err(no_item(at, list.len()).at(span));
        }
        if n + 1 == depth {
            list.set(as_size(at), item);
            break;
        }
        whole = &mut list.values_mut()[as_size(at)];
    }
    Ok(())
}

/// A few words at a time, since where in a short list a word is found cannot be predicted.
#[inline]
pub(super) fn has_word(words: &[i64], wanted: i64) -> bool {
    words.chunks(16).any(|few| {
        few.iter()
            .fold(false, |found, &word| found | (word == wanted))
    })
}

#[cold]
pub(super) fn no_item(at: i64, length: usize) -> Problem {
    let message = format!(
        "there is no item {at} among {}, which count from 0",
        wording::counted(length, "item")
    );
    let problem = Problem::new(Code::OutOfRange, message);
    if at < 0 {
        problem.help(
            "an index is never negative: `last(xs)` is the last item, as is `xs[count(xs) - 1]`",
        )
    } else {
        problem
    }
}
