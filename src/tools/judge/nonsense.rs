//! Texts that are no problem's input or output, to learn whether a checker or validator ever says
//! no.

/// Of no form that a problem asks for.
pub(super) const GIBBERISH: &[u8] = b"?nonsense! -987654321 #~\n";

/// Numbers that are out of most ranges. They fit in 32 bits, so that any program can read them.
pub(super) const LOW: i32 = -987_654_321;
pub(super) const HIGH: i32 = 1_987_654_320;

/// For a reader that gibberish breaks: the lines and words of `model`, with `number` for each
/// number, and the other words spoilt.
pub(super) fn shaped_like(model: &[u8], number: i32) -> Vec<u8> {
    let spoil = |word: &str| match word.parse::<f64>() {
        Ok(_) => number.to_string(),
        Err(_) => "?".repeat(word.chars().count()),
    };
    let spoil_line = |line: &str| {
        line.split_whitespace()
            .map(spoil)
            .collect::<Vec<_>>()
            .join(" ")
            + "\n"
    };
    String::from_utf8_lossy(model)
        .lines()
        .map(spoil_line)
        .collect::<String>()
        .into_bytes()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_shape_is_kept_and_nothing_else() {
        assert_eq!(
            super::shaped_like(b"2  0.5\r\n\nYES \xff", -9),
            b"-9 -9\n\n??? ?\n"
        );
    }
}
