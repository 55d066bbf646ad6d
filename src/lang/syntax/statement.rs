//! Pairs to statements.

use super::ast::{self, Declaration, Expr, ExprKind, Name, Operator, StatementKind, Verdict};
use super::{Builder, Pair, Rule, errors};
use crate::base::diagnostic::{Code, Problem, Span};
use crate::model::grid::Outline;

/// The children of a pair, taken by rule so that words and punctuation need no mention.
pub(super) struct Inner<'i> {
    pair: Pair<'i>,
    span: Span,
}

impl<'i> Inner<'i> {
    pub fn all(&self, rule: Rule) -> impl Iterator<Item = Pair<'i>> + use<'i> {
        self.pair
            .clone()
            .into_inner()
            .filter(move |child| child.as_rule() == rule)
    }

    pub fn has(&self, rule: Rule) -> bool {
        self.all(rule).next().is_some()
    }

    pub fn one(&self, rule: Rule) -> Result<Pair<'i>, Problem> {
        self.all(rule)
            .next()
            .ok_or_else(|| errors::unexpected(self.span))
    }
}

impl<'s> Builder<'s, '_> {
    pub(super) fn children<'i>(&self, pair: &Pair<'i>) -> Inner<'i> {
        Inner {
            pair: pair.clone(),
            span: self.span(pair),
        }
    }

    pub(super) fn statement(&mut self, pair: Pair) -> Result<StatementKind<'s>, Problem> {
        use StatementKind as S;
        let of = self.children(&pair);
        Ok(match pair.as_rule() {
            Rule::command => S::Command {
                command: self.command(pair)?,
                tried: false,
            },
            Rule::attempt => S::Command {
                command: self.command(of.one(Rule::command)?)?,
                tried: true,
            },
            Rule::evaluation => match self.optional(&of, 1)? {
                None => S::Expr(self.first(&of)?),
                Some(value) => {
                    let op = Operator::spelt(of.one(Rule::assign)?.as_str().trim_end_matches('='));
                    S::Assign {
                        target: self.first(&of)?,
                        op,
                        value,
                    }
                }
            },
            Rule::board => S::Board(self.board(&of)?),
            Rule::test => S::Test {
                name: self.text(of.one(Rule::text)?)?,
                body: self.body(&of)?,
            },
            Rule::binding => S::Bind {
                mutable: of.has(Rule::k_var),
                pattern: self.pattern(&of)?,
                value: self.first(&of)?,
            },
            Rule::for_loop => S::For {
                pattern: self.pattern(&of)?,
                items: self.first(&of)?,
                body: self.body(&of)?,
            },
            Rule::while_loop => S::While {
                condition: self.first(&of)?,
                body: self.body(&of)?,
            },
            Rule::repeat_loop => S::Repeat {
                count: self.first(&of)?,
                body: self.body(&of)?,
            },
            Rule::k_break => S::Break,
            Rule::k_continue => S::Continue,
            Rule::return_value => S::Return(self.optional(&of, 0)?),
            Rule::require => S::Require {
                condition: self.first(&of)?,
                message: self.optional(&of, 1)?,
            },
            Rule::k_again => S::Again,
            Rule::next => S::Next(self.first(&of)?),
            Rule::undo => S::Undo(self.optional(&of, 0)?),
            Rule::seed => S::Seed(self.first(&of)?),
            Rule::print => match self.expressions(&of)? {
                values
                    if pair.as_str().starts_with("print(")
                        && matches!(
                            values[..],
                            [Expr {
                                kind: ExprKind::Tuple(_),
                                ..
                            }]
                        ) =>
                {
                    let problem =
                        Problem::new(Code::Syntax, "this could be one tuple, or several values")
                            .at(values[0].span);
                    return Err(problem.help("`print` takes no parentheses: `print a, b`; for the tuple, write `print (a, b)`"));
                }
                values => S::Print(values),
            },
            Rule::show => S::Show(self.optional(&of, 0)?),
            Rule::why => S::Why(self.command(of.one(Rule::command)?)?),
            Rule::simulate => S::Simulate(self.expressions(&of)?),
            Rule::debug => S::Debug(self.expressions(&of)?),
            Rule::k_stop => S::Stop,
            Rule::weight => S::Weight(self.first(&of)?),
            Rule::picked => S::Picked(self.first(&of)?),
            Rule::written => S::Written(self.first(&of)?),
            Rule::expect => S::Expect {
                condition: self.first(&of)?,
                message: self.optional(&of, 1)?,
            },
            Rule::expect_board => S::ExpectBoard(self.first(&of)?),
            Rule::expect_layer => S::ExpectLayer(self.named(&of)?, self.first(&of)?),
            Rule::expect_refused => S::ExpectRefused {
                command: self.command(of.one(Rule::command)?)?,
                because: self.optional(&of, 0)?,
            },
            Rule::expect_never => S::ExpectNever {
                condition: self.first(&of)?,
                within: self.optional(&of, 1)?,
            },
            Rule::redefinition => {
                let inner = pair
                    .into_inner()
                    .last()
                    .ok_or_else(|| errors::unexpected(of.span))?;
                S::Redefinition(self.declaration(&inner)?)
            }
            _ => S::Declaration(self.declaration(&pair)?),
        })
    }

    fn declaration(&mut self, pair: &Pair) -> Result<Declaration<'s>, Problem> {
        let of = self.children(pair);
        let verdict = |word: Pair| match word.as_rule() {
            Rule::k_win => Some(Verdict::Win),
            Rule::k_lose => Some(Verdict::Lose),
            Rule::k_draw => Some(Verdict::Draw),
            Rule::k_end => Some(Verdict::End),
            _ => None,
        };
        let verdicts: Vec<Verdict> = pair.clone().into_inner().filter_map(verdict).collect();
        Ok(match pair.as_rule() {
            Rule::use_game if of.has(Rule::name) => {
                Declaration::UseGame(self.named(&of)?, self.settings(&of)?)
            }
            Rule::use_game => {
                Declaration::UseFile(self.text(of.one(Rule::text)?)?, self.settings(&of)?)
            }
            Rule::option => Declaration::Option(
                self.settings(&of)?
                    .pop()
                    .ok_or_else(|| errors::unexpected(of.span))?,
            ),
            Rule::style => Declaration::Style {
                name: self.named(&of)?,
                words: self.text(of.one(Rule::text)?)?,
            },
            Rule::pieces => Declaration::Pieces(self.kinds(&of)?),
            Rule::marks => Declaration::Marks(self.kinds(&of)?),
            Rule::fences => Declaration::Fences(self.kinds(&of)?),
            Rule::symbol => {
                let contents = of.all(Rule::name).map(|name| self.name(&name)).collect();
                Declaration::Symbol {
                    symbols: self.text(of.one(Rule::text)?)?,
                    contents,
                }
            }
            Rule::players => {
                let player = |player: Pair| {
                    let of = self.children(&player);
                    Ok((self.named(&of)?, self.optional(&of, 0)?))
                };
                Declaration::Players(
                    of.all(Rule::player)
                        .map(player)
                        .collect::<Result<_, Problem>>()?,
                )
            }
            Rule::state => Declaration::State {
                name: self.named(&of)?,
                value: self.first(&of)?,
            },
            Rule::layer => Declaration::Layer {
                name: self.named(&of)?,
                value: self.first(&of)?,
            },
            Rule::function => Declaration::Function(self.function(&of)?),
            Rule::move_rule => Declaration::Rule(self.rule(&of)?),
            Rule::ending => Declaration::Ending {
                verdict: verdicts[0],
                condition: self.first(&of)?,
            },
            Rule::stuck => Declaration::Stuck(match verdicts[..] {
                [only] => ast::Stuck::Ends(only),
                [then, otherwise] => ast::Stuck::Depends(self.first(&of)?, [then, otherwise]),
                _ => ast::Stuck::Pass(self.body(&of).ok()),
            }),
            Rule::hopeless => Declaration::Hopeless(self.first(&of)?),
            Rule::score => Declaration::Score(self.first(&of)?),
            Rule::team => {
                Declaration::Team(of.all(Rule::name).map(|name| self.name(&name)).collect())
            }
            Rule::out => Declaration::Out(self.first(&of)?),
            Rule::payoff => Declaration::Payoff(self.first(&of)?),
            Rule::caption => Declaration::Caption(self.first(&of)?),
            Rule::advantage => Declaration::Advantage(self.first(&of)?),
            Rule::hide => Declaration::Hide(Box::new(self.hide(&of)?)),
            Rule::unknown => Declaration::Unknown(Box::new(ast::Unknown {
                name: self.named(&of)?,
                range: self.optional(&of, 0)?,
                at: self.clause(&of, Rule::at)?,
            })),
            Rule::constraint => Declaration::Constraint(self.body(&of)?),
            Rule::estimate => Declaration::Estimate(self.first(&of)?),
            Rule::level => Declaration::Level(Box::new(ast::Level {
                name: self.text(of.one(Rule::text)?)?,
                par: self.optional(&of, 0)?,
                body: self.body(&of)?,
            })),
            _ => return Err(errors::unexpected(of.span)),
        })
    }

    fn hide(&mut self, of: &Inner) -> Result<ast::Hide<'s>, Problem> {
        Ok(ast::Hide {
            what: self.first(of)?,
            at: self.clause(of, Rule::at)?,
            disguise: self.clause(of, Rule::hide_as)?,
            condition: self.clause(of, Rule::hide_when)?,
        })
    }

    /// The value in a part that may be left out.
    fn clause(&mut self, of: &Inner, rule: Rule) -> Result<Option<Expr<'s>>, Problem> {
        of.all(rule)
            .next()
            .map(|clause| self.first(&self.children(&clause)))
            .transpose()
    }

    fn board(&mut self, of: &Inner) -> Result<ast::BoardDeclaration<'s>, Problem> {
        let size = if let Some(size) = of.all(Rule::size).next() {
            let side = |digits: &str| Expr {
                kind: ExprKind::Int(digits.parse().unwrap_or(i64::MAX)),
                span: self.span(&size),
            };
            size.as_str().split(['x', 'X']).map(side).collect()
        } else {
            self.expressions(of)?
        };
        let outlines = [
            (Rule::k_rhombus, Outline::Rhombus),
            (Rule::k_hexagon, Outline::Hexagon),
            (Rule::k_triangle, Outline::Triangle),
        ];
        let outline = outlines
            .into_iter()
            .find(|named| of.has(named.0))
            .map_or(Outline::Rectangle, |named| named.1);
        let mut cuts = Vec::new();
        for cut in of.all(Rule::cut) {
            let of = self.children(&cut);
            let cells = self.first(&of)?;
            cuts.push(if of.has(Rule::k_paths) {
                ast::Cut::Paths(cells)
            } else {
                ast::Cut::Without(cells)
            });
        }
        let rows_down = of.has(Rule::k_rows).then(|| of.has(Rule::k_down));
        Ok(ast::BoardDeclaration {
            size,
            outline,
            cuts,
            rows_down,
            wrap: of.has(Rule::k_wrap).then(|| !of.has(Rule::k_no)),
        })
    }

    fn settings(&mut self, of: &Inner) -> Result<Vec<ast::Setting<'s>>, Problem> {
        let setting = |setting: Pair| {
            let of = self.children(&setting);
            Ok(ast::Setting {
                name: self.named(&of)?,
                value: self.first(&of)?,
            })
        };
        of.all(Rule::setting).map(setting).collect()
    }

    fn kinds(&mut self, of: &Inner) -> Result<Vec<ast::PieceKind<'s>>, Problem> {
        let kind = |kind: Pair| {
            let of = self.children(&kind);
            let symbol = of
                .all(Rule::text)
                .next()
                .map(|text| self.text(text))
                .transpose()?;
            Ok(ast::PieceKind {
                name: self.named(&of)?,
                symbol,
                owner: of.all(Rule::name).nth(1).map(|name| self.name(&name)),
            })
        };
        of.all(Rule::kind).map(kind).collect()
    }

    fn function(&mut self, of: &Inner) -> Result<ast::Function<'s>, Problem> {
        let parameter = |parameter: Pair| {
            let of = self.children(&parameter);
            Ok((self.named(&of)?, self.type_name(&of.one(Rule::type_name)?)?))
        };
        Ok(ast::Function {
            name: self.named(of)?,
            parameters: of
                .all(Rule::parameter)
                .map(parameter)
                .collect::<Result<_, Problem>>()?,
            result: of
                .all(Rule::type_name)
                .next()
                .map(|result| self.type_name(&result))
                .transpose()?,
            body: self.body(of)?,
        })
    }

    fn type_name(&self, pair: &Pair) -> Result<ast::TypeName<'s>, Problem> {
        let of = self.children(pair);
        let mut parts = of
            .all(Rule::type_name)
            .map(|part| self.type_name(&part))
            .collect::<Result<Vec<_>, Problem>>()?;
        Ok(match parts.len() {
            0 => ast::TypeName::Named(self.named(&of)?),
            1 => ast::TypeName::List(Box::new(parts.remove(0))),
            _ if of.has(Rule::maps_to) => {
                ast::TypeName::Map(Box::new([parts.remove(0), parts.remove(0)]))
            }
            _ => ast::TypeName::Tuple(parts),
        })
    }

    /// The one pattern among the children.
    pub(super) fn pattern(&self, of: &Inner) -> Result<ast::Pattern<'s>, Problem> {
        self.patterns(of)
            .pop()
            .ok_or_else(|| errors::unexpected(of.span))
    }

    fn patterns(&self, of: &Inner) -> Vec<ast::Pattern<'s>> {
        let pattern = |child: Pair| match child.as_rule() {
            Rule::name => Some(ast::Pattern::Name(self.name(&child))),
            Rule::unpacking => Some(ast::Pattern::Parts(
                self.patterns(&self.children(&child)),
                self.span(&child),
            )),
            _ => None,
        };
        of.pair.clone().into_inner().filter_map(pattern).collect()
    }

    fn rule(&mut self, of: &Inner) -> Result<ast::Rule<'s>, Problem> {
        let mut parts = Vec::new();
        let mut header = None::<Span>;
        for part in of.pair.clone().into_inner() {
            let span = self.span(&part);
            let slot = self.children(&part);
            parts.push(match part.as_rule() {
                Rule::word => ast::PhrasePart::Word(self.name(&part)),
                Rule::slot => ast::PhrasePart::Slot {
                    name: self.named(&slot)?,
                    single: slot.has(Rule::t_equals),
                    domain: self.first(&slot)?,
                    message: self.optional(&slot, 1)?,
                    span,
                },
                _ => continue,
            });
            header = Some(header.unwrap_or(span).to(span));
        }
        let tiers = [
            (Rule::k_chance, ast::Tier::Chance),
            (Rule::k_forced, ast::Tier::Forced),
        ];
        let tier = tiers
            .into_iter()
            .find(|tier| of.has(tier.0))
            .map_or(ast::Tier::Ordinary, |tier| tier.1);
        let skips = of.has(Rule::k_skip);
        let is_secret = of.has(Rule::k_secret);
        Ok(ast::Rule {
            tier,
            is_secret,
            parts,
            header: header.unwrap_or(of.span),
            body: self.body(of)?,
            skips,
        })
    }

    pub(super) fn named(&self, of: &Inner) -> Result<Name<'s>, Problem> {
        Ok(self.name(&of.one(Rule::name)?))
    }

    fn body(&self, of: &Inner) -> Result<ast::Block<'s>, Problem> {
        Ok(self.block(&of.one(Rule::block)?))
    }

    pub(super) fn first(&mut self, of: &Inner) -> Result<Expr<'s>, Problem> {
        self.expression(of.one(Rule::expression)?)
    }

    pub(super) fn optional(&mut self, of: &Inner, nth: usize) -> Result<Option<Expr<'s>>, Problem> {
        of.all(Rule::expression)
            .nth(nth)
            .map(|pair| self.expression(pair))
            .transpose()
    }

    pub(super) fn expressions(&mut self, of: &Inner) -> Result<Vec<Expr<'s>>, Problem> {
        of.all(Rule::expression)
            .map(|pair| self.expression(pair))
            .collect()
    }
}
