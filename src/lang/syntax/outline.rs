//! What the grammar makes of a statement, in the terms that laying it out needs.

use std::ops::Range;

use pest::Parser as _;

use super::ast::{Statement, StatementKind};
use super::grammar::{Grammar, Rule};
use super::split::{Splitter, StatementText};
use super::{lex, parse};
use crate::base::diagnostic::{Problem, SourceId};
use crate::base::limits;

/// Of one top-level statement. Offsets are into the whole text.
#[derive(Default)]
pub(crate) struct Outline {
    pub range: Range<usize>,
    /// Where it starts, and each statement in its blocks.
    pub starts: Vec<usize>,
    /// The brackets of calls, indexes and parameters, which touch what stands before them.
    pub attached: Vec<usize>,
    /// The minus signs that have one operand.
    pub negations: Vec<usize>,
    /// The `{` of each block, and the start of the `if` or the statement that has it.
    pub blocks: Vec<(usize, usize)>,
    /// The parse without its places. The same tokens with the same shape have the same AST.
    pub shape: RuleShape,
}

#[derive(Default, PartialEq)]
pub(crate) struct RuleShape(Vec<Option<Rule>>);

/// The statements of a text, or else its syntax errors.
pub(crate) fn outlines(source: SourceId, text: &str) -> Result<Vec<Outline>, Vec<Problem>> {
    outlines_in(source, text, text)
}

/// The same for a part of a file, whose declarations bear on how that is read.
pub(crate) fn outlines_in(
    source: SourceId,
    text: &str,
    file: &str,
) -> Result<Vec<Outline>, Vec<Problem>> {
    let mut outlines = Vec::new();
    let mut problems = Vec::new();
    for chunk in Splitter::new(source, text, 0..text.len()) {
        let mut outline = Outline {
            range: chunk.range.clone(),
            ..Outline::default()
        };
        outline.add(source, text, file, chunk, &mut problems);
        outlines.push(outline);
        if problems.len() >= limits::DIAGNOSTICS.most {
            break;
        }
    }
    if problems.is_empty() {
        Ok(outlines)
    } else {
        Err(problems)
    }
}

/// Whether a statement starts with a keyword that the file may have made its own, and reads so.
fn may_be_own(statement: &Statement, file: &str) -> bool {
    let Some(keyword) = statement.keyword() else {
        return false;
    };
    let reads_so = statement
        .as_command()
        .or_else(|| statement.as_evaluation())
        .is_some();
    reads_so && may_declare(file, keyword)
}

/// Whether a text declares the word, or uses a file that may.
fn may_declare(text: &str, word: &str) -> bool {
    let declares = |at: usize| {
        let before = text[..at].trim_end_matches(' ');
        let is_whole = !text[at + word.len()..].starts_with(lex::is_name_char);
        let heads = [
            "rule", "let", "var", "fn", "state", "layer", "option", "piece", "mark", "fence",
            "for", ",", "(",
        ];
        is_whole && heads.iter().any(|head| before.ends_with(head))
    };
    text.contains("use \"") || text.match_indices(word).any(|(at, _)| declares(at))
}

impl Outline {
    fn add(
        &mut self,
        source: SourceId,
        text: &str,
        file: &str,
        chunk: StatementText,
        problems: &mut Vec<Problem>,
    ) {
        let start = chunk.range.start;
        let code = chunk.code(text);
        let statement = parse(Rule::statement, source, text, chunk, 0);
        if let StatementKind::Broken(broken) = &statement.kind
            && !may_be_own(&statement, file)
        {
            return problems.push(broken.problem.clone());
        }
        // Only the checker knows whether a keyword is the script's own, so every reading must be
        // kept.
        let readings = [Rule::statement, Rule::own_command, Rule::own_evaluation];
        let readings = &readings[..if may_be_own(&statement, file) { 3 } else { 1 }];
        self.starts.push(start);
        let mut insides = Vec::new();
        for pairs in readings
            .iter()
            .map(|&rule| Grammar::parse(rule, &code).ok())
        {
            // The rules that are open, each with its start.
            let mut open = Vec::<(Rule, usize)>::new();
            for token in pairs.into_iter().flat_map(pest::iterators::Pairs::tokens) {
                match token {
                    pest::Token::Start { rule, pos } => {
                        let at = start + pos.pos();
                        match (rule, open.last().map(|outer| outer.0)) {
                            (Rule::arguments | Rule::index, _)
                            | (Rule::t_open, Some(Rule::function)) => self.attached.push(at),
                            (Rule::legal, _) => self.attached.push(at + "legal".len()),
                            (Rule::negate, _) => self.negations.push(at),
                            _ => {}
                        }
                        self.shape.0.push(Some(rule));
                        open.push((rule, at));
                    }
                    pest::Token::End { pos, .. } => {
                        if let Some((Rule::block, at)) = open.pop() {
                            let owner = open.last().filter(|outer| outer.0 == Rule::conditional);
                            self.blocks.push((at, owner.map_or(start, |owner| owner.1)));
                            insides.push(at + 1..start + pos.pos() - 1);
                        }
                        self.shape.0.push(None);
                    }
                }
            }
            self.shape.0.push(None);
        }
        insides.sort_by_key(|inside| inside.start);
        insides.dedup();
        for inside in insides {
            for chunk in Splitter::new(source, text, inside) {
                if problems.len() >= limits::DIAGNOSTICS.most {
                    return;
                }
                self.add(source, text, file, chunk, problems);
            }
            self.shape.0.push(None);
        }
    }
}
