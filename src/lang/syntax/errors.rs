//! pest's errors in users' words. No rule's name gets through.

use pest::error::{Error, ErrorVariant, InputLocation};

use super::{KEYWORDS, Rule, is_name_char, is_reserved};
use crate::base::diagnostic::{Code, Problem, Span};
use crate::base::{limits, wording};

/// `code` is the statement at `statement` as the grammar saw it.
pub(super) fn explain(error: &Error<Rule>, code: &str, source: &str, statement: Span) -> Problem {
    let ErrorVariant::ParsingError { positives, .. } = &error.variant else {
        return limits::NESTING.exceeded().at(statement);
    };
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let rest = code[at..].trim_start_matches([' ', '\t']);
    let before = code[..at].trim_end();
    let at = code.len() - rest.len();
    let found = token(rest);
    let start = statement.range().start;
    let span = Span::new(statement.source, start + at..start + at + found.len());

    if let Some(problem) = rest.chars().next().and_then(bad_character) {
        return problem.at(span);
    }
    let expected = expectations(positives);
    let shown = if found.is_empty() {
        "the end of the statement".into()
    } else {
        format!("`{}`", wording::clip(found, 30))
    };
    let mut problem = Problem::new(
        Code::Syntax,
        format!(
            "expected {}, found {shown}",
            wording::alternatives(&expected)
        ),
    )
    .at(span);
    if source[start..start + at].contains('\n') && !before.ends_with('}') {
        let opening = Span::new(
            statement.source,
            start..start + source[start..].find('\n').unwrap_or(0),
        );
        problem = problem.note_at("this line continues the statement at", opening);
    }
    let words = expected
        .iter()
        .filter_map(|word| word.strip_prefix('`')?.strip_suffix('`'));
    let first = token(code);
    let help = super::habits::syntax_advice(before, rest)
        .map(String::from)
        .or_else(|| hint(before, rest, first, &expected))
        .or_else(|| {
            wording::nearest(found, words)
                .filter(|_| found.len() > 1)
                .map(|word| format!("did you mean `{word}`?"))
        })
        .or_else(|| form(first).map(|form| format!("write it as {form}")))
        .or_else(|| {
            let near = wording::nearest(first, KEYWORDS.iter().copied())
                .filter(|&near| near != first && first != "put")?;
            Some(format!("did you mean `{near}` in place of `{first}`?"))
        });
    problem.help(help.unwrap_or_else(|| {
        "a statement ends at a newline or `;`, and a command has no commas".into()
    }))
}

/// For a tree that the grammar cannot produce.
pub(super) fn unexpected(span: Span) -> Problem {
    Problem::new(Code::Syntax, "this is not a statement").at(span)
}

/// The word, number or single character at the start of `text`.
fn token(text: &str) -> &str {
    let length = text.find(|c| !is_name_char(c)).unwrap_or(text.len());
    &text[..length.max(text.chars().next().map_or(0, char::len_utf8))]
}

fn bad_character(c: char) -> Option<Problem> {
    let (name, instead) = match c {
        '“' | '”' | '„' | '«' | '»' | '＂' => ("a curly quote", "\""),
        '‘' | '’' => ("a curly quote", "\""),
        '×' | '✕' => ("a multiplication sign", "x` (as in `x5` and `8x8`) or `*"),
        '–' | '—' | '−' => ("a dash", "-"),
        '…' => ("an ellipsis", ".."),
        '≤' => ("a sign", "<="),
        '≥' => ("a sign", ">="),
        '≠' => ("a sign", "!="),
        '→' => ("an arrow", "->"),
        _ if c.is_whitespace() && !c.is_ascii() => ("a special space", " "),
        _ if c.is_ascii_graphic() || is_name_char(c) => return None,
        _ => {
            return Some(Problem::new(
                Code::BadCharacter,
                format!("`{c}` (U+{:04X}) cannot stand in code", c as u32),
            ));
        }
    };
    let message = format!(
        "`{c}` (U+{:04X}) is {name}, which cannot stand in code",
        c as u32
    );
    Some(Problem::new(Code::BadCharacter, message).help(format!("type `{instead}` instead")))
}

fn expectations(rules: &[Rule]) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for word in rules.iter().filter_map(|&rule| describe(rule)) {
        if !words.contains(&word) {
            words.push(word);
        }
    }
    if words.len() > 7 || words.iter().any(|word| word == "a statement") {
        return vec!["a statement".into()];
    }
    if words.iter().any(|word| word == "a value") {
        words.retain(|word| {
            ![
                "a name",
                "a word",
                "text in quotes",
                "`not`",
                "`true`",
                "`false`",
            ]
            .contains(&word.as_str())
        });
    }
    if words.is_empty() {
        vec!["a value".into()]
    } else {
        words
    }
}

fn describe(rule: Rule) -> Option<String> {
    if let Some(word) = format!("{rule:?}").strip_prefix("k_") {
        return Some(format!("`{word}`"));
    }
    let words = match rule {
        Rule::EOI => "the end of the statement",
        Rule::t_arrow => "`->`",
        Rule::t_close => "`)`",
        Rule::t_close_block => "`}`",
        Rule::t_close_list => "`]`",
        Rule::t_colon | Rule::maps_to => "`:`",
        Rule::t_comma => "`,`",
        Rule::t_equals => "`=`",
        Rule::t_open | Rule::slot | Rule::unpacking => "`(`",
        Rule::t_open_block | Rule::block => "`{`",
        Rule::name | Rule::setting | Rule::kind | Rule::player | Rule::parameter => "a name",
        Rule::word => "a word",
        Rule::type_name | Rule::t_open_list => "a type",
        Rule::size => "a size such as `8x8`",
        Rule::text => "text in quotes",
        Rule::command => "a command",
        Rule::at => "`at`",
        Rule::hide_as => "`as`",
        Rule::hide_when => "`when`",
        Rule::loose_operator | Rule::tight_operator => "an operator",
        Rule::expression
        | Rule::operand
        | Rule::value
        | Rule::integer
        | Rule::group
        | Rule::list => "a value",
        Rule::evaluation => "a statement",
        _ => return None,
    };
    Some(words.into())
}

/// Advice that depends on what the grammar expected.
fn hint(before: &str, rest: &str, first: &str, expected: &[String]) -> Option<String> {
    let found = token(rest);
    let advice = match found {
        _ if is_reserved(found) && expected == ["a name"] => {
            return Some(format!("`{found}` is reserved: choose another name"));
        }
        "&" if before.ends_with('&') => "write `and`",
        "|" if before.ends_with('|') => "write `or`",
        "/" if before.is_empty() => "a comment starts with `#`",
        "!" => "write `not`",
        "'" => "text goes between double quotes",
        "=" if [
            "if", "while", "expect", "require", "print", "win", "lose", "draw", "end",
        ]
        .contains(&first) =>
        {
            "compare with `==`"
        }
        "=" | "<" | ">" | "!=" if ["try", "why"].contains(&first) => {
            "in a command, a comparison needs parentheses"
        }
        "." if before.ends_with(|c: char| c.is_ascii_digit()) => {
            "there are whole numbers only; a range is written `1..7`"
        }
        "." => "there are no methods: write `count(xs)`, and so on",
        ":" if first != "fn" && ["let", "var", "state"].contains(&first) => {
            "only `fn` signatures name types"
        }
        ":" if first != "fn" => "a block goes between `{` and `}`",
        "," if ["let", "var", "for"].contains(&first) && !before.contains(['=', '(']) => {
            "names for the parts of a tuple go in parentheses: `(a, b)`"
        }
        "," if rest.contains(" = ") => "several values are assigned as a tuple: `(a, b) = (b, a)`",
        "(" if expected.iter().any(|word| word == "an operator") => {
            "no space stands before the bracket of a call"
        }
        "[" if expected.iter().any(|word| word == "an operator") => {
            "no space stands before the bracket of an index"
        }
        "}" | ")" | "]" if before.is_empty() => "nothing is open here: remove it",
        "}" if before.ends_with('{') => {
            "`{…}` in a text holds an expression; write `\\{` for the character itself"
        }
        _ if before.contains("after(") && expected.iter().any(|word| word == "`,`") => {
            "`after` takes moves or their short forms, as in `after(\"d3\", count(B))`"
        }
        "if" if !before.is_empty() => {
            "a choice between two values is written `if c { a } else { b }`"
        }

        _ if before.contains('[')
            && expected.iter().any(|word| word == "`]`")
            && found.starts_with(char::is_alphabetic) =>
        {
            "a list holds values with commas between them; a command is not one, so compare moves by `short(…)`, or ask `legal(…)`"
        }
        "elif" => "write `else if`",
        "else" if before.is_empty() => "`else` follows the block of an `if`",
        _ => return None,
    };
    Some(advice.into())
}

/// An example of the statement that starts with a word.
pub(crate) fn form(word: &str) -> Option<&'static str> {
    Some(match word {
        "use" => "`use lagno`, `use \"my/game.grid\"` or `use go with size = 13`",
        "option" => "`option size = 9`, a constant that `use … with` and `--set` can change",
        "board" => {
            "`board 8x8`, `board 7x6 rows down wrap`, `board w by h`, `board auto`, `board rhombus 9x9`, `board hexagon 5`, \
             `board triangle 9`, `board 7x7 without corners` or `board 7x7 paths LISTS`"
        }
        "fence" => "`fence wall, door \"d\"`",
        "piece" => "`piece B, W, king \"K\", crown \"C\" of B`",
        "mark" => "`mark goal \".\"`",
        "symbol" => "`symbol \"*\" = box, goal`",
        "players" => "`players B, W` or `players W up, B down`",
        "state" => "`state quiet = 0`",
        "layer" => "`layer dust = 0`, which puts that number on every cell",
        "fn" => "`fn name(c: cell, n: int) -> int { … }`",
        "rule" | "forced" => "`rule place (p = me) at (c in empty) { … }`",
        "win" | "lose" | "draw" | "end" => "`win when COND`, and so for `lose`, `draw` and `end`",
        "when" => {
            "`when stuck pass`, `win`, `lose`, `draw` or `end`; or `when stuck lose if COND else draw`"
        }
        "chance" => "`chance rule roll (n in 1..6) { … }`, for a move that no player makes",
        "hopeless" => "`hopeless when COND`, for positions from which the puzzle cannot be solved",
        "unknown" => {
            "`unknown MARK`, `unknown FENCE` or `unknown LAYER in 1..9`, each perhaps with `at CELLS`"
        }
        "constraint" => {
            "`constraint { require COND else \"message\" }`, for what every solution meets"
        }
        "estimate" => "`estimate EXPR`, for the least number of moves that may be left to `solved`",
        "level" => "`level \"name\" { … }` or `level \"name\" par 8 { … }`",
        "weight" => "`weight N`, in a `chance rule`, to give the move its odds",
        "style" => "`style B \"navy disc\"` or `style board \"checkered\"`",
        "written" => "`written TEXT`, in a rule, to give the move its short form",
        "let" | "var" => "`let name = value`, or `var name = value` for one that changes",
        "for" => "`for x in xs { … }`",
        "while" => "`while COND { … }`",
        "repeat" => "`repeat n { … }`",
        "if" => "`if COND { … } else { … }`",
        "require" => "`require COND` or `require COND else \"message\"`",
        "print" => "`print a, b`",
        "expect" => {
            "`expect COND`, `expect COND else \"message\"`, `expect board TEXT`, `expect layer NAME TEXT`, `expect refused COMMAND`, `expect never COND` or `expect unique`"
        }
        "test" => "`test \"name\" { … }`",
        "try" => "`try COMMAND`, which is skipped silently if it is refused",
        "why" => {
            "`why COMMAND`, which says what it would change or why it is refused; or `why solved`"
        }
        "debug" => "`debug a, b`, which prints on standard error",
        "stop" => "`stop`, with nothing after it",
        "undo" => "`undo` or `undo N`",
        "seed" => "`seed N`",
        "simulate" => "`simulate N`, which plays N random games, or `simulate N thinking A, B`",
        "show" => "`show`, or `show for PLAYER`",
        "team" => "`team N, S`, for players who win and lose together",
        "out" => "`out when COND`, for players who leave the game",
        "next" => "`next PLAYER`, in a rule, to say who moves next",
        "payoff" => "`payoff EXPR`, for what a finished game is worth to `me`",
        "caption" => "`caption TEXT`, for what players are told of the position",
        "picked" => "`picked CELLS`, in a rule, for the cells that make its move on the page",
        "advantage" => "`advantage EXPR`, a guess of how well `me` stands",
        "secret" => {
            "`secret rule …` or `secret chance rule …`, for a move that the others do not see"
        }
        "hide" => {
            "`hide CELLS`, `hide CELLS as PIECE`, `hide MARK at CELLS`, `hide STATE` or `hide MAP at KEYS`, \
 each perhaps with `when COND`"
        }
        "again" => "`again`, in a rule, to go on with the same player's turn",
        _ => return None,
    })
}
