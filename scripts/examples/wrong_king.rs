//! A solution of the King problem with a mistake in it, for docs/guide/judge.md to catch.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut words = input.split_whitespace();
    let cell = |word: &str| (i32::from(word.as_bytes()[0] - b'A'), i32::from(word.as_bytes()[1] - b'1'));
    let (mut king, mut stone) = (cell(words.next().unwrap()), cell(words.next().unwrap()));
    let on_board = |(x, y): (i32, i32)| (0..8).contains(&x) && (0..8).contains(&y);
    for word in words.skip(1) {
        let has = |letter| i32::from(word.contains(letter));
        let step = |(x, y): (i32, i32)| (x + has('R') - has('L'), y + has('T') - has('B'));
        // The mistake: only the king's bounds are checked.
        if on_board(step(king)) {
            king = step(king);
            stone = if king == stone { step(stone) } else { stone };
        }
    }
    for (x, y) in [king, stone] {
        println!("{}{}", (65 + x) as u8 as char, y + 1);
    }
}
