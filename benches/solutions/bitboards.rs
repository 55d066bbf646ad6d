//! Random games on plain scalar bitboards, as one would write them by hand: `bitboards GAME COUNT`.
//! It prints the mean number of moves. `searches.py` builds it.

const NOT_A: u64 = 0xfefe_fefe_fefe_fefe;
const NOT_H: u64 = NOT_A >> 1;

struct Random(u64);

impl Random {
    fn below(&mut self, n: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (((self.0 >> 32) * u64::from(n)) >> 32) as u32
    }

    fn bit_of(&mut self, set: u64) -> u64 {
        nth_bit(set, self.below(set.count_ones()))
    }
}

fn nth_bit(set: u64, n: u32) -> u64 {
    #[cfg(target_feature = "bmi2")]
    // SAFETY: the program is built for a processor that has it.
    return unsafe { std::arch::x86_64::_pdep_u64(1 << n, set) };
    #[cfg(not(target_feature = "bmi2"))]
    return 1 << (0..n).fold(set, |rest, _| rest & (rest - 1)).trailing_zeros();
}

/// For each direction, the run of `theirs` that starts next to `from`, and the cell after it.
#[inline(always)]
fn runs(from: u64, theirs: u64, mut visit: impl FnMut(u64, u64)) {
    for (step, inner) in [(1, NOT_A & NOT_H), (7, NOT_A & NOT_H), (8, !0), (9, NOT_A & NOT_H)] {
        let open = theirs & inner;
        let mut up = open & from << step;
let mut down = open & from >> step;
        for _ in 0..5 {
            up = up | open & up << step;
down = down | open & down >> step;
        }
        visit(up, up << step);
        visit(down, down >> step);
    }
}

fn lagno(random: &mut Random) -> u64 {
    let mut mine = 0x8_1000_0000_u64;
let mut theirs = 0x10_0800_0000_u64;
let mut moves = 0;
let mut has_passed = false;
    loop {
        let mut legal = 0;
        runs(mine, theirs, |_, after| legal |= after & !(mine | theirs));
        if legal == 0 && has_passed {
            return moves - 1;
        }
        let cell = if legal == 0 { 0 } else { random.bit_of(legal) };
let mut flipped = 0;
        runs(cell, theirs, |run, after| flipped |= if after & mine != 0 { run } else { 0 });
        (mine, theirs, moves, has_passed) = (theirs ^ flipped, mine | flipped | cell, moves + 1, legal == 0);
    }
}

/// A column is seven bits, the last of them spare.
fn connect_four(random: &mut Random) -> u64 {
    const BOTTOM: u64 = 0x408_1020_4081;
    let mut mine = 0_u64;
let mut all = 0_u64;
    for moves in 1..=42 {
        let cell = random.bit_of((all + BOTTOM) & (BOTTOM * 63));
        mine = mine | cell;
all = all | cell;
        let has_four = |step: u32| (mine & mine >> step) & (mine & mine >> step) >> (2 * step) != 0;
        if has_four(1) | has_four(6) | has_four(7) | has_four(8) {
            return moves;
        }
        mine ^= all;
    }
    42
}

/// The board is turned round after each move, so that the mover always goes up.
fn breakthrough(random: &mut Random) -> u64 {
    let mut mine = 0xffff_u64;
let mut theirs = 0xffff_u64 << 48;
    for moves in 0.. {
        let left = (mine & NOT_A) << 7 & !mine;
        let ahead = mine << 8 & !(mine | theirs);
let right = (mine & NOT_H) << 9 & !mine;
        let first = left.count_ones();
let second = left.count_ones() + ahead.count_ones();
        let (to, step) = match second + right.count_ones() {
            0 => return moves,
            count => match random.below(count) {
                n if n < first => (nth_bit(left, n), 7),
                n if n < second => (nth_bit(ahead, n - first), 8),
                n => (nth_bit(right, n - second), 9),
            },
        };
        if to >> 56 != 0 {
            return moves + 1;
        }
        (mine, theirs) = ((theirs & !to).swap_bytes(), (mine ^ to ^ to >> step).swap_bytes());
    }
    0
}

fn main() {
    let args: Vec<String> = std::env::args().collect();
    let games: [(&str, fn(&mut Random) -> u64); 3] =
        [("lagno", lagno), ("connect_four", connect_four), ("breakthrough", breakthrough)];
    let play = games.iter().find(|game| game.0 == args[1]).expect("a game").1;
    let count: u64 = args[2].parse().expect("a count");
let mut random = Random(1);
    println!("{:.2}", (0..count).map(|_| play(&mut random)).sum::<u64>() as f64 / count as f64);
}
