//! Every use of a name across files, and changing them all without changing what anything means.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use unicode_segmentation::UnicodeSegmentation;

use super::links::Paths;
use super::{Analysis, File, Location, Workspace};
use crate::base::diagnostic::Span;
use crate::base::{escape, wording};
use crate::lang::check::index::{Symbol, SymbolKind};
use crate::lang::format::{self, Edit};
use crate::lang::syntax::{self, lex};

/// A name in a file: where it starts, and whether that declares it.
type Uses = BTreeSet<(File, usize, bool)>;

struct Occurrences {
    name: String,
    kind: SymbolKind,
    declared: Location,
    uses: Uses,
    /// The scripts that use it.
    scripts: Vec<(PathBuf, Analysis)>,
}

impl Analysis {
    fn identity(&self, symbol: &Symbol) -> Span {
        self.index.identity(symbol.declared)
    }

    /// A place, with its file under the one path that `paths` has for it.
    fn place_among(&self, span: Span, paths: &mut Paths) -> Option<Location> {
        match &self.interpreter.sources().get(span.source).path {
            Some(path) => Some(Location {
                file: File::Path(paths.of(path)),
                range: span.range(),
            }),
            None => self.place(span),
        }
    }

    fn uses_of(&self, name: &str, declared: &Location, paths: &mut Paths) -> Uses {
        let mut uses = Uses::new();
        for (span, symbol) in &self.index.mentions {
            if self.interpreter.sources().text(*span) == name
                && self.place_among(self.identity(symbol), paths).as_ref() == Some(declared)
                && let Some(place) = self.place_among(*span, paths)
            {
                uses.insert((place.file, place.range.start, *span == symbol.declared));
            }
        }
        uses
    }

    /// What the names stand for, in a form that their spelling does not change: for each, the first
    /// that means the same.
    fn meanings(&self) -> (Vec<usize>, Vec<&'static str>) {
        let mut firsts = BTreeMap::new();
        let names = self
            .index
            .mentions
            .iter()
            .enumerate()
            .map(|(n, (_, symbol))| *firsts.entry(symbol.declared).or_insert(n));
        (
            names.collect(),
            self.program
                .problems
                .iter()
                .map(|problem| problem.code().name())
                .collect(),
        )
    }

    /// The line of a word that may be the name, in a statement with an error that kept it from
    /// being looked up.
    fn hidden_use(&self, name: &str) -> Option<usize> {
        let text = &self.source.text;
        let statements = &self.index.statements;
        let errors = self
            .program
            .problems
            .iter()
            .filter(|problem| problem.is_error())
            .filter_map(|problem| problem.span());
        let mut wrong = errors
            .filter(|span| span.source == self.main)
            .filter_map(|span| self.statement_at(span.range().start));
        let hidden = wrong.find_map(|number| {
            let Range { start, end } = statements[number].span.range();
            let words = lex::tokens(&text[start..end]).filter(|token| {
                token.kind == lex::TokenKind::Word && text[start..end][token.range.clone()] == *name
            });
            words
                .map(|token| start + token.range.start)
                .find(|&at| self.mention_at(at).is_none())
        });
        hidden.map(|at| self.source.line_at(at).0)
    }

    /// The line of a text after `play` that holds the word.
    fn played(&self, word: &str) -> Option<usize> {
        let text = &self.source.text;
        let mut is_played = false;
        let found = lex::tokens(text).find(
            |lex::Token {
                 kind,
                 range,
                 is_quoted,
             }| {
                let is_text = *is_quoted || *kind == lex::TokenKind::Raw;
                is_played = &text[range.clone()] == "play"
                    || (is_played && (is_text || *kind == lex::TokenKind::Space));
                is_played
                    && is_text
                    && text[range.clone()]
                        .split(|c| !syntax::is_name_char(c))
                        .any(|own| own == word)
            },
        );
        found.map(|token| self.source.line_at(token.range.start).0)
    }

    /// The name at a place, if it can be renamed, or else why not.
    pub fn renamable(&self, at: usize) -> Result<Range<usize>, String> {
        let (span, symbol) = self
            .mention_at(at)
            .filter(|found| found.1.kind != SymbolKind::File)
            .ok_or("only a name that a script declares can be renamed")?;
        match self.place(self.identity(symbol)) {
            Some(Location {
                file: File::Library(game),
                ..
            }) => Err(format!("it is declared in the library's `{game}`")),
            _ => Ok(span.range()),
        }
    }
}

impl Occurrences {
    /// `others` are the scripts that might use the name, besides those that are open.
    fn new(files: &Workspace, path: &Path, at: usize, others: &[PathBuf]) -> Option<Self> {
        let first = files.analyse(path);
        let (span, symbol) = first.mention_at(at)?;
        let name = first.source.text[span.range()].to_owned();
        let kind = symbol.kind;
        let known = files.open.keys().chain(others).map(PathBuf::as_path);
        let mut paths = Paths::new(files, [path].into_iter().chain(known.clone()));
        let declared = first.place_among(first.identity(symbol), &mut paths)?;
        let mut uses = first.uses_of(&name, &declared, &mut paths);

        // A script is checked under each of its paths, since `use` starts from the folder of the
        // link.
        let mut candidates: BTreeSet<PathBuf> = known.map(Into::into).collect();
        // The tests of a used file are checked only where it is the main one.
        for (file, ..) in &uses {
            if let File::Path(used) = file {
                candidates.insert(used.clone());
            }
        }
        candidates.retain(|other| other != path && files.text(other).contains(&name));

        let mut scripts = Vec::new();
        for other in candidates {
            let analysis = files.analyse(&other);
            let found = analysis.uses_of(&name, &declared, &mut paths);
            if !found.is_empty() {
                uses.extend(found);
                scripts.push((other, analysis));
            }
        }
        scripts.push((path.into(), first));
        Some(Self {
            name,
            kind,
            declared,
            uses,
            scripts,
        })
    }
}

/// Each place, and whether it declares the name.
pub(crate) fn references(
    files: &Workspace,
    path: &Path,
    at: usize,
    others: &[PathBuf],
) -> Vec<(Location, bool)> {
    let Some(Occurrences { name, uses, .. }) = Occurrences::new(files, path, at, others) else {
        return Vec::new();
    };
    uses.into_iter()
        .map(|(file, start, declares)| {
            (
                Location {
                    file,
                    range: start..start + name.len(),
                },
                declares,
            )
        })
        .collect()
}

/// The edits of each file, or why there are none.
pub(crate) fn rename(
    files: &Workspace,
    path: &Path,
    at: usize,
    new: &str,
    others: &[PathBuf],
) -> Result<BTreeMap<PathBuf, Vec<Edit>>, String> {
    files.analyse(path).renamable(at)?;
    let is_word = lex::tokens(new)
        .map(|token| token.kind)
        .eq([lex::TokenKind::Word])
        && !new.starts_with(|c: char| c.is_numeric());
    if !is_word || syntax::is_reserved(new) {
        return Err(format!("`{}` cannot be a name", wording::clip(new, 40)));
    }
    let Occurrences {
        name,
        kind,
        declared,
        uses,
        scripts,
    } = Occurrences::new(files, path, at, others).ok_or("there is no name here")?;
    let mut edits = BTreeMap::<PathBuf, Vec<Edit>>::new();
    for (file, start, _) in uses {
        let place = Location {
            file,
            range: start..start + name.len(),
        };
        let File::Path(path) = &place.file else {
            continue;
        };
        // A piece is drawn as its first letter, and diagrams go on using that.
        let [old_symbol, new_symbol] =
            [&name, new].map(|name| name.graphemes(true).next().unwrap_or(""));
        let loses_symbol = place == declared
            && matches!(kind, SymbolKind::Piece | SymbolKind::Mark)
            && old_symbol != new_symbol
            && !files.text(path)[place.range.end..]
                .trim_start_matches([' ', '\t'])
                .starts_with('"');
        let spelt = if loses_symbol {
            format!("{new} {}", escape::quoted(old_symbol))
        } else {
            new.into()
        };
        edits
            .entry(path.clone())
            .or_default()
            .push((place.range, spelt));
    }
    let mut after = files.clone();
    for (path, edits) in &edits {
        check_editable(files, path)?;
        let text: Arc<str> = format::applied(&files.text(path), edits).into();
        for document in files
            .documents_of(path)
            .map(|(document, _)| document)
            .chain([path])
        {
            after.open.insert(document.clone(), text.clone());
        }
    }
    for (path, before) in &scripts {
        if let Some(line) = before.hidden_use(&name) {
            return Err(format!(
                "mend {}:{line} first, which may use `{name}`",
                before.source.name
            ));
        }
        if let Some(line) = before.played(&name).filter(|_| kind == SymbolKind::Rule) {
            return Err(format!(
                "{}:{line} plays `{name}` from a text, which would not be renamed",
                before.source.name
            ));
        }
        let now = after.analyse(path);
        if now.meanings() != before.meanings() {
            let error = now
                .mistakes()
                .into_iter()
                .next()
                .filter(|_| before.program.problems.is_empty());
            let why = error.map_or("another name would change its meaning".into(), |error| {
                error.message.lines().take(1).collect::<String>()
            });
            return Err(format!("with `{new}`, in {}: {why}", before.source.name));
        }
    }
    Ok(edits)
}

/// The editor makes the edits, so it must see the same text as they were worked out from.
fn check_editable(files: &Workspace, path: &Path) -> Result<(), String> {
    let name = path.display();
    let text = files.written(path).unwrap_or_default();
    if let Some((other, _)) = files.documents_of(path).find(|(_, other)| **other != text) {
        return Err(format!(
            "{name} is also open as {}, with another text: close one of them first",
            other.display()
        ));
    }
    // It would open a closed file as UTF-8, and save it without the characters that it could not
    // read.
    let bytes = files.read(path).unwrap_or_default();
    if bytes != text.as_bytes()
        && bytes.strip_prefix("\u{feff}".as_bytes()) != Some(text.as_bytes())
    {
        return Err(format!(
            "{name} is not UTF-8: open it in its own encoding first, or the editor would damage it"
        ));
    }
    Ok(())
}
