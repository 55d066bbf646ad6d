//! What the fuzz targets do with their bytes. Any panic is a finding. docs/architecture.md says how
//! to run them.

use lagno::{Capture, Error, Interpreter, Options};

fn interpreter(input: &[u8]) -> Interpreter<Capture> {
    let (mut options, mut host) = (Options::default(), Capture::default());
    (options.max_steps, options.max_memory, options.threads) = (Some(3000), 64 << 20, Some(1));
    host.input = input.into();
    Interpreter::with_options(host, &options)
}

/// Every diagnostic can be drawn, and lets no control character through.
fn draw(result: Result<(), Error>) {
    let drawn = result.err().map(|error| error.to_string()).unwrap_or_default();
    assert!(!drawn.contains(|c: char| c.is_control() && c != '\n'), "{drawn:?}");
}

/// Parses, checks and, if it gets that far, runs.
pub fn script(bytes: &[u8]) {
    draw(interpreter(b"3 d4 RT\n..\n..\n").run("fuzz.grid", &String::from_utf8_lossy(bytes)));
}

/// The first byte picks a world; the rest is standard input, in whatever encoding it seems to be.
fn with_input(worlds: &[&str], statements: &str, bytes: &[u8]) -> Option<Result<(), Error>> {
    let (world, input) = bytes.split_first()?;
    Some(interpreter(input).run("fuzz.grid", &format!("{}\n{statements}", worlds[usize::from(*world) % worlds.len()])))
}

/// What is read can be printed and read again.
pub fn diagram(bytes: &[u8]) {
    let worlds = [
        "board 3x2; piece B, W",
        "board auto; piece a, b \"1\"; mark m \".\"; symbol \" \" = empty",
        "board 2x2 rows down; piece a \"돌\", b \"2\"; symbol \" \" = empty",
"board hexagon 2; piece B, W", "board 3x3 without b2; piece B; mark m", "board 3x3 paths [[a1, c1], [a1, c3]]; piece B",
"board 2x2; piece B; fence wall, door", "board auto; piece B \"돌\"; fence wall", "board triangle 2; piece B, W; fence wall"];
    let Some(result) = with_input(&worlds, "setup read_rest()\nexpect board \"{board}\"", bytes) else { return };
    let in_script = |error: &Error| error.first().line() == Some(3) && error.first().file() == Some("fuzz.grid");
    assert!(!result.as_ref().is_err_and(|error| in_script(error) && error.first().code() != "out_of_budget"), "{result:?}");
    draw(result);
}

/// Likewise for a table; and the helpers that read numbers and directions in any text.
pub fn table(bytes: &[u8]) {
    let worlds =
        ["board 3x2; layer n = 0", "board auto; layer n = 1", "board 1x2 rows down; layer n = 0", "board hexagon 2; layer n = 0"];
    let Some(result) = with_input(&worlds, "setup n from read_rest()\nexpect layer n \"{n}\"", bytes) else { return };
    assert!(!result.as_ref().is_err_and(|error| error.first().code() == "expect_failed"), "{result:?}");
    draw(result);
    with_input(&["print ints(read_rest())", "print dirs(read_rest())"], "", bytes).into_iter().for_each(draw);
}

pub fn short_form(bytes: &[u8]) {
    let worlds = [
        "use lagno",
        "use sokoban",
        "use connect_four",
        "use draughts",
        "use chess",
        "use sandbox",
        "use peg_solitaire",
        "use lights_out",
        "use tak",
        "use dots_and_boxes",
        "board 3x2 without c1; piece X; rule lay (s in placements(\"##\", empty)) { put X at s }",
    ];
    with_input(&worlds, "play read_rest()", bytes).into_iter().for_each(draw);
}

pub fn style(bytes: &[u8]) {
    let words = String::from_utf8_lossy(bytes);
    draw(interpreter(b"").run("fuzz.grid", &format!("style king \"{words}\"\nstyle board \"{words}\"\nshow")));
}

/// Whatever an importer writes is a script that checks.
pub fn import(format: &str, bytes: &[u8]) {
    if let Some(script) = lagno::fuzz_import(format, bytes) {
        interpreter(b"").check("imported.grid", &script).unwrap_or_else(|error| panic!("{script}\n{error}"));
    }
}

/// Formatting ends, and a second time changes nothing; and an editor's questions are answered.
pub fn editor(bytes: &[u8]) {
    lagno::fuzz_editor(&String::from_utf8_lossy(bytes));
}
