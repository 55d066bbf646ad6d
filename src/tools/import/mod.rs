//! Players' records, levels and patterns to scripts. Knows formats, not rules: the script that it writes
//! does the judging.

mod charset;
mod chess;
mod csv;
mod epd;
mod foreign;
mod ggf;
mod kinds;
mod life;
mod movetext;
mod obf;
mod othello;
mod pdn;
mod pgn;
mod sgf;
mod shared;
mod sokoban;
mod transcript;
mod wthor;

use std::ops::Range;

use crate::base::diagnostic::{Code, Problem, Source, SourceId, Span};
use crate::base::{escape, wording};

#[derive(Clone, Copy, PartialEq, Eq, Debug, clap::ValueEnum)]
pub(crate) enum Format {
    /// Othello games, one a line
    #[value(alias = "txt")]
    Transcript,
    /// Games of Othello with tags, or of chess if the moves show that
    Pgn,
    /// Games of chess in PGN
    Chess,
    /// Chess positions in EPD or FEN, one a line
    #[value(alias = "fen")]
    Epd,
    /// Games of English draughts
    Pdn,
    /// Othello games of the Generic Game Server
    Ggf,
    /// Games of Go, Othello or Hex in the Smart Game Format
    Sgf,
    /// Othello games in a table, with a column of moves
    #[value(alias = "tsv")]
    Csv,
    /// Othello games as text, each with a `Moves:` line
    Shared,
    /// The binary WTHOR base of Othello games
    #[value(alias = "wthor")]
    Wtb,
    /// Othello positions, one a line
    Obf,
    /// Sokoban levels, XSB or SOK
    #[value(alias = "xsb", alias = "sok")]
    Sokoban,
    /// Sokoban levels in XML
    Slc,
    /// A pattern of Life, in run lengths
    Rle,
    /// A pattern of Life, as a picture
    Cells,
    /// A pattern of Life, in Life 1.05 or 1.06
    #[value(alias = "life")]
    Lif,
}

/// A game, position, level or pattern, as statements.
#[derive(Default)]
struct ImportedRecord {
    title: String,
    /// What sets it up.
    setup: Vec<String>,
    /// That starts with a `use` of its own.
    is_whole: bool,
    /// What a test then checks.
    checks: Vec<String>,
    /// The parts of the record that no statement uses. The script keeps them as comments.
    unused: Vec<String>,
    /// Why its test checks less than the file seems to say.
    warning: Option<String>,
}

/// Why a record gives no statements, and where in the text, if the file is text.
enum Unread {
    Damaged(String, Option<Range<usize>>),
    /// It may be quite sound, but it is of a kind that we do not read.
    Unsupported(String, Option<Range<usize>>),
}

impl Unread {
    /// What is said of the record, after its name.
    fn predicate(&self) -> String {
        match self {
            Self::Damaged(why, _) => format!("is damaged: {why}"),
            Self::Unsupported(why, _) => format!("is not read: {why}"),
        }
    }
}

type Imported = Result<ImportedRecord, Unread>;

fn damaged<T>(message: impl Into<String>, place: Range<usize>) -> Result<T, Unread> {
    Err(Unread::Damaged(message.into(), Some(place)))
}

fn unsupported<T>(message: impl Into<String>, place: Range<usize>) -> Result<T, Unread> {
    Err(Unread::Unsupported(message.into(), Some(place)))
}

/// A file that has been read.
pub(crate) struct Collection {
    format: Format,
    /// What follows `use`.
    game: String,
    entries: Vec<Imported>,
    /// The text that refusals point into.
    pub source: Source,
    pub guessed_encoding: Option<&'static str>,
}

impl Collection {
    pub fn read(name: &str, bytes: Vec<u8>, format: Option<Format>) -> Result<Self, Problem> {
        if format.map_or_else(|| wthor::is_likely(&bytes), |format| format == Format::Wtb) {
            if let Some(kind) = foreign::binary(&bytes) {
                return Err(foreign::problem(name, kind));
            }
            let source = Source::new(name, None, String::new());
            return Self {
                format: Format::Wtb,
                game: "lagno".into(),
                entries: wthor::read(&bytes),
                source,
                guessed_encoding: None,
            }
            .unless_empty();
        }
        let (text, guessed_encoding) = charset::decode(&bytes).map_err(|error| {
            foreign::media(&bytes).map_or_else(
                || Problem::unreadable(name, &error),
                |kind| foreign::problem(name, &kind),
            )
        })?;
        let text = text.trim_end_matches('\x1a');
        if let Some(kind) = foreign::text(text) {
            return Err(foreign::problem(name, kind));
        }
        let unknown = || {
            let problem = Problem::new(
                Code::BadRecord,
                format!("{name} holds no game, position, level or pattern that is known"),
            );
            problem
                .note(foreign::WHAT_IS_READ)
                .help("`--format` names the format, and then the error says what does not fit it")
        };
        let format = match format {
            Some(Format::Pgn) => kinds::detect(text).unwrap_or(Format::Pgn),
            format => format.or_else(|| detect(text)).ok_or_else(unknown)?,
        };
        let mut game = String::from(match format {
            Format::Sokoban | Format::Slc => "sokoban",
            Format::Chess | Format::Epd => chess::GAME,
            Format::Pdn => pdn::GAME,
            _ => "lagno",
        });
        let entries = match format {
            Format::Rle | Format::Cells | Format::Lif => {
                let pattern = match format {
                    Format::Rle => life::rle::read(text),
                    Format::Cells => life::cells::read(text),
                    _ => life::lif::read(text),
                };
                let entry;
                (game, entry) = life::script(pattern);
                vec![entry]
            }
            Format::Pgn => pgn::read(text),
            Format::Chess => chess::read(text),
            Format::Epd => epd::read(text),
            Format::Pdn => pdn::read(text),
            Format::Ggf => ggf::read(text),
            Format::Sgf => sgf::read(text),
            Format::Csv => csv::read(text),
            Format::Shared => shared::read(text),
            Format::Obf => obf::read(text),
            Format::Sokoban => sokoban::read(text),
            Format::Slc => sokoban::slc::read(text),
            Format::Transcript | Format::Wtb => transcript::read(text),
        };
        Self {
            format,
            game,
            entries,
            source: Source::new(name, None, text.into()),
            guessed_encoding,
        }
        .unless_empty()
    }

    fn unless_empty(self) -> Result<Self, Problem> {
        if !self.entries.is_empty() {
            return Ok(self);
        }
        Err(Problem::new(
            Code::BadRecord,
            format!("{} holds no {}", self.source.name, self.noun()),
        )
        .help("check the file, and `--format`"))
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn noun(&self) -> &'static str {
        match self.format {
            Format::Obf | Format::Epd => "position",
            Format::Rle | Format::Cells | Format::Lif => "pattern",
            Format::Sokoban | Format::Slc => "level",
            _ => "game",
        }
    }

    /// A script with a test for each record; or one that sets up the record `pick`, from 1, at its
    /// top level.
    pub fn script(&self, pick: Option<usize>) -> String {
        self.each_record(pick, |number, title, setup, record| {
            let title = format!(
                "{} {number}{}{title}",
                self.noun(),
                if title.is_empty() { "" } else { ": " }
            );
            match pick {
                Some(_) => format!("# {title}\n{}\n", setup.join("\n")),
                None => {
                    format!(
                        "test {} {{\n{}}}\n",
                        escape::quoted(&title),
                        indented(&[setup, &record.checks].concat().join("\n"))
                    )
                }
            }
        })
    }

    /// A script with a `level` for each record, and a test for each that has a solution.
    pub fn levels(&self) -> String {
        let mut names = std::collections::HashSet::new();
        self.each_record(None, |number, title, setup, record| {
            let mut name = if title.is_empty() {
                format!("level {number}")
            } else {
                title.into()
            };
            while !names.insert(name.clone()) {
                name += &format!(" ({number})");
            }
            let level = format!(
                "level {} {{\n{}}}\n",
                escape::quoted(&name),
                indented(&setup.join("\n"))
            );
            if record
                .checks
                .iter()
                .all(|check| check.starts_with("expect count("))
            {
                return level;
            }
            let steps = format!(
                "setup level {}\n{}",
                escape::quoted(&name),
                record.checks.join("\n")
            );
            format!(
                "{level}\ntest {} {{\n{}}}\n",
                escape::quoted(&format!("the moves of {name}")),
                indented(&steps)
            )
        })
    }

    /// `write` gets a record's number, its title, and the statements that set it up.
    fn each_record(
        &self,
        pick: Option<usize>,
        mut write: impl FnMut(usize, &str, &[String], &ImportedRecord) -> String,
    ) -> String {
        let file = one_line(&self.source.name);
        let mut script = format!("# Imported from {file}.\n");
        let mut records = self
            .picked(pick)
            .filter_map(|(_, entry)| entry.as_ref().ok())
            .peekable();
        if records.peek().is_none() || records.any(|record| !record.is_whole) {
            script += &format!("use {}\n", self.game);
        }
        for (number, entry) in self.picked(pick) {
            let record = match entry {
                Ok(record) => record,
                Err(refusal) => {
                    script += &format!(
                        "\n# {} {number} {}\n",
                        self.noun(),
                        one_line(&refusal.predicate())
                    );
                    continue;
                }
            };
            let notes = record
                .unused
                .iter()
                .map(|note| format!("# Not used: {}", one_line(note)));
            let setup: Vec<String> = notes.chain(record.setup.iter().cloned()).collect();
            script += &format!(
                "\n{}",
                write(number, &one_line(&record.title), &setup, record)
            );
        }
        script
    }

    /// The records that the script leaves out. `source` is the id that [`Self::source`] has been
    /// given.
    pub fn refusals(&self, pick: Option<usize>, source: SourceId) -> impl Iterator<Item = Problem> {
        self.picked(pick).filter_map(move |(number, entry)| {
            let refusal = entry.as_ref().err()?;
            let message = format!(
                "{} {number} of {} {}",
                self.noun(),
                self.source.name,
                refusal.predicate()
            );
            let (help, place) = match refusal {
                Unread::Damaged(_, place) => ("mend the record, or remove it", place),
                Unread::Unsupported(_, place) => (foreign::WHAT_IS_READ, place),
            };
            let problem = Problem::new(Code::BadRecord, message).help(help);
            Some(place.clone().map_or(problem.clone(), |place| {
                problem.at(Span::new(source, place))
            }))
        })
    }

    /// The first record that is checked less than it seems, and how many more there are.
    pub fn warning(&self, pick: Option<usize>) -> Option<Problem> {
        let mut warnings = self
            .picked(pick)
            .filter_map(|(number, entry)| Some((number, entry.as_ref().ok()?.warning.as_ref()?)));
        let (number, why) = warnings.next()?;
        let problem = Problem::new(
            Code::BadRecord,
            format!(
                "{} {number} of {}: {}",
                self.noun(),
                self.source.name,
                one_line(why)
            ),
        );
        let problem = problem
            .help("the script keeps that part as a comment")
            .warning();
        Some(match warnings.count() {
            0 => problem,
            more => problem.note(format!("likewise for {more} more")),
        })
    }

    fn picked(&self, pick: Option<usize>) -> impl Iterator<Item = (usize, &Imported)> {
        (1..)
            .zip(&self.entries)
            .filter(move |(number, _)| pick.is_none_or(|pick| pick == *number))
    }
}

/// The script for some bytes in a format, once every message has been drawn and the format guessed
/// as well.
#[cfg(fuzzing)]
#[allow(missing_docs)]
pub fn fuzz(format: &str, bytes: &[u8]) -> Option<String> {
    _ = Collection::read("guessed", bytes.into(), None);
    let collection = Collection::read(
        "file",
        bytes.into(),
        clap::ValueEnum::from_str(format, true).ok(),
    )
    .ok()?;
    let mut sources = crate::base::diagnostic::Sources::default();
    let (source, _) = sources.add(collection.source.clone());
    collection
        .refusals(None, source)
        .take(3)
        .for_each(|problem| _ = problem.resolve(&sources).to_string());
    Some(collection.script(None))
}

fn detect(text: &str) -> Option<Format> {
    let some_line = |test: fn(&str) -> bool| lines(text).any(|(_, line)| test(line));
    match () {
        _ if sokoban::slc::is_likely(text) => Some(Format::Slc),
        _ if life::rle::is_likely(text) => Some(Format::Rle),
        _ if life::lif::is_likely(text) => Some(Format::Lif),
        _ if life::cells::is_likely(text) => Some(Format::Cells),
        _ if sgf::is_likely(text) => Some(Format::Sgf),
        _ if text.contains("(;") && text.contains("BO[") => Some(Format::Ggf),
        _ if text.trim_start().starts_with("(;") => Some(Format::Sgf),
        _ if let Some(format) = kinds::detect(text) => Some(format),
        _ if some_line(obf::is_likely) => Some(Format::Obf),
        _ if some_line(movetext::is_tag) && !sokoban::is_likely(text) => Some(Format::Pgn),
        _ if sokoban::is_likely(text) => Some(Format::Sokoban),
        _ if pgn::is_numbered_by_lines(text) => Some(Format::Pgn),
        _ if shared::is_likely(text) => Some(Format::Shared),
        _ if csv::is_likely(text) => Some(Format::Csv),
        _ => some_line(transcript::is_likely).then_some(Format::Transcript),
    }
}

/// Each line, with the offset at which it starts.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    text.split('\n').scan(0, |next, line| {
        Some((std::mem::replace(next, *next + line.len() + 1), line))
    })
}

/// Whether a line of a format with one record a line is not a record.
fn is_remark(line: &str) -> bool {
    let line = line.trim_start();
    line.is_empty() || line.starts_with(['#', ';', '%']) || line.starts_with("//")
}

/// Whether what follows this text is escaped by a backslash that is not itself escaped.
fn ends_in_escape(text: &str) -> bool {
    (text.len() - text.trim_end_matches('\\').len()) % 2 == 1
}

/// Safe in a comment or a title.
fn one_line(text: &str) -> String {
    escape::printable(&wording::clip(
        &text.split_whitespace().collect::<Vec<_>>().join(" "),
        200,
    ))
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  {line}\n")).collect()
}

/// A statement that ends in a raw block. The rows must hold no quotes.
fn with_block(statement: &str, rows: &[String]) -> String {
    format!("{statement} \"\"\"\n{}  \"\"\"", indented(&rows.join("\n")))
}
