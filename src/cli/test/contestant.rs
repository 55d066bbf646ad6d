//! The program of `--against`, and the verdict on one run of it.

use std::time::Duration;

use super::child::{self, End, Finished};
use super::{TIME_LIMIT, compare};
use crate::cli::context::Context;
use crate::cli::usage;
use crate::diagnostic::Problem;
use crate::text;

/// How much more than the right answer a program may write before it is killed.
const FLOOD: usize = 16 << 20;

pub(super) struct Contestant<'p> {
    context: &'p Context,
    words: Vec<String>,
    time: Duration,
}

pub(super) enum Verdict {
    Accepted,
    Interrupted,
    /// What went wrong, with the input and both outputs.
    Rejected(String),
}

impl<'p> Contestant<'p> {
    pub fn new(context: &'p Context, command: &str) -> Result<Self, Problem> {
        let words = split(command, cfg!(windows)).filter(|words| !words.is_empty()).ok_or_else(|| {
            usage("--against needs a command, with its quotes closed").help("for example --against 'python3 mine.py'")
        })?;
        Ok(Self { context, words, time: context.global.timeout.unwrap_or(TIME_LIMIT) })
    }

    /// As a shell would take it.
    pub fn command(&self) -> String {
        self.words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")
    }

    /// The program is held to its bytes, as at a judge. Any of `answers` will do, and the first is shown.
    pub fn judge(&self, input: &[u8], answers: &[&[u8]]) -> Result<Verdict, Problem> {
        let most = FLOOD + answers[0].len();
        let finished = child::run(&self.words, input.to_vec(), self.time, most, || self.context.is_cancelled());
        let Finished { end, output, errors } = finished.map_err(|error| {
            usage(format!("cannot start `{}`: {}", self.words[0], error.kind()))
                .help("no shell runs it: write `./mine` for a program in this folder, and `sh -c '…'` for a pipeline")
        })?;
        let is_right = answers.iter().any(|answer| compare::same_to_a_judge(answer, &output));
        let mut details = match end {
            End::Cancelled => return Ok(Verdict::Interrupted),
            End::Exited(status) if !status.success() => format!("crash: the program ended with {status}\n"),
            End::Exited(_) if is_right => return Ok(Verdict::Accepted),
            End::Exited(_) => "wrong answer\n".into(),
            End::TimedOut => {
                format!("time-out: the program was killed after {} s (--timeout)\n", self.time.as_secs_f64())
            }
            End::Flooded => {
                format!("output limit: the program was killed after writing more than {} MiB\n", FLOOD >> 20)
            }
        };
        let (decoded, errors) = (text::decode(output.clone()).0, text::decode(errors).0);
        // Where only the encoding or a special space is wrong, the two would look alike.
        let looks_right = !is_right && compare::same_to_a_judge(answers[0], decoded.as_bytes());
        let printed = if looks_right { output.escape_ascii().to_string().replace("\\n", "\n") } else { decoded };
        details += &compare::section("input", &text::decode(input.to_vec()).0);
        details += &compare::section("expected", &String::from_utf8_lossy(answers[0]));
        details += &compare::section(
            if looks_right { "the program printed, byte for byte" } else { "the program printed" },
            &printed,
        );
        details.extend((!errors.is_empty()).then(|| compare::section("and on standard error", &errors)));
        Ok(Verdict::Rejected(details))
    }
}

pub(super) fn quote(word: &str) -> String {
    shlex::try_quote(word).map(String::from).unwrap_or_default()
}

/// On Windows a backslash parts the folders of a path, and escapes nothing.
fn split(command: &str, windows: bool) -> Option<Vec<String>> {
    // No argument holds a zero byte, so that can stand in for a backslash.
    let words = shlex::split(&if windows { command.replace('\\', "\0") } else { command.into() })?;
    Some(words.into_iter().map(|word| word.replace('\0', "\\")).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_backslash_escapes_except_on_windows() {
        assert_eq!(super::split(r"./my\ program 'a\b'", false).unwrap(), ["./my program", r"a\b"]);
        assert_eq!(
            super::split(r#".\mine.exe "C:\My Files\" 'a\b'"#, true).unwrap(),
            [r".\mine.exe", r"C:\My Files\", r"a\b"]
        );
    }
}
