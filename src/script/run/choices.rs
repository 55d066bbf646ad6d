//! The choices of `random` as a record, which can be altered and played back. Whatever the record
//! holds, the script then does something that it could have done by chance.

use std::collections::VecDeque;

use foldhash::HashMap;

use crate::base::diagnostic::Span;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Choice {
    /// The call that made it.
    pub site: Span,
    /// How far it is from the simplest that it could have been: the number nearest 0, the first
    /// item, or no swap.
    pub value: i128,
    /// How many values it could have had.
    pub among: u128,
}

#[derive(Default)]
pub(crate) struct Choices {
    /// Each call has a queue of its own, so that a choice which is taken out does not shift those
    /// of the others.
    given: HashMap<Span, VecDeque<i128>>,
    /// For how many more choices the simplest will do, where none is given. After that they are
    /// drawn, so that a loop which waits for another value ends.
    simplest: usize,
    pub made: Vec<Choice>,
}

impl Choices {
    /// Plays back a record, and then makes the simplest choices.
    pub fn replaying(record: &[Choice]) -> Self {
        Self {
            simplest: record.len() + 16,
            ..Self::drawing_after(record)
        }
    }

    /// Plays back a record, and draws whatever that lacks.
    pub fn drawing_after(record: &[Choice]) -> Self {
        let mut choices = Self::default();
        for choice in record {
            choices
                .given
                .entry(choice.site)
                .or_default()
                .push_back(choice.value);
        }
        choices
    }

    /// A number in `0..=most`, in place of the one that was `drawn`.
    pub(super) fn make(&mut self, site: Span, drawn: u64, simplest: u64, most: u64) -> u64 {
        let made = match self.given.get_mut(&site).and_then(VecDeque::pop_front) {
            Some(value) => (i128::from(simplest) + value).clamp(0, most.into()) as u64,
            None if self.simplest > 0 => {
                self.simplest -= 1;
                simplest
            }
            None => drawn,
        };
        self.made.push(Choice {
            site,
            value: i128::from(made) - i128::from(simplest),
            among: u128::from(most) + 1,
        });
        made
    }
}
