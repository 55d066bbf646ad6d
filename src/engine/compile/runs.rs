//! The instructions that go along strides.

use super::keep_rolled;
use super::op::{LaneOp, Stride};
use super::register::Register;
use crate::lang::ir::Arithmetic::{Add, Subtract};

#[inline(always)]
pub(super) fn along<R: Register>(op: LaneOp, strides: &[Stride], [a, b, c]: [&R; 3]) -> R {
    match op {
        LaneOp::Flippable(_) => flippable(strides, a, b),
        LaneOp::Flips(_) if a.words() == 1 => flips_in_a_word(strides, a, b, c),
        LaneOp::Flips(_) => flips(strides, a, b, c),
        LaneOp::Line(_, length) => line(strides, a, length.into()),
        LaneOp::Flood(_) => flood(strides, a, b),
        LaneOp::Ray(_) | LaneOp::Sight(_) => rays(strides, a, b, matches!(op, LaneOp::Sight(_))),
        _ => spread(strides, a),
    }
}

/// The runs of `through` that start one step on from `from`, as far as they can go on, and the
/// cells one step on from those.
#[inline(always)]
fn runs<const ON: bool, R: Register>(stride: &Stride, from: &R, through: &R) -> [R; 2] {
    let step = stride.distance.unsigned_abs() as u32;
    let open = *through & from.constant(&stride.inner);
    let mut run = open & from.moved::<ON>(step);
    run = run | open & run.moved::<ON>(step);
    // From here on two cells at a time. A run that closes is at most one short of the stride's
    // reach.
    let pairs = open & open.moved::<ON>(step);
    for _ in 1..stride.reach / 2 {
        run = run | pairs & run.moved::<ON>(2 * step);
    }
    [run, run.moved::<ON>(step)]
}

/// The strides are the opposites of the directions to flip along.
#[inline(always)]
fn flippable<R: Register>(strides: &[Stride], own: &R, opposing: &R) -> R {
    let mut found = own.nothing();
    for stride in strides {
        // The union is made in each arm, so that no register has to be carried out of one.
        if own.words() == 1 && stride.distance == 1 {
            // A carry runs along neighbouring bits by itself.
            let open = *opposing & own.constant(&stride.inner);
            let first = open & own.moved::<true>(1);
            let sum = open.arithmetic(Add, &first);
            found = found | (open & !sum | first).moved::<true>(1);
        } else if stride.distance > 0 {
            found = found | runs::<true, R>(stride, own, opposing)[1];
        } else {
            found = found | runs::<false, R>(stride, own, opposing)[1];
        }
    }
    found
}

#[inline(always)]
fn flips<R: Register>(strides: &[Stride], from: &R, own: &R, opposing: &R) -> R {
    let mut found = from.nothing();
    for stride in strides {
        if stride.distance > 0 {
            let [run, after] = runs::<true, R>(stride, from, opposing);
            found = found | run & (after & *own).any();
        } else {
            let [run, after] = runs::<false, R>(stride, from, opposing);
            found = found | run & (after & *own).any();
        }
    }
    found
}

/// The same, where a board is one word. The path from the one cell is then a shifted constant, and
/// the run is what comes before the first cell on it that is not open.
#[inline(always)]
fn flips_in_a_word<R: Register>(strides: &[Stride], from: &R, own: &R, opposing: &R) -> R {
    let index = from.index();
    let from_the_end = index ^ from.word(63);
    let mut found = from.nothing();
    for stride in strides {
        let step = stride.distance.unsigned_abs() as u32;
        let open = *opposing & from.constant(&stride.inner);
        if stride.distance > 0 {
            let path = from.word(stride.path).moved_each::<true>(&index);
            let ends = path & !open;
            let before = ends.arithmetic(Subtract, &from.word(1));
            found = found | path & open & (before ^ ends) & (ends & !before & *own).any();
        } else {
            let path = from.word(stride.path).moved_each::<false>(&from_the_end);
            let mut beyond = path & !open;
            let mut covered = 1;
            while covered < stride.reach {
                beyond = beyond | beyond.moved::<false>(covered * step);
                covered *= 2;
            }
            let run = path & !beyond;
            found = found | run & (run.moved::<false>(step) & *own).any();
        }
        keep_rolled();
    }
    found & from.any()
}

/// The strides all go on in reading order, and have room for `length` cells, which is at least 2.
#[inline(always)]
fn line<R: Register>(strides: &[Stride], set: &R, length: u32) -> R {
    let mut found = set.nothing();
    for stride in strides {
        let step = stride.distance as u32;
        let mut ends = *set & set.moved::<true>(step) & set.constant(&stride.arrivals);
        let mut pairs = 1;
        while pairs < length - 1 {
            let more = pairs.min(length - 1 - pairs);
            ends = ends & ends.moved::<true>(more * step);
            pairs += more;
        }
        found = found | ends;
    }
    found.any()
}

#[inline(always)]
pub(super) fn flood<R: Register>(strides: &[Stride], from: &R, through: &R) -> R {
    from.settled(
        #[inline(always)]
        |mut reached| {
            for stride in strides {
                let open = from.constant(&stride.arrivals) & *through;
                if stride.distance > 0 {
                    reached = reached | reached.moved::<true>(stride.distance as u32) & open;
                } else {
                    reached = reached | reached.moved::<false>(-stride.distance as u32) & open;
                }
            }
            reached
        },
    )
}

/// Each round doubles the distance that is covered (Kogge and Stone's way).
#[inline(always)]
fn ray<const ON: bool, R: Register>(stride: &Stride, from: &R, through: &R, with_ends: bool) -> R {
    let step = stride.distance.unsigned_abs() as u32;
    let mut open = *through & from.constant(&stride.arrivals);
    let mut run = if with_ends {
        *from
    } else {
        open & from.moved::<ON>(step)
    };
    let mut covered = 1;
    while covered < stride.reach {
        run = run | open & run.moved::<ON>(covered * step);
        open = open & open.moved::<ON>(covered * step);
        covered *= 2;
    }
    if with_ends {
        run.moved::<ON>(step) & from.constant(&stride.arrivals)
    } else {
        run
    }
}

#[inline(always)]
pub(super) fn rays<R: Register>(strides: &[Stride], from: &R, through: &R, with_ends: bool) -> R {
    let mut found = from.nothing();
    for stride in strides {
        if stride.distance > 0 {
            found = found | ray::<true, R>(stride, from, through, with_ends);
        } else {
            found = found | ray::<false, R>(stride, from, through, with_ends);
        }
    }
    found
}

#[inline(always)]
pub(super) fn spread<R: Register>(strides: &[Stride], from: &R) -> R {
    let mut found = from.nothing();
    for stride in strides {
        if stride.distance > 0 {
            found = found
                | from.moved::<true>(stride.distance as u32) & from.constant(&stride.arrivals);
        } else {
            found = found
                | from.moved::<false>(-stride.distance as u32) & from.constant(&stride.arrivals);
        }
        keep_rolled();
    }
    found
}
