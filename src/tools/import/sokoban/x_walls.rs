//! Maps that write a wall as `X`. Unless they have a `$`, they write a box as `*` and a box on a
//! goal as `&`.

use std::borrow::Cow;

/// The text in the usual symbols, with everything at the offset that it had.
pub(super) fn in_usual_symbols(text: &str) -> Cow<'_, str> {
    let rows = || text.split('\n').filter(|line| is_row(line));
    if !rows().any(|row| row.contains(['@', '+'])) || super::has_levels(text) {
        return text.into();
    }
    let has_dollars = rows().any(|row| row.contains('$'));
    let usual = |c| match c {
        'X' => '#',
        '*' if !has_dollars => '$',
        '&' => '*',
        other => other,
    };
    text.split_inclusive('\n')
        .map(|line| {
            if is_row(line) {
                line.chars().map(usual).collect()
            } else {
                line.to_owned()
            }
        })
        .collect()
}

/// One strange character is let through, so that it is reported as damage.
fn is_row(line: &str) -> bool {
    let inner = line.trim_matches([' ', '\t', '\n', '-', '_']);
    inner.starts_with('X')
        && inner
            .chars()
            .filter(|&c| !"X@+$*&. -_\t".contains(c))
            .count()
            <= usize::from(inner.len() > 2)
}
