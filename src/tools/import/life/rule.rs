//! A rule as Golly writes it: births and survivals, and perhaps a bounded grid, as in
//! `B3/S23:T30,20`.

use std::ops::Range;

use super::LARGEST;
use crate::base::wording;
use crate::tools::import::{Unread, damaged, unsupported};

pub(super) struct LifeRule {
    /// How many neighbours give birth.
    pub births: Vec<u32>,
    /// How many let a cell survive.
    pub survivals: Vec<u32>,
    pub grid: Option<Grid>,
}

/// A torus or a plane.
pub(super) struct Grid {
    /// The width and the height. 0 is no bound.
    pub sides: [i64; 2],
    pub wraps: bool,
    pub place: Range<usize>,
}

impl Default for LifeRule {
    fn default() -> Self {
        Self {
            births: vec![3],
            survivals: vec![2, 3],
            grid: None,
        }
    }
}

impl LifeRule {
    pub fn read(written: &str, place: Range<usize>) -> Result<Self, Unread> {
        let (name, suffix) = written
            .split_once(':')
            .map_or((written, None), |(name, suffix)| (name, Some(suffix)));
        let (name, shown) = (
            name.trim().to_ascii_uppercase(),
            wording::clip(name.trim(), 40),
        );
        let Some((births, survivals)) = counts(&name) else {
            return match family(&name) {
                Some(family) => unsupported(format!("its rule, `{shown}`, {family}"), place),
                None => damaged(format!("`{shown}` is not a rule, such as B3/S23"), place),
            };
        };
        let grid = suffix
            .map(|suffix| Grid::read(suffix.trim(), place))
            .transpose()?;
        Ok(Self {
            births,
            survivals,
            grid,
        })
    }

    pub fn is_conways(&self) -> bool {
        self.births == [3] && self.survivals == [2, 3]
    }
}

/// The births and the survivals of `B3/S23`, `B3S23`, `S23/B3`, `23/3` or `B2`.
fn counts(rule: &str) -> Option<(Vec<u32>, Vec<u32>)> {
    let rule = if rule == "LIFE" { "23/3" } else { rule };
    let (first, second) = match rule.split_once(['/', '_']) {
        Some(halves) => halves,
        None if rule.starts_with(['B', 'S']) => {
            rule.split_at(rule[1..].find(['B', 'S']).map_or(rule.len(), |at| at + 1))
        }
        None => return None,
    };
    let (births, survivals) = if first.starts_with('B') || second.starts_with('S') {
        (first, second)
    } else {
        (second, first)
    };
    let digits = |half: &str, letter| {
        half.strip_prefix(letter)
            .unwrap_or(half)
            .chars()
            .map(|c| c.to_digit(9))
            .collect::<Option<Vec<_>>>()
    };
    digits(births, 'B').zip(digits(survivals, 'S'))
}

/// What is said of a rule that is more than births and survivals. `None` if it is no rule at all.
fn family(rule: &str) -> Option<&'static str> {
    let is_made_of = |letters: &str| {
        rule.chars()
            .all(|c| matches!(c, '0'..='8') || letters.contains(c))
    };
    let is_numbered = |letter| {
        rule.strip_prefix(letter)
            .is_some_and(|rest: &str| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let has_halves = rule.contains(['/', '_']) || is_numbered('B');
    match () {
        _ if rule.is_empty() => None,
        _ if rule.starts_with("MAP") => Some("is a table of every neighbourhood"),
        _ if is_numbered('R') && rule.contains(',') => {
            Some("is one of Larger than Life, with a wider neighbourhood")
        }
        _ if is_numbered('W') && is_made_of("W9") => Some("is one of Wolfram's, in one dimension"),
        _ if rule.matches('/').count() == 2 => {
            Some("is one of Generations, with more than two states")
        }
        _ if is_made_of("BS/9") => None,
        _ if has_halves && rule.ends_with('H') => Some("is for a grid of hexagons"),
        _ if has_halves && rule.ends_with('V') => Some("counts four neighbours, not eight"),
        _ if has_halves && is_made_of("BS/_-CEKAINYQJRTWZ") => {
            Some("is non-totalistic: it asks where the neighbours stand")
        }
        _ if rule
            .chars()
            .all(|c| c.is_alphanumeric() || "-_+.,".contains(c)) =>
        {
            Some("names an automaton of its own, not births and survivals")
        }
        _ => None,
    }
}

impl Grid {
    /// `T30,20`, `P30,20`, or `T30` for a square.
    fn read(suffix: &str, place: Range<usize>) -> Result<Self, Unread> {
        let shown = wording::clip(suffix, 40);
        let other =
            |shape: &str| unsupported(format!("its grid, `:{shown}`, is {shape}"), place.clone());
        let (letter, size) = suffix.split_at_checked(1).unwrap_or_default();
        let (width, height) = size.split_once(',').unwrap_or((size, size));
        let side = |text: &str| text.trim().parse::<u32>().ok().map(i64::from);
        match (
            letter.to_ascii_uppercase().as_str(),
            side(width).zip(side(height)),
        ) {
            ("K", _) => other("a Klein bottle"),
            ("C", _) => other("a cross-surface"),
            ("S", _) => other("a sphere"),
            ("T", _) if size.contains(['+', '-']) => other("a torus whose edges are shifted"),
            ("T" | "P", Some((width, height))) if width.max(height) > LARGEST => other(&format!(
                "too large: a pattern is at most {LARGEST} cells along a side"
            )),
            (letter @ ("T" | "P"), Some(sides)) => Ok(Self {
                sides: sides.into(),
                wraps: letter == "T",
                place,
            }),
            _ => damaged(
                format!("`:{shown}` is not a grid, such as `:T30,20`"),
                place,
            ),
        }
    }
}
