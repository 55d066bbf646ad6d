//! Ints as binary digits, each of them a mask. That is how an int that depends on the anchor is
//! compared, and how a layer holds a number for every cell. The lowest digit comes first, and the
//! last is the sign.

use super::{Interval, Lowering};
use crate::engine::compile::graph::{NONE, Node, TRUE, UNKNOWN};
use crate::lang::ir::Comparison;

/// A comparison of wider ints would cost more than trying the moves.
const MOST_DIGITS: usize = 18;
const MOST_NESTED: u32 = 200;

/// How to find the digits of an int that depends on the anchor. Most are never asked for.
#[derive(Clone)]
pub(super) enum LazyDigits {
    Digits(Vec<Node>),
    Sum {
        terms: [Interval; 2],
        subtracts: bool,
    },
    Either(Node, [Interval; 2]),
}

impl Interval {
    /// How many digits it needs.
    pub fn width(self) -> usize {
        65 - [self.low, self.high]
            .map(|n| n.max(!n).leading_zeros() as usize)
            .into_iter()
            .min()
            .unwrap_or(64)
    }
}

/// The same number, in more digits or fewer.
pub(super) fn resized(digits: &[Node], width: usize) -> Vec<Node> {
    (0..width)
        .map(|n| digits[n.min(digits.len() - 1)])
        .collect()
}

impl Lowering<'_> {
    pub(super) fn of_digits(&mut self, digits: Vec<Node>, range: Interval) -> Interval {
        if digits.iter().any(|&digit| !self.graph.is_uniform(digit)) {
            return self.with_recipe(
                Interval {
                    node: UNKNOWN,
                    ..range
                },
                LazyDigits::Digits(digits),
            );
        }
        let sign = digits.len() - 1;
        let node = digits
            .into_iter()
            .enumerate()
            .fold(NONE, |sum, (n, digit)| {
                let worth = self.graph.int(if n == sign { -1 << n } else { 1 << n });
                let part = self.graph.and(digit, worth);
                self.graph.or(sum, part)
            });
        Interval { node, ..range }
    }

    /// The recipe is kept if the int has no node, and its parts are known.
    pub(super) fn with_recipe(&mut self, n: Interval, recipe: LazyDigits) -> Interval {
        let depth = |part: &Interval| match part.recipe {
            Some(at) => self.recipes[at as usize].1,
            None => {
                if part.node == UNKNOWN {
                    MOST_NESTED
                } else {
                    0
                }
            }
        };
        let depth = match &recipe {
            LazyDigits::Digits(_) => 0,
            LazyDigits::Sum { terms: parts, .. } | LazyDigits::Either(_, parts) => {
                1 + depth(&parts[0]).max(depth(&parts[1]))
            }
        };
        if n.node != UNKNOWN || depth > MOST_NESTED {
            return n;
        }
        self.recipes.push((recipe, depth, Vec::new()));
        Interval {
            recipe: Some(self.recipes.len() as u32 - 1),
            ..n
        }
    }

    /// The lowest of them.
    pub(super) fn digits(&mut self, n: Interval, width: usize) -> Vec<Node> {
        let Some(at) = n.recipe.map(|at| at as usize) else {
            let digit = |place: usize| match place {
                _ if n.low == n.high => {
                    if n.low >> place & 1 != 0 {
                        TRUE
                    } else {
                        NONE
                    }
                }
                _ if place + 1 == n.width() && n.low >= 0 => NONE,
                _ => {
                    let bit = self.graph.int(1 << place);
                    let bit = self.graph.and(n.node, bit);
                    self.graph.any(bit)
                }
            };
            return resized(
                &(0..n.width().min(width)).map(digit).collect::<Vec<_>>(),
                width,
            );
        };
        if self.recipes[at].2.is_empty() {
            self.recipes[at].2 = match self.recipes[at].0.clone() {
                LazyDigits::Digits(digits) => digits,
                LazyDigits::Sum { terms, subtracts } => {
                    let [a, b] = terms.map(|term| self.digits(term, n.width()));
                    let b: Vec<Node> = b
                        .into_iter()
                        .map(|digit| {
                            if subtracts {
                                self.graph.not(digit)
                            } else {
                                digit
                            }
                        })
                        .collect();
                    self.add_digits(&a, &b, if subtracts { TRUE } else { NONE })
                }
                LazyDigits::Either(condition, sides) => {
                    let [a, b] = sides.map(|side| self.digits(side, n.width()));
                    a.into_iter()
                        .zip(b)
                        .map(|(a, b)| self.graph.select(condition, a, b))
                        .collect()
                }
            };
        }
        resized(&self.recipes[at].2, width)
    }

    fn add_digits(&mut self, a: &[Node], b: &[Node], mut carry: Node) -> Vec<Node> {
        let graph = &mut self.graph;
        let add = |(&a, &b): (&Node, &Node)| {
            let one = graph.xor(a, b);
            let both = graph.and(a, b);
            let digit = graph.xor(one, carry);
            let on = graph.and(one, carry);
            carry = graph.or(both, on);
            digit
        };
        a.iter().zip(b).map(add).collect()
    }

    /// Of two ints of which one depends on the anchor.
    pub(super) fn compare_by_digits(
        &mut self,
        comparison: Comparison,
        ints: [Interval; 2],
    ) -> Node {
        let width = ints[0].width().max(ints[1].width());
        if width > MOST_DIGITS {
            return UNKNOWN;
        }
        let [a, b] = ints.map(|n| self.digits(n, width));
        self.compare_digits(comparison, &a, &b)
    }

    pub(super) fn compare_digits(
        &mut self,
        comparison: Comparison,
        a: &[Node],
        b: &[Node],
    ) -> Node {
        // The highest digit in which they differ decides.
        let outcome = |ordering: i64| {
            if comparison.holds(ordering, 0) {
                TRUE
            } else {
                NONE
            }
        };
        a.iter()
            .zip(b)
            .enumerate()
            .fold(outcome(0), |lower, (n, (&x, &y))| {
                let sign = if n + 1 == a.len() { -1 } else { 1 };
                let differ = self.graph.xor(x, y);
                let not_x = self.graph.not(x);
                let decided = match (outcome(sign), outcome(-sign)) {
                    (TRUE, NONE) => {
                        if self.graph.value(y).is_some() {
                            self.graph.not(y)
                        } else {
                            x
                        }
                    }
                    (NONE, TRUE) => {
                        if self.graph.value(y).is_some() {
                            y
                        } else {
                            not_x
                        }
                    }
                    (same, _) => same,
                };
                self.graph.select(differ, decided, lower)
            })
    }
}
