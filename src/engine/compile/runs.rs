//! The instructions that go along strides.

use super::graph::Stride;
use super::{Bits, keep_rolled};

/// The runs of `through` that start one step on from `from`, as far as they can go on, and the
/// cells one step on from those.
#[inline(always)]
fn runs<const ON: bool, const W: usize, const L: usize>(
    stride: &Stride,
    from: &Bits<W, L>,
    through: &Bits<W, L>,
) -> [Bits<W, L>; 2] {
    let step = stride.distance.unsigned_abs() as u32;
    let open = *through & Bits::splat(&stride.inner);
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
pub(super) fn flippable<const W: usize, const L: usize>(
    strides: &[Stride],
    own: &Bits<W, L>,
    opposing: &Bits<W, L>,
) -> Bits<W, L> {
    let mut found = Bits::ZERO;
    for stride in strides {
        // The union is made in each arm, so that no register has to be carried out of one.
        if W == 1 && stride.distance == 1 {
            // A carry runs along neighbouring bits by itself.
            let open = *opposing & Bits::splat(&stride.inner);
            let first = open & own.moved::<true>(1);
            let sum = Bits::ints(|lane| open.int(lane).wrapping_add(first.int(lane)));
            found = found | (open & !sum | first).moved::<true>(1);
        } else if stride.distance > 0 {
            found = found | runs::<true, W, L>(stride, own, opposing)[1];
        } else {
            found = found | runs::<false, W, L>(stride, own, opposing)[1];
        }
    }
    found
}

#[inline(always)]
pub(super) fn flips<const W: usize, const L: usize>(
    strides: &[Stride],
    from: &Bits<W, L>,
    own: &Bits<W, L>,
    opposing: &Bits<W, L>,
) -> Bits<W, L> {
    let mut found = Bits::ZERO;
    for stride in strides {
        if stride.distance > 0 {
            let [run, after] = runs::<true, W, L>(stride, from, opposing);
            found = found | run & (after & *own).any();
        } else {
            let [run, after] = runs::<false, W, L>(stride, from, opposing);
            found = found | run & (after & *own).any();
        }
    }
    found
}

/// The same, where a board is one word. The path from the one cell is then a shifted constant, and
/// the run is what comes before the first cell on it that is not open.
#[inline(always)]
pub(super) fn flips_in_a_word<const W: usize, const L: usize>(
    strides: &[Stride],
    from: &Bits<W, L>,
    own: &Bits<W, L>,
    opposing: &Bits<W, L>,
) -> Bits<W, L> {
    let index = from.index();
    let mut found = Bits::ZERO;
    for stride in strides {
        let step = stride.distance.unsigned_abs() as u32;
        let open = *opposing & Bits::splat(&stride.inner);
        if stride.distance > 0 {
            let path = Bits::ints(|lane| (stride.path << (index.int(lane) & 63)) as i64);
            let ends = path & !open;
            let before = Bits::ints(|lane| ends.int(lane).wrapping_sub(1));
            found = found | path & open & (before ^ ends) & (ends & !before & *own).any();
        } else {
            let path = Bits::ints(|lane| (stride.path >> (!index.int(lane) & 63)) as i64);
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
pub(super) fn line<const W: usize, const L: usize>(
    strides: &[Stride],
    set: &Bits<W, L>,
    length: u32,
) -> Bits<W, L> {
    let mut found = Bits::ZERO;
    for stride in strides {
        let step = stride.distance as u32;
        let mut ends = *set & set.moved::<true>(step) & Bits::splat(&stride.arrivals);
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
pub(super) fn flood<const W: usize, const L: usize>(
    strides: &[Stride],
    from: &Bits<W, L>,
    through: &Bits<W, L>,
) -> Bits<W, L> {
    let mut reached = *from;
    loop {
        let before = reached;
        for stride in strides {
            let open = Bits::splat(&stride.arrivals) & *through;
            if stride.distance > 0 {
                reached = reached | reached.moved::<true>(stride.distance as u32) & open;
            } else {
                reached = reached | reached.moved::<false>(-stride.distance as u32) & open;
            }
        }
        if (reached ^ before).lanes() == 0 {
            return reached;
        }
    }
}

/// Each round doubles the distance that is covered (Kogge and Stone's way).
#[inline(always)]
fn ray<const ON: bool, const W: usize, const L: usize>(
    stride: &Stride,
    from: &Bits<W, L>,
    through: &Bits<W, L>,
    with_ends: bool,
) -> Bits<W, L> {
    let step = stride.distance.unsigned_abs() as u32;
    let mut open = *through & Bits::splat(&stride.arrivals);
    let mut run = open & from.moved::<ON>(step);
    let mut covered = 1;
    while covered < stride.reach {
        run = run | open & run.moved::<ON>(covered * step);
        open = open & open.moved::<ON>(covered * step);
        covered *= 2;
    }
    if with_ends {
        (run | *from).moved::<ON>(step) & Bits::splat(&stride.arrivals)
    } else {
        run
    }
}

#[inline(always)]
pub(super) fn rays<const W: usize, const L: usize>(
    strides: &[Stride],
    from: &Bits<W, L>,
    through: &Bits<W, L>,
    with_ends: bool,
) -> Bits<W, L> {
    let mut found = Bits::ZERO;
    for stride in strides {
        if stride.distance > 0 {
            found = found | ray::<true, W, L>(stride, from, through, with_ends);
        } else {
            found = found | ray::<false, W, L>(stride, from, through, with_ends);
        }
    }
    found
}

#[inline(always)]
pub(super) fn spread<const W: usize, const L: usize>(
    strides: &[Stride],
    from: &Bits<W, L>,
) -> Bits<W, L> {
    let mut found = Bits::ZERO;
    for stride in strides {
        if stride.distance > 0 {
            found =
                found | from.moved::<true>(stride.distance as u32) & Bits::splat(&stride.arrivals);
        } else {
            found = found
                | from.moved::<false>(-stride.distance as u32) & Bits::splat(&stride.arrivals);
        }
        keep_rolled();
    }
    found
}
