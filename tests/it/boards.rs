//! Shaped boards, fences and piles from outside: their errors, diagrams and pictures.

use proptest::prelude::*;

use crate::folder::{Folder, Ran};

fn run(code: &str) -> Ran {
    Folder::new().run(&["-e", code])
}

#[test]
fn a_board_that_cannot_be_says_why() {
    for (code, said) in [
        ("board hexagon 3 wrap", "a hexagon cannot wrap"),
        ("board 3x3 wrap paths [[a1, c1]]", "with paths cannot wrap"),
        ("board auto without a1", "no cells yet"),
        ("board 2x2 without all", "no cell"),
        ("board hexagon 0", "0 cells across"),
        ("board hexagon 1025", "board size"),
        ("board 9999999999 by 9999999999", "board size"),
        ("board 3x3 paths [[a1, b3]]", "b3 does not lie along"),
        ("board 3x3 paths [[a1, b1], [a1, c1]]", "both b1 and c1"),
        (
            "board 3x3; let ways = [row(1), [a2, a3, b3]]; board 3x3 paths ways",
            "has no order",
        ),
        (
            "board hexagon 3; piece X; put X at a1",
            "row 1 has c1, d1, e1",
        ),
        (
            "board hexagon 2; piece X; fence wall; setup \". | .\\n. . .\\n. .\"",
            "bad_diagram",
        ),
        ("board 3x3 paths [[a1, a4]]", "a4 is off the 3x3 board"),
        (
            "board 3x3 paths [[a1, c1, c3]]; print c3 - a1",
            "no straight path",
        ),
        (
            "board 3x3 paths [[a1, c1]]; print distance(a1, c1)",
            "depends on the way",
        ),
        ("board 2x2; fence wall; put wall at a1", "toward DIR"),
        (
            "board 2x2; fence wall; put wall at a1 toward RT",
            "RT crosses none",
        ),
        (
            "board 2x2; fence wall; print flood(a1, around, all, wall)",
            "RT crosses none",
        ),
        ("board 2x2; fence wall, wood, wire", "both wood and wire"),
        ("board 2x2; fence wall \"+\"", "one visible character"),
        (
            "board 2x2; piece X; carry (-1) from a1 onto b1",
            "cannot be negative",
        ),
        ("board 1x1; piece X; stack X on a1 x5000", "pile height"),
        ("board 2x2; print placements(\"./\", all)", "no cells"),
        (
            "board 3x3; piece X; style board \"hex\"; print line(X, 3)",
            "board rhombus",
        ),
    ] {
        assert!(matches!(run(code).says(said).status, Some(1 | 2)), "{code}");
    }
}

#[test]
fn a_refusal_notes_the_fence_in_the_way() {
    let maze = "board 2x1; piece man; fence wall; put man at a1; put wall at a1 toward R";
    let rule = "rule go (d in orthogonal) { require man not in fenced(wall, d); shift man by d }";
    run(&format!("{maze}; {rule}; go R")).says("a wall lies between a1 and b1");
}

#[test]
fn a_pile_that_outgrows_its_planes_is_counted_as_on_the_evaluator() {
    let game = "board 2x1; piece X, O; rule drop (p in [X, O]) { require count(pile(a1)) < 70; \
        require p == X or count(pile(a1)) % 32 == 0; stack p on a1 }";
    run(&format!(
        "{game}; print perft(20), perft(40), perft(70), perft(71)"
    ))
    .prints("2 4 8 0\n");
}

#[test]
fn the_direction_between_two_cells_is_right_where_the_last_is_not_unrolled() {
    let game = "board 9x9; piece X; put X at e5; rule go (a in X) to (b in empty) { require b - a != R; shift a to b }";
    let folder = Folder::new();
    folder
        .run(&["-e", &format!("{game}; print perft(1)"), "--stats"])
        .prints("79\n");
}

#[test]
fn a_picture_has_each_fence_each_piece_of_a_pile_and_a_table() {
    let folder = Folder::new();
    let game = "board 2x1; piece W, B; players W, B; fence wall; state left = [W: 17, B: 23]; \
        put wall at a1 toward L; stack W on b1 x3; stack B on b1";
    folder.run(&["-e", game, "--svg", "a.svg"]).exits(0);
    let svg = folder.read("a.svg");
    assert_eq!(svg.matches("class=\"fence\"").count(), 1);
    assert_eq!(svg.matches("width=\"28\"").count(), 3);
    assert!(
        svg.contains(">left</text>") && svg.contains(">23</text>"),
        "{svg}"
    );
}

const BOARDS: [&str; 8] = [
    "3x2",
    "2x2 wrap",
    "hexagon 2",
    "triangle 3 rows up",
    "rhombus 3x2 wrap",
    "4x3 without [a1, b2, d3]",
    "3x3 without row(2)",
    "5x3 paths [[a1, c1, e1, c3, a1]]",
];

proptest! {
    #![proptest_config(crate::properties::config(96))]

    #[test]
    fn a_diagram_says_all_that_a_position_holds(board in 0..BOARDS.len(), seed in 0..1000, fences: bool, height in 1..5) {
        let board = BOARDS[board];
        let [declared, built, listed] = if fences {
            ["fence wall, door", "for d in orthogonal { for f in [wall, door] { if random(1..4) == 1 { try put f at c toward d } } }",
                "[fenced(f, d) for f in [wall, door] for d in orthogonal]"]
        } else {
            ["", "", "0"]
        };
        run(&format!(
            "seed {seed}; board {board}; piece X, O \"돌\"; {declared}
            for c in all {{ repeat random(0..{height}) {{ stack random([X, O]) on c }}; {built} }}
            fn held() -> text {{ \"{{[pile(c) for c in all]}} {{{listed}}}\" }}
            let (before, diagram) = (held(), board)
            clear all
            setup diagram
            expect held() == before else diagram
            expect board diagram"
        )).exits(0);
    }
}
