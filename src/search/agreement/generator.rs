//! Writes random games, on odd boards, from most of what a rule can say.

use crate::engine::tree::{below, stream};

/// Marks a game whose rules may raise an error.
pub(super) const RISKY: &str = "# may raise errors";

/// In a template each of these stands for a random expression or statement of its kind.
#[rustfmt::skip]
const KINDS: [(char, &[&str]); 8] = [
    ('Ⓓ', &["R", "L", "up", "down", "RT", "LB", "2 * R", "(2 * up + left)", "forward", "heading", "(if Ⓑ { L } else { RB })", "rotate(R, Ⓘ % 4)", "¡(§ - §)", "¡(tally * R)"]),
    ('Ⓛ', &["orthogonal", "around", "diagonal", "[Ⓓ, Ⓓ]", "[R, L]", "[d for d in orthogonal if Ⓒ + d in Ⓢ]"]),
    ('Ⓟ', &["me", "foe", "A", "Z", "N", "(if Ⓑ { me } else { N })"]),
    ('Ⓒ', &["§", "§", "§", "(Ⓒ + Ⓓ)", "(§ + Ⓓ)", "a1", "spot", "slide(Ⓒ, Ⓓ, Ⓢ)", "¡first(Ⓢ)", "¡last(Ⓢ)", "¡where(N)", "cell(Ⓘ, Ⓘ)", "mirror(Ⓒ)", "(if Ⓑ { Ⓒ } else { Ⓒ })", "[a1, outside, spot][Ⓘ % 3]", "¡[c for c in Ⓢ][Ⓘ]", "end_of(Ⓒ, Ⓓ)"]),
    ('Ⓢ', &[
        "empty", "empty", "mine", "theirs", "owned(Z)", "all", "cells(Ⓟ)", "cells(M)", "(Ⓢ | Ⓢ)", "(Ⓢ & Ⓢ)", "(Ⓢ - Ⓢ)", "(Ⓢ + Ⓓ)", "(Ⓒ + Ⓛ)",
        "(Ⓢ | Ⓒ)", "edge(Ⓓ)", "row(Ⓘ)", "column(1)", "ray(Ⓒ, Ⓛ, Ⓢ)", "flood(Ⓒ, orthogonal, Ⓢ)", "flips(Ⓟ, Ⓒ)", "near(Ⓒ)",
        "(if Ⓑ { Ⓢ } else { Ⓢ })", "cells([c for c in [Ⓒ, Ⓒ] - [Ⓒ]])", "sight(Ⓒ, Ⓛ, Ⓢ)", "sight(Ⓢ, [Ⓓ], Ⓢ)", "(Ⓒ..Ⓒ)", "(heat > Ⓘ)", "(heat == 0)", "(heat <= -1)", "leaps(Ⓒ)", "cells([c for c in Ⓢ if c + R in Ⓢ])",
    ]),
    ('Ⓘ', &["1", "2", "tally", "count(Ⓢ)", "(Ⓘ + Ⓘ)", "(Ⓘ % 3)", "max(Ⓘ, 1)", "abs(Ⓘ - 2)", "(Ⓘ - 2 & Ⓘ)", "(Ⓘ | Ⓘ - 2)", "¡col_of(Ⓒ)", "¡row_of(Ⓒ)", "¡(6 / Ⓘ)", "¡heat[Ⓒ]", "heat[a1]", "sum(heat[Ⓢ])", "(if Ⓑ { Ⓘ } else { Ⓘ })", "(count(Ⓢ) / 2)", "(Ⓘ * Ⓘ % 5)", "xor(Ⓘ, 1)", "count(Ⓒ + around & Ⓢ)", "index_of([b1, a1], Ⓒ)", "¡[3, 1, 2][Ⓘ]", "¡max([row_of(c) for c in Ⓢ])", "¡min([n for n in [Ⓘ, Ⓘ] if n > tally])", "(Ⓘ, Ⓒ)[0]"]),
    ('Ⓑ', &[
        "flag", "(Ⓒ in Ⓢ)", "(Ⓒ in Ⓢ)", "(Ⓒ not in Ⓢ)", "any(Ⓢ)", "(Ⓑ and Ⓑ)", "(Ⓑ or Ⓑ)", "(not Ⓑ)", "(Ⓘ < Ⓘ)", "(Ⓘ == Ⓘ)", "(Ⓒ == Ⓒ)",
        "(piece_at(Ⓒ) == Ⓟ)", "line(Ⓢ, 2)", "line(Ⓟ, 3)", "(Ⓢ in Ⓢ)", "([Ⓒ, Ⓒ] in Ⓢ)", "(Ⓢ == Ⓢ)", "is_open(Ⓒ)", "(Ⓒ < Ⓒ)", "(Ⓘ >= Ⓘ)", "(Ⓒ in all and heat[a1] != Ⓘ)", "((Ⓘ, Ⓑ) == (1, true))",
        "(Ⓢ + Ⓓ in Ⓢ)", "(owner == Ⓟ)", "(won[me] > won[foe])", "(Ⓒ in zone)", "(Ⓘ in deck)", "(index_of(trail, Ⓒ) == 1)", "(trail == [Ⓒ])", "(phase == \"b\")",
        "is_dark(Ⓒ)", "[false, true, false][Ⓘ % 3]",
    ]),
    ('Ⓧ', &[
        "change Ⓒ to Ⓟ", "put Ⓟ at Ⓒ", "try put Ⓟ at Ⓢ", "put M at Ⓒ", "clear M from Ⓢ", "clear Ⓒ", "clear (Ⓢ & Ⓢ)", "change (Ⓢ & Ⓢ) to Ⓟ",
        "shift Ⓒ to Ⓒ", "try shift Ⓒ to Ⓒ", "change § to me; flip from §", "try flip from Ⓒ along Ⓛ", "flip from Ⓒ turning Ⓢ",
        "push Ⓒ Ⓓ", "push Ⓒ Ⓓ moving Ⓢ up to 2", "try push Ⓒ Ⓓ up to 9", "¡push N Ⓓ", "put Ⓟ at [Ⓒ, Ⓒ]", "require Ⓑ", "require Ⓑ",
        "tally = Ⓘ % 4", "flag = Ⓑ", "(flag, tally) = (tally > 1, Ⓘ % 4)",
        "for (d, n) in [(R, 1), (up, 2)] { if Ⓒ + d in Ⓢ { tally = n } }", "tally = [A: 1, Z: 2, N: 3][Ⓟ]", "spot = Ⓒ", "heading = rotate(heading, 1)", "if Ⓑ { Ⓧ }", "if Ⓑ { Ⓧ } else { Ⓧ }", "if Ⓑ { return }",
        "for c in § + orthogonal { if c in Ⓢ { Ⓧ; spot = c } }", "clear [c for c in Ⓢ & § + around if c + Ⓓ in Ⓢ]",
        "if Ⓑ and tally < 3 { tally += 1; again }", "for d in Ⓛ { if Ⓒ + d in Ⓢ { Ⓧ; break } }", "var s = Ⓢ; if Ⓑ { s = s | Ⓒ }; put M at s",
        "heat[Ⓒ] += Ⓘ % 3 - 1", "heat[Ⓒ] = Ⓘ % 5", "heat[Ⓢ] -= 1", "heat[[Ⓒ, Ⓒ]] += 40", "heat[[Ⓒ, Ⓒ]] = [1, Ⓘ % 3]", "heat[Ⓒ] *= -1", "let was = heat; heat[Ⓢ] = 1; require heat != was",
        "shift Ⓢ by R", "try shift Ⓢ by LB", "shift Ⓢ along down", "¡shift Ⓢ along Ⓓ", "try push Ⓒ Ⓓ x2",
        "for c in Ⓢ { if c + Ⓓ in Ⓢ { Ⓧ; spot = c } else if Ⓑ { break } }", "for k in 1..count(Ⓢ) % 14 { if Ⓑ { continue }; tally = (tally + k) % 4; Ⓧ }",
        "repeat Ⓘ % 3 { Ⓧ }", "var n = 0; var d = R; while n < 4 and Ⓒ + d in Ⓢ { n += 1; d = rotate(d, 1); Ⓧ }; tally = n",
        "owner = Ⓟ", "won[me] += Ⓘ % 3", "won[foe] = count(deck)", "zone = Ⓢ", "deck -= [Ⓘ]", "if any(deck) { tally = pop_last(deck) }",
        "if count(trail) > 2 { spot = pop_first(trail) }; trail += [Ⓒ]", "¡trail[Ⓘ % 2] = Ⓒ", "trail -= [Ⓒ]", "phase = if Ⓑ { \"b\" } else { \"c\" }",
        "var ns = [0, 1]; ns[Ⓘ % 2] += 1; tally = ns[1]",
        "var cs = []; for c in Ⓒ + orthogonal { if c in Ⓢ { cs += [c] } }; clear cs",
    ]),
];

const HEADERS: [(&str, &[&str]); 12] = [
    ("(a in Ⓢ)", &["a"]),
    ("(p = me) at (a in empty)", &["a"]),
    ("(a in mine) to (b in a + Ⓛ)", &["a", "b"]),
    ("(a in Ⓢ) to (b in Ⓢ & a + [R, L, 3 * R])", &["a", "b"]),
    (
        "(a in mine) to (b in ray(a, orthogonal, empty))",
        &["a", "b"],
    ),
    ("(a in mine) (d in Ⓛ)", &["a", "(a + d)"]),
    (
        "(a in mine & column(1)) to (b in flood(a, Ⓛ, Ⓢ))",
        &["a", "b"],
    ),
    (
        "(a in mine & row(1)) to (b in a + [R, up]) on (e in ray(b, around, empty | a))",
        &["a", "b", "e"],
    ),
    (
        "(a in mine & row(1)) to (b in Ⓢ & row(1)) (e = b + Ⓓ)",
        &["a", "b", "e"],
    ),
    ("(n in 0..4)", &["(spot + n * R)", "cell(n, 1)"]),
    ("(d in orthogonal)", &["(spot + d)", "(b1 + d)"]),
    ("(n in 1..3) (a in column(n) & Ⓢ)", &["a"]),
];

struct Writer<'c> {
    choices: std::slice::Iter<'c, u16>,
    risky: bool,
    /// What `§` can stand for.
    cells: &'static [&'static str],
}

/// More than a game needs.
pub(super) const CHOICES: usize = 300;

pub(crate) fn game(seed: u64) -> String {
    let mut random = stream(seed, 0);
    chosen_game(
        seed,
        &[(); CHOICES].map(|()| below(&mut random, 1 << 16) as u16),
    )
}

/// The lower a choice, the simpler what it chooses, so that shrinking the choices shrinks the game.
pub(super) fn chosen_game(seed: u64, choices: &[u16]) -> String {
    let mut writer = Writer {
        choices: choices.iter(),
        risky: seed.is_multiple_of(3),
        cells: &["a1"],
    };
    let board = *writer.one_of(&[
        "1x5", "6x1", "3x3", "4x3", "9x7", "2x3 wrap", "1x4 wrap", "4x2 wrap", "5x5 wrap", "11x6",
        "70x2", "8x8",
    ]);
    let mut script = format!(
        "{}\nseed {}\nboard {board} rows {}\npiece A, Z, N, crown \"C\" of A\nmark M\nplayers A up, Z left\n",
        if writer.risky { RISKY } else { "" },
        seed >> 1,
        writer.one_of(&["up", "down"]),
    );
    script += "for c in all { if random(1..9) < 6 { put random([A, A, Z, Z, Z, N, crown]) at c }; if random(1..4) == 1 { put M at c } }\n\
        state tally = 0; state flag = false; state spot = a1; state heading = R\n\
        state owner = none; state won = [A: 0, Z: 1]; state zone = row(1); state deck = [2, 0, 3]; state trail = [a1]; state phase = \"a\"\n\
        layer heat = 0; for c in all { heat[c] = random(-1..2) }\n\
        fn mirror(c: cell) -> cell { for d in all { if c in all and col_of(d) + col_of(c) == width + 1 and row_of(d) == row_of(c) { return d } }; c }\n\
        fn leaps(c: cell) -> cells { cells([c + d for d in symmetries(2 * up + R) if c + d != a1]) }\n\
        fn end_of(c: cell, d: dir) -> cell { var at = c; var n = 0; while n < 9 { if at + d not in empty { return at }; at += d; n += 1 }; c }\n\
        fn near(c: cell) -> cells { c + orthogonal }\n\
        fn is_dark(c: cell) -> bool { c in all and (row_of(c) + col_of(c)) % 2 == 0 }\n\
        fn is_open(c: cell) -> bool { if c in M { return true }; c in empty }\n";
    for name in &["one", "two"][..1 + writer.below(2)] {
        let (header, cells) = *writer.one_of(&HEADERS);
        writer.cells = &["a1", "spot"];
        let header = writer.fill(header, 1);
        writer.cells = if board.starts_with("1x") && cells.contains(&"(b1 + d)") {
            &cells[..1]
        } else {
            cells
        };
        let forced = *writer.one_of(&["", "", "", "forced "]);
        let body = *writer.one_of(&["Ⓧ", "Ⓧ; Ⓧ", "Ⓧ; Ⓧ; Ⓧ"]);
        script += &format!(
            "{forced}rule {name} {header} {{ {} }}\n",
            writer.fill(body, 0)
        );
    }
    writer.cells = &["a1", "spot"];
    let ending = *writer.one_of(&[
        "",
        "",
        "win when line(me, 4)",
        "lose when not any(me)",
        "end when tally == 3",
        "draw when Ⓑ and flag",
        "draw when tally > 0 and not stuck",
        "lose when stuck",
    ]);
    let stuck = *writer.one_of(&[
        "pass",
        "pass { tally = (tally + 1) % 4 }",
        "lose",
        "draw",
        "end",
        "win if Ⓑ else end",
    ]);
    let score = *writer.one_of(&["", "score count(mine)", "score Ⓘ"]);
    script + &writer.fill(&format!("{ending}\nwhen stuck {stuck}\n{score}\n"), 1)
}

impl Writer<'_> {
    fn below(&mut self, count: usize) -> usize {
        (self.choices.next().map_or(0, |&choice| usize::from(choice)) * count) >> 16
    }

    fn one_of<'t, T>(&mut self, options: &'t [T]) -> &'t T {
        &options[self.below(options.len())]
    }

    /// A `¡` marks what may raise an error. The deeper it is, the likelier a template with no more
    /// holes.
    fn fill(&mut self, template: &str, depth: u32) -> String {
        let mut out = String::new();
        for c in template.chars() {
            match KINDS.iter().find(|kind| kind.0 == c) {
                Some((_, options)) => {
                    let simple = self.below(4) < depth as usize;
                    let fits = |option: &&&str| {
                        (self.risky || !option.starts_with('¡'))
                            && !(simple && KINDS.iter().any(|kind| option.contains(kind.0)))
                    };
                    let options: Vec<&&str> = options.iter().filter(fits).collect();
                    let chosen = **self.one_of(&options);
                    out += &self.fill(chosen.trim_start_matches('¡'), depth + 1);
                }
                None if c == '§' => out += *self.one_of(self.cells),
                None => out.push(c),
            }
        }
        out
    }
}
