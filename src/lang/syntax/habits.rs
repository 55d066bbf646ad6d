//! Advice for habits brought from Python, C and their like.

use super::is_name_char;

const ADD_ITEM: &str = "`xs += [x]` adds an item to a list";

const CHOICE: &str = "a choice between two values is written `if c { a } else { b }`";

/// For a syntax error between the text `before` and the `rest` of its statement.
pub(super) fn syntax_advice(before: &str, rest: &str) -> Option<&'static str> {
    let found = &rest[..rest.find(|c| !is_name_char(c)).unwrap_or(rest.len())];
    let doubled = |sign: char| before.ends_with(sign) && rest.starts_with(sign);
    let first = before.split(' ').next().unwrap_or("");
    let is_number = found.starts_with(|c: char| c.is_ascii_digit());
    let in_index = before.rfind('[') > before.rfind(']');
    Some(match rest.chars().next().unwrap_or(' ') {
        '/' if doubled('/') => {
            "`/` divides and rounds down, as in `7 / 2`; a comment starts with `#`"
        }
        '+' if doubled('+') || (before.is_empty() && rest.starts_with("++")) => "write `n += 1`",
        _ if before.ends_with("--") => "write `n -= 1`",
        '<' if doubled('<') => "there is no shift: multiply, as in `n * pow(2, k)`",
        '>' if doubled('>') => "there is no shift: divide, as in `n / pow(2, k)`",
        '*' if doubled('*') => "a power is written `pow(a, b)`",
        '^' => {
            "there is no `^`: write `pow(a, b)` for a power, or `xor(a, b)` for the exclusive or of ints"
        }
        '~' => "write `not` before a bool, and `all - s` for the other cells",
        '?' => CHOICE,
        '{' if before.ends_with('=') && !before.ends_with("==") => {
            "a map is written `[:]` or `[k: v]`, and a list `[]`"
        }
        ']' if before.ends_with("..") => "a range has both ends: `xs[a..count(xs) - 1]`",
        ',' if in_index && before[..before.rfind('[').unwrap_or(0)].ends_with(is_name_char) => {
            "an index is one value: `rows[i][j]`, `m[(a, b)]` or `numbers[cell(col, row)]`"
        }
        ':' if in_index => "a part of a list is written `xs[a..b]`, which includes both ends",
        '.' => return function_advice(rest[1..].split('(').next().unwrap_or("")),
        _ if before.starts_with("for (") && !before.contains([',', ')']) => {
            "a loop is written `for i in 0..n - 1 { … }`, which includes both ends"
        }
        _ if is_number && found.starts_with("0x") => "numbers are written in decimal",
        _ if is_number && found.contains(['e', 'E']) => {
            "there are whole numbers only, written out: `1_000_000_000`"
        }
        _ if ["def", "function", "void"].contains(&first) => {
            "a function is written `fn name(n: int) -> int { … }`"
        }
        '=' if [
            "int", "long", "bool", "char", "string", "auto", "const", "float", "double",
        ]
        .contains(&first) =>
        {
            "a variable is declared without its type: `var x = 1`, or `let x = 1` for a constant"
        }
        _ => return None,
    })
}

/// For a function or method that other languages have.
pub(crate) fn function_advice(name: &str) -> Option<&'static str> {
    Some(match name {
        "len" | "length" | "size" | "strlen" => "did you mean `count`?",
        "append" | "push" | "push_back" | "add" | "insert" => ADD_ITEM,
        "exit" | "quit" => "`stop` ends the script",
        "assert" => "write `expect COND`, or `expect COND else \"message\"`",
        "extend" => "`xs += ys` adds the items of a list",
        "range" => "a range is written `0..n - 1`, and includes both ends",
        "input" | "readline" | "getline" | "gets" => {
            "`read_line()` reads a line, and `read_int()` a number"
        }
        "scanf" => "`read_int()` reads a number, and `read_word()` a word",
        "str" | "string" | "to_string" | "format" => "`\"{x}\"` makes text of any value",
        "printf" | "puts" | "println" => "write `print a, b`, or `print \"n is {n}\"`",
        "atoi" | "stoi" | "parse" => "`int(text)` reads a number from text",
        "enumerate" | "zip" => "loop over the places: `for i in 0..count(xs) - 1 { … }`",
        "map" | "filter" | "list" => "write a comprehension: `[f(x) for x in xs if COND]`",
        "set" => {
            "`cells(xs)` is the set of a list of cells; for other items use a map, as in `seen[x] = true`"
        }
        "dict" | "defaultdict" | "Counter" => {
            "`[:]` is an empty map, and `m[k] += 1` starts from 0"
        }
        "items" => "loop over a map with `for (k, v) in m { … }`",

        "sort" | "sorted" => {
            "`sort(xs)` gives a sorted list; to sort by a key, sort tuples that start with it"
        }
        "reverse" | "reversed" => "`reverse(xs)` gives a list or a text back to front",
        "pop" | "pop_back" => "`pop_last(xs)` takes out the last item",
        "popleft" | "pop_front" | "deque" => "a list is a queue: `q += [x]` and `pop_first(q)`",
        "heappush" | "heappop" | "heapify" => "a list is a heap: `h += [x]` and `pop_min(h)`",
        "index" | "find" | "indexOf" => "`index_of(xs, x)` is the first place of an item, or -1",
        "substr" | "substring" => "a part of a text is written `t[a..b]`, which includes both ends",
        _ => return None,
    })
}
