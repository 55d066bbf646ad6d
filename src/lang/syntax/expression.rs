//! Pairs to expressions, commands and text.

use std::iter::Peekable;

use pest::iterators::Pairs;

use super::ast::{Clause, Command, Expr, ExprKind, Operator};
use super::statement::Inner;
use super::{Builder, Pair, Rule, errors};
use crate::base::diagnostic::{Code, Problem, Span, Verbatim};
use crate::base::limits;

const NOT: u8 = 3;
const COMPARISON: u8 = 4;

impl<'s> Builder<'s, '_> {
    pub(super) fn command(&mut self, pair: Pair) -> Result<Command<'s>, Problem> {
        let span = self.span(&pair);
        let item = |item: Pair| match item.as_rule() {
            Rule::word => Ok(Expr {
                kind: ExprKind::Name(self.name(&item).text),
                span: self.span(&item),
            }),
            _ => self.expression(item),
        };
        Ok(Command {
            items: pair
                .into_inner()
                .map(item)
                .collect::<Result<_, Problem>>()?,
            span,
        })
    }

    pub(super) fn expression(&mut self, pair: Pair) -> Result<Expr<'s>, Problem> {
        let span = self.span(&pair);
        let tokens = pair.into_inner();
        let operators = tokens
            .clone()
            .filter(|token| token.as_rule() != Rule::operand)
            .count();
        self.below(operators, span, |this| {
            this.climb(&mut tokens.peekable(), 0, span)
        })
    }

    /// Builds something that stands up to `levels` further down the tree, whose depth later passes
    /// rely on.
    fn below<T>(
        &mut self,
        levels: usize,
        span: Span,
        build: impl FnOnce(&mut Self) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let too_deep = |problem: Problem| {
            problem
                .at(span)
                .help("split it up with `let`, or use a list")
        };
        limits::EXPRESSION_DEPTH
            .check(self.depth + levels)
            .map_err(too_deep)?;
        self.depth += levels;
        let built = build(self);
        self.depth -= levels;
        built
    }

    /// Precedence climbing: takes operators that bind tighter than `floor`.
    fn climb(
        &mut self,
        tokens: &mut Peekable<Pairs<Rule>>,
        floor: u8,
        whole: Span,
    ) -> Result<Expr<'s>, Problem> {
        let first = tokens.next().ok_or_else(|| errors::unexpected(whole))?;
        let mut left = if first.as_rule() == Rule::k_not {
            let operand = self.climb(tokens, floor.max(NOT), whole)?;
            Expr {
                span: self.span(&first).to(operand.span),
                kind: ExprKind::Not(Box::new(operand)),
            }
        } else {
            self.operand(first)?
        };
        let operator = |token: &Pair| Operator::spelt(token.as_str()).unwrap_or(Operator::NotIn);
        let mut compared = false;
        while let Some(token) = tokens.next_if(|token| operator(token).tightness() > floor) {
            let op = operator(&token);
            if std::mem::replace(&mut compared, op.tightness() == COMPARISON) && compared {
                let problem =
                    Problem::new(Code::Syntax, "comparisons do not chain").at(self.span(&token));
                let joins = matches!(&left.kind, ExprKind::Binary(_, _, middle) if matches!(middle.kind, ExprKind::Binary(Operator::Union | Operator::Intersect, ..)));
                return Err(problem.help(if joins {
                    "`&` and `|` bind tighter: write `(a > b) & (c < d)`, or for bools `and` and `or`"
                } else {
                    "write `a < b and b < c`, or `b in a..c`, or add parentheses"
                }));
            }
            let right = self.climb(tokens, op.tightness(), whole)?;
            left = Expr {
                span: left.span.to(right.span),
                kind: ExprKind::Binary(op, Box::new(left), Box::new(right)),
            };
        }
        Ok(left)
    }

    fn operand(&mut self, pair: Pair) -> Result<Expr<'s>, Problem> {
        let span = self.span(&pair);
        let mut tokens = pair.into_inner().peekable();
        self.below(tokens.len() - 1, span, |this| {
            let signs: Vec<Pair> =
                std::iter::from_fn(|| tokens.next_if(|token| token.as_rule() == Rule::negate))
                    .collect();
            let atom = tokens.next().ok_or_else(|| errors::unexpected(span))?;
            let mut expr = match tokens.next_if(|token| token.as_rule() == Rule::arguments) {
                Some(arguments) => Expr {
                    span: this.span(&atom).to(this.span(&arguments)),
                    kind: ExprKind::Call(
                        this.name(&atom),
                        this.expressions(&this.children(&arguments))?,
                    ),
                },
                None => this.atom(atom)?,
            };
            for index in tokens {
                let span = expr.span.to(this.span(&index));
                let at = this.first(&this.children(&index))?;
                expr = Expr {
                    span,
                    kind: ExprKind::Index(Box::new(expr), Box::new(at)),
                };
            }
            let negate = |expr: Expr<'s>, sign| Expr {
                span: this.span(sign).to(expr.span),
                kind: ExprKind::Negate(Box::new(expr)),
            };
            Ok(signs.iter().rev().fold(expr, negate))
        })
    }

    fn atom(&mut self, pair: Pair) -> Result<Expr<'s>, Problem> {
        let span = self.span(&pair);
        let of = self.children(&pair);
        let kind = match pair.as_rule() {
            Rule::name => ExprKind::Name(self.name(&pair).text),
            Rule::integer => {
                ExprKind::Int(pair.as_str().replace('_', "").parse().map_err(|_| {
                    Problem::new(Code::Overflow, "this number does not fit in 64 bits")
                        .at(span)
                        .help(format!("the largest is {}", i64::MAX))
                })?)
            }
            Rule::k_true | Rule::k_false => ExprKind::Bool(pair.as_rule() == Rule::k_true),
            Rule::text => return self.text(pair),
            Rule::raw_text => self.raw_text(span)?,
            Rule::group => match self.expressions(&of)? {
                mut only if only.len() == 1 => ExprKind::Group(Box::new(only.remove(0))),
                parts => ExprKind::Tuple(parts),
            },
            Rule::list => self.below(of.all(Rule::clause).count(), span, |this| {
                this.list_or_map(&of, span)
            })?,
            Rule::conditional => {
                let conditions = self.expressions(&of)?;
                let mut blocks = of.all(Rule::block).map(|block| self.block(&block));
                ExprKind::If {
                    arms: conditions.into_iter().zip(blocks.by_ref()).collect(),
                    otherwise: blocks.next(),
                }
            }
            Rule::legal => ExprKind::Legal(self.command(of.one(Rule::command)?)?),
            _ => return Err(errors::unexpected(span)),
        };
        Ok(Expr { kind, span })
    }

    fn list_or_map(&mut self, of: &Inner, span: Span) -> Result<ExprKind<'s>, Problem> {
        let clause = |clause: Pair| {
            let of = self.children(&clause);
            Ok(Clause {
                pattern: self.pattern(&of)?,
                items: self.first(&of)?,
                condition: self.optional(&of, 1)?,
            })
        };
        let clauses: Vec<Clause> = of
            .all(Rule::clause)
            .map(clause)
            .collect::<Result<_, Problem>>()?;
        let mut items = self.expressions(of)?;
        if of.has(Rule::maps_to) {
            let mut rest = items.into_iter();
            let entry = |(key, value): (Expr<'s>, Expr<'s>)| Expr {
                span: key.span.to(value.span),
                kind: ExprKind::Tuple(vec![key, value]),
            };
            items = std::iter::from_fn(|| rest.next().zip(rest.next()))
                .map(entry)
                .collect();
        }
        let kind = if clauses.is_empty() {
            ExprKind::List(items)
        } else {
            ExprKind::Comprehension {
                item: Box::new(items.remove(0)),
                clauses,
            }
        };
        Ok(if of.has(Rule::maps_to) {
            ExprKind::Map(Box::new(Expr { kind, span }))
        } else {
            kind
        })
    }

    pub(super) fn text(&mut self, pair: Pair) -> Result<Expr<'s>, Problem> {
        let span = self.span(&pair);
        let mut parts = Vec::new();
        let mut plain = true;
        for part in pair.into_inner() {
            match part.as_rule() {
                Rule::characters => parts.push(self.characters(&part)?),
                Rule::expression => {
                    plain = false;
                    parts.push(self.expression(part)?);
                }
                _ => {}
            }
        }
        let empty = ExprKind::Text {
            text: String::new(),
            verbatim: None,
        };
        Ok(Expr {
            kind: if plain {
                parts.pop().map_or(empty, |part| part.kind)
            } else {
                ExprKind::Template(parts)
            },
            span,
        })
    }

    fn characters(&self, pair: &Pair) -> Result<Expr<'s>, Problem> {
        let spelt = pair.as_str();
        let start = self.span(pair).range().start;
        let mut text = String::with_capacity(spelt.len());
        let mut chars = spelt.char_indices();
        while let Some((at, c)) = chars.next() {
            text.push(match (c == '\\').then(|| chars.next()).flatten() {
                None => c,
                Some((_, 'n')) => '\n',
                Some((_, 't')) => '\t',
                Some((_, itself @ ('"' | '\\' | '{' | '}'))) => itself,
                Some((end, other)) => {
                    let span = Span::new(self.source, start + at..start + end + other.len_utf8());
                    let problem =
                        Problem::new(Code::Syntax, format!("`\\{other}` is not an escape"))
                            .at(span);
                    return Err(problem.help(
                        "the escapes are \\n \\t \\\" \\\\ and \\{; a backslash itself is \\\\",
                    ));
                }
            });
        }
        let span = Span::new(self.source, start..start + spelt.len());
        let verbatim = (text.len() == spelt.len()).then_some(Verbatim { span, indent: 0 });
        Ok(Expr {
            kind: ExprKind::Text { text, verbatim },
            span,
        })
    }

    fn raw_text(&self, span: Span) -> Result<ExprKind<'s>, Problem> {
        let inside = span.range().start + 3..span.range().end - 3;
        let wrong = |message: &str, at: usize| {
            let problem =
                Problem::new(Code::Syntax, message).at(Span::new(self.source, at..at + 1));
            problem.help("each `\"\"\"` has a line to itself, and the closing one is indented no further than the text")
        };
        let (opening, lines) = self.text[inside.clone()]
            .split_once('\n')
            .unwrap_or((&self.text[inside.clone()], ""));
        if !(opening.trim().is_empty() || opening.trim_start().starts_with('#'))
            || opening.len() == inside.len()
        {
            return Err(wrong(
                "text after `\"\"\"` starts on the next line",
                inside.start,
            ));
        }
        let start = inside.end - lines.len();
        let (body, last) = lines.rsplit_once('\n').unwrap_or(("", lines));
        let (body, indent) = if last.trim().is_empty() {
            (body, last)
        } else {
            (lines, "")
        };
        let mut text = Vec::new();
        let mut at = start;
        for line in body.split('\n') {
            let blank = line.trim().is_empty().then_some("");
            let stripped = line.strip_prefix(indent).or(blank);
            text.push(stripped.ok_or_else(|| {
                wrong("this line is not indented as the closing `\"\"\"` is", at)
            })?);
            at += line.len() + 1;
        }
        let verbatim = Verbatim {
            span: Span::new(self.source, start..start + body.len()),
            indent: indent.len() as u32,
        };
        Ok(ExprKind::Text {
            text: text.join("\n"),
            verbatim: Some(verbatim),
        })
    }
}
