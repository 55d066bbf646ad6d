//! What the page's editor asks of its text, answered as the language server would.

use std::path::Path;

use super::Surroundings;
use super::protocol::{Analysis, Completion, Edit, Hover, Mistake, Script};
use crate::Severity;
use crate::base::diagnostic::SourceId;
use crate::base::text;
use crate::lang::format;
use crate::tools::editor::{self, Class, Workspace};

const MOST_OFFERS: usize = 2000;

pub(super) struct Text<'s> {
    path: &'s Path,
    files: Workspace,
    plain: String,
    /// For each unit of UTF-16, and for the end, its offset in bytes.
    offsets: Vec<usize>,
}

impl<'s> Text<'s> {
    pub fn new(script: &'s Script, surroundings: &Surroundings) -> Self {
        let path = Path::new(&script.name);
        // Spaces of the same length keep the offsets, which normalising would shift.
        let plain = script.source.replace(
            |c: char| c == '\r' || text::normal_length(c) != c.len_utf8(),
            " ",
        );
        let files = Workspace {
            read_saved: surroundings.read_file.clone(),
            cancel: surroundings.cancel.clone(),
            ..Workspace::unsaved([(path, plain.as_str())])
        };
        let offsets = plain
            .char_indices()
            .flat_map(|(at, c)| std::iter::repeat_n(at, c.len_utf16()))
            .chain([plain.len()])
            .collect();
        Self {
            path,
            files,
            plain,
            offsets,
        }
    }

    fn units(&self, bytes: usize) -> usize {
        self.offsets
            .partition_point(|&offset| offset < bytes)
            .min(self.offsets.len() - 1)
    }

    fn bytes(&self, units: usize) -> usize {
        self.offsets.get(units).copied().unwrap_or(self.plain.len())
    }

    pub fn analysis(&self) -> Analysis {
        let analysis = self.files.analyse(self.path);
        let mistakes = analysis.mistakes().into_iter().map(|finding| Mistake {
            from: self.units(finding.range.start),
            to: self.units(finding.range.end),
            is_error: finding.severity == Severity::Error,
            message: finding.message,
            fix: finding.fix,
        });
        let colours = analysis.classes().into_iter().map(|(range, class)| {
            (
                self.units(range.start),
                self.units(range.end),
                name_of(class),
            )
        });
        Analysis {
            colours: colours.collect(),
            mistakes: mistakes.collect(),
        }
    }

    pub fn completion(&self, at: usize) -> Completion {
        let (range, offers) = editor::complete(&self.files, self.path, self.bytes(at));
        let offers = offers
            .into_iter()
            .take(MOST_OFFERS)
            .map(|offer| (offer.word, name_of(offer.class), offer.detail));
        Completion {
            from: self.units(range.start),
            offers: offers.collect(),
        }
    }

    pub fn hover(&self, at: usize) -> Option<Hover> {
        let hover = self.files.analyse(self.path).hover(self.bytes(at))?;
        Some(Hover {
            from: self.units(hover.range.start),
            to: self.units(hover.range.end),
            parts: hover.parts,
        })
    }

    /// `None` if it does not parse.
    pub fn formatting(&self) -> Option<Vec<Edit>> {
        let edits = format::edits(SourceId::INPUT, &self.plain).ok()?;
        Some(
            edits
                .into_iter()
                .map(|(range, insert)| Edit {
                    from: self.units(range.start),
                    to: self.units(range.end),
                    insert,
                })
                .collect(),
        )
    }
}

fn name_of(class: Class) -> String {
    format!("{class:?}").to_lowercase()
}
