//! A register that only notes what is done to it.

use std::cell::RefCell;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::builder::Builder;
use super::code::{Carried, Step, Value, ZERO};
use crate::engine::compile::MOST_WORDS;
use crate::engine::compile::register::Register;
use crate::lang::ir::Arithmetic;

/// How often a loop is traced in the hope that some of its words stay equal.
const MOST_GUESSES: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Traced<'b> {
    builder: &'b RefCell<Builder>,
    /// Any beyond the register's own are zero.
    words: [Value; MOST_WORDS],
}

impl<'b> Traced<'b> {
    pub fn new(
        builder: &'b RefCell<Builder>,
        mut word: impl FnMut(&mut Builder, usize) -> Value,
    ) -> Self {
        let mut words = [ZERO; MOST_WORDS];
        let borrowed = &mut builder.borrow_mut();
        for (w, value) in words.iter_mut().enumerate().take(borrowed.shape().words) {
            *value = word(borrowed, w);
        }
        Self { builder, words }
    }

    pub fn values(&self) -> &[Value] {
        &self.words[..self.words()]
    }

    fn each(&self, word: impl FnMut(&mut Builder, usize) -> Value) -> Self {
        Self::new(self.builder, word)
    }

    fn with<T>(&self, work: impl FnOnce(&mut Builder) -> T) -> T {
        work(&mut self.builder.borrow_mut())
    }

    fn int(&self, value: impl FnOnce(&mut Builder) -> Value) -> Self {
        let value = self.with(value);
        self.each(|_, w| if w == 0 { value } else { ZERO })
    }

    fn bool(&self, value: impl FnOnce(&mut Builder) -> Value) -> Self {
        let value = self.with(value);
        self.each(|_, _| value)
    }

    /// Zero only where all the words are.
    fn folded(&self, builder: &mut Builder) -> Value {
        self.words
            .iter()
            .fold(ZERO, |all, &word| builder.or(all, word))
    }

    /// Some bits of each word, up to the first that is not zero.
    fn up_to_first(
        &self,
        order: impl Iterator<Item = usize>,
        bits: impl Fn(&mut Builder, Value) -> Value,
    ) -> Self {
        let mut words = self.words;
        let mut passed = ZERO;
        let builder = &mut self.builder.borrow_mut();
        for w in order {
            let is_found = builder.any(passed);
            let own = bits(builder, self.words[w]);
            words[w] = builder.without(own, is_found);
            passed = builder.or(passed, self.words[w]);
        }
        Self { words, ..*self }
    }
}

/// Traces a loop, whose `round` gives the next values from the last and takes a [`Step::Leave`].
///
/// With several words, those that start equal are taken to stay so, and zeros to stay zero, until a
/// round shows otherwise.
pub(super) fn repeat(
    builder: &RefCell<Builder>,
    firsts: &[Value],
    is_counted: bool,
    mut round: impl FnMut(&[Value]) -> Vec<Value>,
) {
    let guesses = if builder.borrow().shape().words > 1 {
        MOST_GUESSES
    } else {
        0
    };
    // For each value, the first that is like it.
    let mut leaders = first_alike(firsts.iter().map(|&first| (0, first)));
    let mut is_zero: Vec<bool> = firsts.iter().map(|&first| first == ZERO).collect();
    for guess in 0..=guesses {
        if guess == guesses {
            leaders = (0..firsts.len()).collect();
            is_zero.fill(false);
        }
        builder.borrow_mut().open_loop();
        let mut values: Vec<Value> = Vec::new();
        for (n, &leader) in leaders.iter().enumerate() {
            values.push(match values.get(leader) {
                _ if is_zero[n] => ZERO,
                Some(&value) => value,
                None => builder.borrow_mut().carried(),
            });
        }
        let nexts = round(&values);
        let refined = first_alike(leaders.iter().copied().zip(nexts.iter().copied()));
        let stays_zero: Vec<bool> = is_zero
            .iter()
            .zip(&nexts)
            .map(|(&is_zero, &next)| is_zero && next == ZERO)
            .collect();
        if refined == leaders && stays_zero == is_zero {
            let own = (0..firsts.len()).filter(|&n| leaders[n] == n && !is_zero[n]);
            let carried = own.map(|n| Carried {
                value: values[n],
                first: firsts[n],
                next: nexts[n],
            });
            return builder
                .borrow_mut()
                .close_loop(carried.collect(), is_counted);
        }
        builder.borrow_mut().abandon_loop();
        leaders = refined;
        is_zero = stays_zero;
    }
}

/// For each key, where it first comes.
fn first_alike(keys: impl Iterator<Item = (usize, Value)>) -> Vec<usize> {
    let mut known = foldhash::HashMap::default();
    keys.enumerate()
        .map(|(n, key)| *known.entry(key).or_insert(n))
        .collect()
}

impl Register for Traced<'_> {
    fn words(&self) -> usize {
        self.builder.borrow().shape().words
    }

    fn constant(&self, words: &[u64]) -> Self {
        self.each(|builder, w| builder.constant(words[w]))
    }

    fn any(&self) -> Self {
        self.bool(|builder| {
            let all = self.folded(builder);
            builder.any(all)
        })
    }

    fn first(&self) -> Self {
        self.up_to_first(0..self.words(), |builder, word| {
            let below = builder.plus(word, !0);
            builder.without(word, below)
        })
    }

    fn last(&self) -> Self {
        self.up_to_first((0..self.words()).rev(), |builder, word| {
            let below =
                [1, 1, 2, 4, 8, 16, 32]
                    .into_iter()
                    .fold((word, ZERO), |(from, below), places| {
                        let lower = builder.right(from, places);
                        let below = builder.or(below, lower);
                        (below, below)
                    });
            builder.without(word, below.1)
        })
    }

    fn size(&self) -> Self {
        self.int(|builder| {
            self.words.iter().fold(ZERO, |sum, &word| {
                let count = builder.count(word);
                builder.add(sum, count)
            })
        })
    }

    fn index(&self) -> Self {
        let before = self.up_to_first(0..self.words(), |builder, word| {
            let below = builder.plus(word, !0);
            builder.without(below, word)
        });
        before.size()
    }

    fn cell(&self) -> Self {
        self.each(|builder, w| {
            let one = builder.constant(1);
            let place = builder.plus(self.words[0], (64 * w as u64).wrapping_neg());
            builder.left_by(one, place)
        })
    }

    fn entry(&self, table: &[u64]) -> Self {
        let length = table.len() / self.words();
        let rows = || table.chunks(length);
        let index_of = |n: usize| {
            let mut words = (0..).zip(rows()).filter(|(_, row)| row[n] != 0);
            match (words.next(), words.next()) {
                (None, _) => Some(64 * self.words() as u64),
                (Some((w, row)), None) if row[n].is_power_of_two() => {
                    Some(64 * w + u64::from(row[n].ilog2()))
                }
                _ => None,
            }
        };
        let is_wide = self.words() > 1 || table[..length].iter().any(|&entry| entry > 0xff);
        // Single cells are packed more closely as their indices.
        if let Some(indices) = (0..length)
            .map(index_of)
            .collect::<Option<Vec<u64>>>()
            .filter(|_| is_wide && length > 8)
        {
            let all: Vec<u64> = rows()
                .map(|row| row.iter().fold(0, |all, entry| all | entry))
                .collect();
            let cell = self
                .int(|builder| builder.entry(&indices, self.words[0]))
                .cell();
            return self.each(|_, w| if all[w] == 0 { ZERO } else { cell.words[w] });
        }
        self.each(|builder, w| builder.entry(&table[w * length..][..length], self.words[0]))
    }

    fn arithmetic(&self, op: Arithmetic, other: &Self) -> Self {
        self.int(|builder| builder.arithmetic(op, self.words[0], other.words[0]))
    }

    fn less(&self, other: &Self) -> Self {
        self.bool(|builder| builder.greater(other.words[0], self.words[0]))
    }

    fn moved<const ON: bool>(&self, places: u32) -> Self {
        let whole = places as usize / 64;
        let bits = places % 64;
        let word = |w: usize| self.words.get(w).copied().unwrap_or(ZERO);
        self.each(|builder, w| {
            if ON {
                builder.funnel(
                    word(w.wrapping_sub(whole)),
                    word(w.wrapping_sub(whole + 1)),
                    bits,
                )
            } else {
                builder.funnel(word(w + whole + 1), word(w + whole), 64 - bits)
            }
        })
    }

    fn moved_each<const ON: bool>(&self, places: &Self) -> Self {
        let moved = if ON {
            Builder::left_by
        } else {
            Builder::right_by
        };
        self.int(|builder| moved(builder, self.words[0], places.words[0]))
    }

    /// Since no bit leaves, it can be a rotation: by whole words for each high digit of the
    /// distance, and then by bits.
    fn shifted_each(&self, distances: &Self) -> Self {
        let count = self.words();
        let distance = distances.words[0];
        let turned = (0..count.ilog2()).fold(*self, |words, digit| {
            words.each(|builder, w| {
                let turns = builder.mask(distance, 64 << digit);
                let turns = builder.any(turns);
                builder.select(
                    turns,
                    words.words[(w + count - (1 << digit)) % count],
                    words.words[w],
                )
            })
        });
        self.each(|builder, w| {
            let places = builder.mask(distance, 63);
            let whole = builder.constant(64);
            let rest = builder.subtract(whole, places);
            let high = builder.left_by(turned.words[w], places);
            let low = builder.right_by(turned.words[(w + count - 1) % count], rest);
            builder.or(high, low)
        })
    }

    fn settled(self, round: impl Fn(Self) -> Self) -> Self {
        let mut after = self;
        repeat(self.builder, self.values(), false, |values| {
            let before = self.each(|_, w| values[w]);
            after = round(before);
            let gained = after ^ before;
            self.with(|builder| {
                let mut goes_on = gained.folded(builder);
                if !builder.shape().is_avx512() {
                    goes_on = builder.any(goes_on);
                }
                builder.step(Step::Leave(goes_on));
            });
            after.values().to_vec()
        });
        after
    }
}

macro_rules! bitwise {
    ($($name:ident $method:ident $build:ident),*) => {$(
        impl $name for Traced<'_> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.each(|builder, w| builder.$build(self.words[w], other.words[w]))
            }
        }
    )*};
}
bitwise!(BitAnd bitand and, BitOr bitor or, BitXor bitxor xor);

impl Not for Traced<'_> {
    type Output = Self;
    fn not(self) -> Self {
        self.each(|builder, w| builder.not(self.words[w]))
    }
}
