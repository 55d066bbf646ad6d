//! A judge's inputs and answers, in the layouts that contests use.

use std::path::{Path, PathBuf};

use crate::cli::{usage, walk};
use crate::diagnostic::Problem;

/// A jury writes `.ans`. Beside one, `.out` is only what some program printed.
const ANSWERS: [&str; 5] = ["ans", "ANS", "out", "OUT", "a"];

pub(super) struct JudgeCase {
    pub input: PathBuf,
    /// Where the answer is, or else where it belongs.
    pub answer: PathBuf,
    pub has_answer: bool,
}

pub(super) fn find(root: &Path) -> Result<Vec<JudgeCase>, Problem> {
    let files = walk::walk(root)?;
    let is_plain = |file: &Path| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("in"));
    let mut cases: Vec<JudgeCase> =
        files.iter().filter_map(|file| case(file, is_plain(file) || !root.is_dir())).collect();
    // Beside `1.in`, a file `1` with no answer is more likely a program than an input.
    if files.iter().any(|file| is_plain(file)) {
        cases.retain(|case| case.has_answer || is_plain(&case.input));
    }
    if cases.is_empty() {
        return Err(usage(format!("there is no .in file under {}", root.display()))
            .note("nor any input named as `01`, `x.in.1` or `input/1.txt` is")
            .help("name the folder that holds the tests"));
    }
    Ok(cases)
}

fn case(input: &Path, is_plain: bool) -> Option<JudgeCase> {
    let name = input.file_name()?.to_string_lossy();
    let exists = |path: &&PathBuf| path.symlink_metadata().is_ok();
    // Everywhere that its answer may be, the best first, and the place for a new one.
    let (mut places, mut new) = (Vec::new(), None);
    if let Some((stem, number)) =
        name.rsplit_once(".in.").filter(|parts| parts.1.starts_with(|c: char| c.is_ascii_digit()))
    {
        places.extend(["ans", "out"].map(|kind| input.with_file_name(format!("{stem}.{kind}.{number}"))));
        new = places.last().cloned();
    } else if !name.contains('.') {
        places.push(input.with_extension("a"));
        new = places.last().filter(|answer| exists(answer) || name.bytes().all(|byte| byte.is_ascii_digit())).cloned();
    }
    if name.starts_with("input") {
        places.push(input.with_file_name(name.replacen("input", "output", 1)));
        new = new.or(places.last().filter(exists).cloned());
    }
    if is_plain {
        places.splice(..0, ANSWERS.map(|extension| input.with_extension(extension)));
        new = new.or(Some(input.with_extension("out")));
    }
    let is_answer = input.extension().is_some_and(|own| ANSWERS.iter().any(|known| own == *known));
    if let Some(folder) = answers_folder(input).filter(|_| !is_answer) {
        let renamed = if name.contains("input") { name.replacen("input", "output", 1) } else { as_output(&name) };
        new = if folder.is_dir() { None } else { new }.or(Some(folder.join(&renamed)));
        places.extend([folder.join(renamed), folder.join(&*name)]);
        places.extend(ANSWERS.map(|extension| folder.join(&*name).with_extension(extension)));
    }
    let (new, found) = (new?, places.iter().find(exists));
    Some(JudgeCase { input: input.into(), has_answer: found.is_some(), answer: found.cloned().unwrap_or(new) })
}

/// `output`, for a file in `input`.
fn answers_folder(input: &Path) -> Option<PathBuf> {
    let folders = [("input", "output"), ("inputs", "outputs"), ("in", "out"), ("Input", "Output")];
    let folder = input.parent()?;
    folders.iter().find(|pair| folder.ends_with(pair.0)).map(|pair| folder.with_file_name(pair.1))
}

/// `in1.txt` as `out1.txt`, and `1.in` as `1.out`.
fn as_output(name: &str) -> String {
    let is_word =
        |at: &usize| !name[..*at].ends_with(char::is_alphabetic) && !name[at + 2..].starts_with(char::is_alphabetic);
    let at = name.rmatch_indices("in").map(|(at, _)| at).find(is_word);
    at.map_or(name.into(), |at| format!("{}out{}", &name[..at], &name[at + 2..]))
}
