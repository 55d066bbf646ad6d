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
        "let hot = [c for c in Ⓢ if c + Ⓓ in Ⓢ]; if any(hot) { tally = count(hot) % 4 }; for c in hot { Ⓧ; spot = c }",
        "for c in [c for c in Ⓢ if heat[c] < count(c + orthogonal)] { heat[c] = 1; spot = c }",
    ]),
];

/// More of each kind, for a game that has a shape, fences and piles. `Ⓞ` is the side of a cell.
#[rustfmt::skip]
const SHAPED_KINDS: [(char, &[&str]); 8] = [
    ('Ⓞ', &["R", "L", "up", "down", "(if Ⓑ { L } else { up })", "¡Ⓓ"]),
    ('Ⓕ', &["wall", "wall", "door", "(if Ⓑ { wall } else { door })"]),
    ('Ⓟ', &["¡last(pile(Ⓒ))", "first(pile(Ⓒ) + [N])"]),
    ('Ⓒ', &["slide(Ⓒ, Ⓞ, Ⓢ, Ⓕ)"]),
    ('Ⓢ', &[
        "rim", "corners", "nowhere", "(neighbours(Ⓢ, Ⓛ) == 2)", "sides[1]", "fenced(Ⓕ, Ⓞ)", "flood(Ⓢ, orthogonal, Ⓢ, Ⓕ)", "ray(Ⓒ, [Ⓞ, Ⓞ], Ⓢ, Ⓕ)", "sight(Ⓢ, orthogonal, Ⓢ, Ⓕ)",
        "cells([c for g in regions(Ⓢ, Ⓛ) if count(g) > 1 for c in g])", "cells([b for d in Ⓛ for b in Ⓢ + d])", "flips(Ⓟ, Ⓒ, Ⓛ)",
    ]),
    ('Ⓘ', &["count(pile(Ⓒ))", "count(regions(Ⓢ, Ⓛ))", "sum([count(g) % 2 for g in regions(Ⓢ, orthogonal, Ⓕ)])", "count([c for c in Ⓢ if c + Ⓓ + Ⓓ in Ⓢ])", "count(distinct([Ⓘ, Ⓘ, 1]))"]),
    ('Ⓑ', &["connected(Ⓢ, Ⓛ)", "connected(Ⓢ, [R, up], Ⓕ)", "(Ⓟ in pile(Ⓒ))", "line(Ⓢ, 3, Ⓛ)", "any([g for g in regions(Ⓢ, around) if g in Ⓢ])", "all_different([Ⓒ, Ⓒ, Ⓒ])", "any(placements(\"##/#\", Ⓢ))", "any([c for c in Ⓢ if c + around in Ⓢ])"]),
    ('Ⓧ', &[
        "put Ⓕ at Ⓒ toward Ⓞ", "try put Ⓕ at Ⓢ toward Ⓞ", "clear Ⓕ from Ⓢ toward Ⓞ", "put wall at [§, § + R] toward up", "stack Ⓟ on Ⓒ", "stack Ⓟ under Ⓒ",
        "try stack Ⓟ on §; Ⓧ; require count(pile(Ⓒ)) != 2", "heat = neighbours(Ⓢ, around)", "unstack Ⓒ", "try unstack §; Ⓧ", "try shift § by Ⓞ; Ⓧ", "carry 1 from Ⓒ onto Ⓒ", "try carry 2 from § onto § + Ⓓ; Ⓧ", "carry Ⓘ % 3 from § onto Ⓒ",
        "carry 2 from § onto § + R; carry 2 from § + R onto §; tally = count(pile(§))", "shift § to Ⓒ; try unstack Ⓒ; require Ⓑ", "for g in regions(Ⓢ, orthogonal) { if Ⓑ { clear first(g) } }",
    ]),
];

#[rustfmt::skip]
const SHAPES: [&str; 12] = [
    "hexagon 2 rows up", "hexagon 3 rows up", "triangle 5", "rhombus 4x3", "rhombus 3x3 wrap", "5x4 without [c2, c3, e1]", "4x3 wrap without b2", "9x8 without d1..d5", "3x3", "1x4 wrap",
    "5x5 paths [[a1, b1, e1], [a1, a3, a5], [a1, c3, e5], [a3, c3, d3, e3], [e1, e3, e5], [e1, d2, c3]]",
    "rhombus 4x4 paths [[a1, b1, d1], [a1, a2, a4], [d1, c2, a4], [a2, c2]]",
];

/// Each is false at first, more often than not.
const REGION_ENDINGS: [&str; 4] = [
    "win when any([g for g in regions(me, around) if count(g) == 4])",
    "lose when flag and tally == 3 or any([g for g in regions(me | M, [R]) if count(g) == 3])",
    "draw when any([g for g in regions(empty, orthogonal) if count(g) == tally + 3])",
    "win when any([g for g in regions(mine, orthogonal) if count(g & M) == 3])",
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
    is_shaped: bool,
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
        is_shaped: seed % 5 < 2,
        cells: &["a1"],
    };
    let board = *writer.one_of(&[
        "1x5", "6x1", "3x3", "4x3", "9x7", "2x3 wrap", "1x4 wrap", "4x2 wrap", "5x5 wrap", "11x6",
        "70x2", "8x8",
    ]);
    let rows = *writer.one_of(&["up", "down"]);
    let board = if writer.is_shaped {
        writer.one_of(&SHAPES).to_string()
    } else {
        format!("{board} rows {rows}")
    };
    let mut script = format!(
        "{}\nseed {}\nboard {board}\npiece A, Z, N, crown \"C\" of A\nmark M\nplayers A up, Z left\n",
        if writer.risky { RISKY } else { "" },
        seed >> 1,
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
    if writer.is_shaped {
        script += "fence wall, door\n\
        for c in all { if random(1..3) == 1 { try put random([wall, wall, door]) at c toward random(orthogonal) } }\n";
        script += *writer.one_of(&[
            "",
            "for c in all - empty { repeat random(0..2) { stack random([A, Z, N]) under c } }\n",
        ]);
    }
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
    let ending = if writer.is_shaped && writer.below(3) == 0 {
        *writer.one_of(&REGION_ENDINGS)
    } else {
        ending
    };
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

/// The same game for three, who may form teams, go out, and say who is next.
pub(super) fn for_three(script: &str, choices: &[u16]) -> String {
    let mut writer = Writer {
        choices: choices.iter(),
        risky: false,
        is_shaped: false,
        cells: &["a1", "spot"],
    };
    let script = script
        .replace("Z left", "Z left, N down")
        .replace("[A: 0, Z: 1]", "[A: 0, Z: 1, N: 0]");
    let parts: [&[&str]; 4] = [
        &["", "team A, N", "team Z, N"],
        &[
            "",
            "out when not any(me)",
            "out when won[me] > 0 and flag",
            "out when tally == 2 and me == foe\nout when owner == me",
        ],
        &[
            "rule hand (p in others) { owner = p; next p }",
            "rule hand (c in mine & row(1)) { clear c; if Ⓑ { next foe } else { next last(playing) } }",
            "rule hand (n in 0..2) { next Z; won[me] = n; if n == 1 { again }; flag = not flag }",
            "chance rule hand (n in 1..2) { require flag; flag = false; if n == 1 { next first(others) } }",
        ],
        &[
            "",
            "payoff tally + count(ours)",
            "payoff if me in winners { 3 } else { count(playing) }",
        ],
    ];
    let parts = parts.map(|options| *writer.one_of(options)).join("\n");
    script + &writer.fill(&parts, 1)
}

fn is_hole(c: char) -> bool {
    KINDS.iter().chain(&SHAPED_KINDS).any(|kind| kind.0 == c)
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
            let prefers_shaped = self.is_shaped && is_hole(c) && depth < 3 && self.below(3) == 2;
            let [first, second] = if prefers_shaped {
                [SHAPED_KINDS, KINDS]
            } else {
                [KINDS, SHAPED_KINDS]
            };
            match first.iter().chain(&second).find(|kind| kind.0 == c) {
                Some((_, options)) => {
                    let has_simple = options.iter().any(|option| !option.contains(is_hole));
                    let simple = self.below(4) < depth as usize && has_simple;
                    let fits = |option: &&&str| {
                        (self.risky || !option.starts_with('¡'))
                            && !(simple && option.contains(is_hole))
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
