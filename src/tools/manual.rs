//! Help that comes from the tables: `lagno games`, `lagno explain` and the REPL's `:help`.

use crate::base::diagnostic::{Code, Problem, usage};
use crate::lang::check::BUILT_IN_PHRASES;
use crate::lang::ir::SIGNATURES;
use crate::lang::library::GAMES;
use crate::lang::syntax;
use crate::{Capture, Interpreter};

pub(crate) fn games() -> String {
    GAMES
        .iter()
        .map(|game| format!("{:14} {}\n", game.name, game.summary()))
        .collect()
}

/// The page of one code, or the list of them all.
pub(crate) fn explain(name: Option<&str>) -> Result<String, Problem> {
    let Some(name) = name else {
        return Ok(Code::ALL
            .iter()
            .map(|code| format!("{:17} {}\n", code.name(), code.meaning()))
            .collect());
    };
    let unknown = || {
        usage(format!("there is no diagnostic called `{name}`"))
            .help("`lagno explain` lists them")
            .suggest(name, Code::ALL.iter().map(|code| code.name()))
    };
    let code = Code::named(&name.to_lowercase()).ok_or_else(unknown)?;
    let mut page = format!(
        "{}\n\n{}\n\nWhat to do: {}.\n",
        code.name(),
        code.meaning(),
        code.help()
    );
    if let Some(example) = code.example() {
        let indented = |text: &str| {
            text.lines()
                .map(|line| format!("    {line}\n"))
                .collect::<String>()
        };
        page += &format!(
            "\nThis script:\n\n{}\ngives:\n\n{}",
            indented(example),
            indented(&demonstrate(code, example))
        );
    }
    Ok(page)
}

/// The diagnostic of that code which the script really gives.
pub(crate) fn demonstrate(code: Code, script: &str) -> String {
    let mut interpreter = Interpreter::new(Capture::default());
    let errors = interpreter
        .run("example.grid", script)
        .err()
        .map(|error| error.diagnostics().to_vec())
        .unwrap_or_default();
    errors
        .iter()
        .chain(&interpreter.host().warnings)
        .find(|found| found.code() == code.name())
        .map(ToString::to_string)
        .unwrap_or_default()
}

/// Every word that `about` knows.
pub(crate) fn topics() -> impl Iterator<Item = &'static str> {
    let phrases = BUILT_IN_PHRASES
        .iter()
        .filter_map(|phrase| phrase.pattern.split(' ').next());
    let statements = syntax::KEYWORDS
        .iter()
        .copied()
        .filter(|word| syntax::form(word).is_some());
    SIGNATURES
        .iter()
        .map(|row| row.name)
        .chain(phrases)
        .chain(statements)
        .chain(Code::ALL.iter().map(|code| code.name()))
}

/// What the tables say of a built-in, an operation, a statement or a code. Empty if they say
/// nothing.
pub(crate) fn about(name: &str) -> String {
    about_word(name) + &explain(Some(name)).unwrap_or_default()
}

/// The same for a word in a script, where it is no diagnostic's code.
pub(crate) fn about_word(name: &str) -> String {
    let mut page = String::new();
    let rows = crate::lang::ir::Signature::named(name);
    if let Some(first) = rows.first() {
        page += &format!(
            "{}  {:?}: {}\n",
            rows.iter()
                .map(|row| format!("{row}\n"))
                .collect::<String>(),
            first.group,
            first.doc
        );
    }
    for phrase in BUILT_IN_PHRASES
        .iter()
        .filter(|phrase| phrase.pattern.split(' ').next() == Some(name))
    {
        page += &format!("{}\n  {}\n", phrase.usage(), phrase.doc);
    }
    page.extend(syntax::form(name).map(|form| format!("The statement is written {form}.\n")));
    page
}
