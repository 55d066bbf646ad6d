//! Declarations that hold code: functions, rules, endings and the score.

use std::sync::Arc;

use super::lint::DeclaredEnding;
use super::scope::{FunctionInfo, Origin};
use super::{Body, Checker, Surroundings};
use crate::base::diagnostic::{Code, Problem, Span};
use crate::base::limits;
use crate::lang::ir::{
    Declaration, Domain, Effects, Formula, Function, Rule, Slot, Stuck, Var, Verdict,
};
use crate::lang::syntax::{self, ast};
use crate::model::value::{Part, Phrase, Type};

impl Checker<'_> {
    pub(super) fn function(&mut self, function: &ast::Function, replaces: bool, span: Span) {
        let name = function.name;
        let parameters: Vec<_> = function
            .parameters
            .iter()
            .map(|(name, ty)| (name.text.to_owned(), self.type_named(ty)))
            .collect();
        let result = function
            .result
            .as_ref()
            .map_or(Type::Nothing, |ty| self.type_named(ty));
        let origin = Origin {
            unit: self.unit,
            span,
        };
        let info = FunctionInfo::new(name.text, parameters, result, origin);
        let earlier = self.scope.functions.len();
        let replaced = self
            .scope
            .function_names
            .get(name.text)
            .map(|&index| self.scope.functions[index].origin.span);
        let index = self.place_function(info, replaces, name.span);
        self.with_index(|index, _| index.define(span, vec![name.span], replaced));
        self.with_index(|index, names| index.mention_function(name, names.scope));

        let info = self.scope.functions[index].clone();
        let setting = Surroundings {
            name: "a function that a rule or question calls",
            forbidden: info.forbidden,
        };
        let ((parameters, body), frame) = self.framed(setting, Some(result), Some(index), |this| {
            let parameters = function
                .parameters
                .iter()
                .zip(&info.parameters)
                .map(|((name, _), &(_, ty))| this.parameter(*name, ty));
            (parameters.collect(), this.body(&function.body, result))
        });
        // If it calls itself inside a question, what came after that call has not been held to the
        // question's terms.
        let FunctionInfo {
            forbidden,
            causes,
            effects,
            ..
        } = self.scope.functions[index].clone();
        if let Some(&(effects, cause)) = causes
            .iter()
            .find(|cause| cause.0.meets(forbidden) && !cause.0.meets(info.forbidden))
        {
            let problem = self.within(
                Surroundings {
                    forbidden,
                    ..setting
                },
                |this| this.forbidden(effects, cause),
            );
            self.report(problem);
        }
        if index < earlier {
            self.spread_effects(index);
        }
        self.emit(
            Declaration::Function(
                index,
                Arc::new(Function {
                    parameters,
                    result,
                    frame,
                    body,
                    effects,
                    span,
                }),
            ),
            span,
        );
    }

    /// A function of the same types takes the place of the one it replaces, so that existing rules
    /// call it.
    fn place_function(&mut self, mut info: FunctionInfo, replaces: bool, name: Span) -> usize {
        if let Some(&index) = self.scope.function_names.get(&info.name) {
            let old = self.scope.functions[index].clone();
            self.once_only(
                Some(old.origin),
                replaces,
                &format!("`fn {}`", info.name),
                name,
            );
            let types = |info: &FunctionInfo| {
                info.parameters
                    .iter()
                    .map(|p| p.1)
                    .chain([info.result])
                    .collect::<Vec<_>>()
            };
            if types(&old) == types(&info) {
                info.forbidden = old.forbidden;
                info.caller = old.caller;
                self.scope.functions[index] = info;
                return index;
            }
            if let Some(caller) = old
                .caller
                .filter(|_| old.origin.unit != self.unit || replaces)
            {
                let message = format!(
                    "earlier code keeps calling the old `{}`, whose types differ",
                    old.signature()
                );
                self.report(
                    Problem::new(Code::StaleDefinition, message)
                        .at(name)
                        .note_at("called at", caller)
                        .warning(),
                );
            }
        }
        self.scope
            .function_names
            .insert(info.name.clone(), self.scope.functions.len());
        self.scope.functions.push_back(info);
        self.scope.functions.len() - 1
    }

    /// Gives a replaced function's effects to all that call it.
    fn spread_effects(&mut self, from: usize) {
        let mut pending = vec![from];
        while let Some(callee) = pending.pop() {
            let FunctionInfo {
                effects, origin, ..
            } = self.scope.functions[callee];
            let lacks = |caller: &FunctionInfo| {
                caller.effects.with(effects) != caller.effects && caller.callees.contains(&callee)
            };
            let callers: Vec<usize> = (0..)
                .zip(&self.scope.functions)
                .filter(|found| lacks(found.1))
                .map(|found| found.0)
                .collect();
            for index in callers {
                self.scope.functions[index].note(effects, origin.span);
                pending.push(index);
            }
        }
    }

    /// Declares a parameter or a slot.
    fn parameter(&mut self, name: ast::Name, ty: Type) -> Var {
        let var = self.new_var(ty);
        if self.locals.get(name.text).is_some() {
            self.report(
                Problem::new(
                    Code::Duplicate,
                    format!("`{}` is named twice here", name.text),
                )
                .at(name.span),
            );
        }
        self.bind(name.text, var, ty, false, name.span);
        var
    }

    fn type_named(&mut self, ty: &ast::TypeName) -> Type {
        let name = match ty {
            ast::TypeName::Named(name) => name,
            ast::TypeName::List(item) => return self.type_named(item).list(),
            ast::TypeName::Tuple(parts) => {
                return Type::tuple(parts.iter().map(|part| self.type_named(part)).collect());
            }
            ast::TypeName::Map(parts) => {
                return Type::map(self.type_named(&parts[0]), self.type_named(&parts[1]));
            }
        };
        if let Some(&(_, named)) = Type::NAMED.iter().find(|named| named.0 == name.text) {
            return named;
        }
        let names = Type::NAMED.map(|named| named.0);
        let problem = Problem::new(
            Code::UnknownName,
            format!("there is no type called `{}`", name.text),
        )
        .at(name.span);
        let help = format!(
            "the types are {}, and those such as [int], (int, cell) and [cell: int]",
            names.join(", ")
        );
        self.report(problem.help(help).suggest(name.text, names));
        Type::Error
    }

    /// Checks code that runs in a frame of its own, and says how large that is.
    pub(super) fn framed<T>(
        &mut self,
        setting: Surroundings,
        result: Option<Type>,
        function: Option<usize>,
        check: impl FnOnce(&mut Self) -> T,
    ) -> (T, usize) {
        self.frame = Some(Body {
            size: 0,
            result,
            function,
            outer_types: Vec::new(),
        });
        let checked = self.within(setting, |this| this.nested(check));
        for (ty, span) in self
            .frame
            .as_mut()
            .map(|frame| std::mem::take(&mut frame.outer_types))
            .unwrap_or_default()
        {
            // An empty list may yet be given pieces.
            let ty = self.scope.resolve(ty);
            if ty.belongs_to_world() || ty.is_open() {
                self.effect(Effects::WORLD, span);
            }
        }
        (checked, self.frame.take().map_or(0, |frame| frame.size))
    }

    /// Says whether the declaration may stand.
    pub(super) fn once_only(
        &mut self,
        earlier: Option<Origin>,
        replaces: bool,
        what: &str,
        span: Span,
    ) -> bool {
        let clash = earlier.filter(|earlier| earlier.unit == self.unit && !replaces);
        if let Some(earlier) = clash {
            let problem =
                Problem::new(Code::Duplicate, format!("{what} is declared twice")).at(span);
            let help = "remove one of them, or put `redefine` before the second to replace the first from there on";
            self.report(
                problem
                    .note_at("first declared at", earlier.span)
                    .help(help),
            );
        }
        clash.is_none()
    }

    pub(super) fn rule(&mut self, rule: &ast::Rule, replaces: bool, span: Span) {
        self.check_wording(rule);
        let setting = if rule.tier == ast::Tier::Chance {
            Surroundings::CHANCE
        } else {
            Surroundings::RULE
        };
        let ((parts, slots, body), frame) = self.framed(setting, None, None, |this| {
            let (parts, slots) = this.header(rule);
            if let Some(frame) = &mut this.frame {
                frame.result = Some(Type::Nothing);
            }
            (parts, slots, this.body(&rule.body, Type::Nothing))
        });
        let earlier = self.scope.rules.worded_like(&parts).cloned();
        let index = earlier
            .as_ref()
            .map_or(self.scope.rules.count(), |known| known.0.rule);
        let phrase = match &earlier {
            Some((phrase, _)) if phrase.parts == parts => phrase.clone(),
            _ => Arc::new(Phrase { rule: index, parts }),
        };
        let retyped = earlier
            .as_ref()
            .filter(|known| known.0 != phrase)
            .map(|known| format!(", which differs from `{}` only in its types,", known.0));
        let what = format!("the rule `{phrase}`{}", retyped.unwrap_or_default());
        let earlier = earlier.map(|known| known.1);
        if !self.once_only(earlier, replaces, &what, rule.header) {
            return;
        }
        self.scope.rules.set(
            phrase.clone(),
            Origin {
                unit: self.unit,
                span: rule.header,
            },
        );
        let words = || {
            rule.parts.iter().filter_map(|part| {
                if let ast::PhrasePart::Word(word) = part {
                    Some(word.span)
                } else {
                    None
                }
            })
        };
        self.with_index(|index, _| {
            index.define(
                rule.header,
                words().collect(),
                earlier.map(|earlier| earlier.span),
            )
        });
        self.with_index(|index, names| index.mention_rule(&phrase, words(), names.scope));
        let tier = rule.tier;
        let is_secret = rule.is_secret;
        let skips = rule.skips;
        let header = rule.header;
        self.emit(
            Declaration::Rule(Arc::new(Rule {
                phrase,
                slots,
                frame,
                body,
                tier,
                is_secret,
                skips,
                header,
                span,
            })),
            header,
        );
    }

    /// A phrase must be one that a command could spell.
    fn check_wording(&mut self, rule: &ast::Rule) {
        let last = rule.parts.len() - 1;
        let words = rule.parts.iter().enumerate().filter_map(|(n, part)| {
            if let ast::PhrasePart::Word(word) = part {
                Some((n, word))
            } else {
                None
            }
        });
        for (n, &ast::Name { text, span }) in words.clone() {
            let why = match text {
                _ if n == 0 && syntax::is_reserved(text) => "start with",
                "because" | "if" => "hold",
                "and" | "or" | "in" | "not" if n == last || (n == 1 && text == "not") => {
                    "have there"
                }
                _ => continue,
            };
            let problem = Problem::new(
                Code::Misplaced,
                format!("a phrase cannot {why} `{text}`, which has a meaning of its own"),
            );
            self.report(
                problem
                    .at(span)
                    .help("choose another word, or put one before it, as in `rule go for …`"),
            );
        }
        if words.count() == 0 {
            self.report(
                Problem::new(Code::Misplaced, "a phrase needs a word")
                    .at(rule.header)
                    .help("start it with one, such as `move`"),
            );
        }
    }

    fn header(&mut self, rule: &ast::Rule) -> (Vec<Part>, Vec<Slot>) {
        let count = rule
            .parts
            .iter()
            .filter(|part| matches!(part, ast::PhrasePart::Slot { .. }))
            .count();
        if let Err(problem) = limits::RULE_SLOTS.check(count) {
            self.report(problem.at(rule.header));
        }

        let mut parts = Vec::new();
        let mut slots = Vec::new();
        for part in &rule.parts {
            parts.push(match *part {
                ast::PhrasePart::Word(word) => Part::Word(word.text.into()),
                ast::PhrasePart::Slot {
                    name,
                    single,
                    ref domain,
                    ref message,
                    span,
                } => {
                    let (domain, ty) =
                        self.within(Surroundings::formula("a slot's domain"), |this| {
                            if !single {
                                let (items, ty) = this.iterable(domain);
                                return (Domain::Each(items), ty);
                            }
                            let only = this.value(domain);
                            let ty = only.ty;
                            (Domain::Single(only), ty)
                        });
                    self.meets(ty, super::infer::Condition::Slot, span);
                    let var = self.parameter(name, ty);
                    let message = message.as_ref().map(|message| {
                        self.within(Surroundings::formula("a slot's message"), |this| {
                            this.expect(message, Type::Text)
                        })
                    });
                    slots.push(Slot {
                        var,
                        domain,
                        message,
                        ty,
                        span,
                    });
                    Part::Slot { ty, single }
                }
            });
        }
        (parts, slots)
    }

    pub(super) fn formula(
        &mut self,
        setting: Surroundings,
        expr: &ast::Expr,
        ty: Type,
        span: Span,
    ) -> Formula {
        let (expr, frame) = self.framed(setting, None, None, |this| this.expect(expr, ty));
        Formula { frame, expr, span }
    }

    pub(super) fn ending(
        &mut self,
        verdict: Verdict,
        condition: &ast::Expr,
        replaces: bool,
        span: Span,
    ) {
        let declared = DeclaredEnding::new(
            verdict,
            self.sources.text(condition.span),
            condition.span,
            self.names(),
        );
        if let Some(hidden) = self.scope.endings.add(declared, replaces) {
            self.lint(hidden.at(condition.span));
        }
        let condition = Arc::new(self.formula(Surroundings::ENDING, condition, Type::Bool, span));
        self.emit(
            Declaration::Ending {
                verdict,
                condition,
                replaces,
            },
            span,
        );
    }

    pub(super) fn stuck(
        &mut self,
        stuck: &Stuck<ast::Block, ast::Expr>,
        replaces: bool,
        span: Span,
    ) {
        self.need_players("`when stuck`", span);
        let earlier = self.scope.stuck.replace(Origin {
            unit: self.unit,
            span,
        });
        self.once_only(earlier, replaces, "`when stuck`", span);
        let stuck = match stuck {
            Stuck::Pass(body) => Stuck::Pass(body.as_ref().map(|body| {
                let (body, frame) =
                    self.framed(Surroundings::PASS, Some(Type::Nothing), None, |this| {
                        this.body(body, Type::Nothing)
                    });
                Arc::new(Function {
                    parameters: Vec::new(),
                    result: Type::Nothing,
                    frame,
                    body,
                    effects: Effects::WRITES,
                    span,
                })
            })),
            Stuck::Ends(verdict) => Stuck::Ends(*verdict),
            Stuck::Depends(condition, verdicts) => Stuck::Depends(
                Arc::new(self.formula(
                    Surroundings::formula("`when stuck`"),
                    condition,
                    Type::Bool,
                    span,
                )),
                *verdicts,
            ),
        };
        self.emit(Declaration::Stuck(stuck), span);
    }

    pub(super) fn hopeless(&mut self, condition: &ast::Expr, span: Span) {
        let condition = self.formula(
            Surroundings::formula("`hopeless when`"),
            condition,
            Type::Bool,
            span,
        );
        self.emit(Declaration::Hopeless(Arc::new(condition)), span);
    }

    pub(super) fn score(&mut self, score: &ast::Expr, replaces: bool, span: Span) {
        let earlier = self.scope.score.replace(Origin {
            unit: self.unit,
            span,
        });
        self.once_only(earlier, replaces, "`score`", span);
        let formula = self.formula(Surroundings::formula("a score"), score, Type::Int, span);
        self.emit(Declaration::Score(Arc::new(formula)), span);
    }
}
