//! Options, and what sets them: `use … with`, and the command line.

use super::Role;
use super::file::Loader;
use crate::base::diagnostic::{Code, Problem, Span};
use crate::base::{escape, text, wording};
use crate::lang::ir::Expr;
use crate::lang::syntax::ast::Setting;
use crate::model::value::{Type, Value};

/// A value from a `use … with` that is being read.
pub(super) struct Given {
    name: String,
    span: Span,
    value: Expr,
    is_taken: bool,
}

/// An option that has been declared.
pub(crate) struct Declared {
    pub name: String,
    /// What the command line gave it, as a script writes that.
    set_to: Option<String>,
}

impl Loader<'_> {
    /// Runs `read`, which reads a used file, with the settings in force.
    pub(super) fn with_settings(
        &mut self,
        settings: &[Setting],
        span: Span,
        read: impl FnOnce(&mut Self),
    ) {
        let outer = self.given.len();
        let known = self.checker.program.options.len();
        for Setting { name, value } in settings {
            if self.given[outer..]
                .iter()
                .any(|given| given.name == name.text)
            {
                self.checker.report(
                    Problem::new(Code::Duplicate, format!("`{}` is set twice", name.text))
                        .at(name.span),
                );
            }
            let value = self.checker.value(value);
            let ty = value.ty;
            let at = value.span;
            let value = if value.as_const().is_some() {
                value
            } else {
                Expr::variable(self.checker.keep(value, span), ty, at)
            };
            self.given.push(Given {
                name: name.text.into(),
                span: name.span,
                value,
                is_taken: false,
            });
        }
        read(self);
        for given in self
            .given
            .split_off(outer)
            .into_iter()
            .filter(|given| !given.is_taken)
        {
            if !self.checker.scope.lost {
                let problem = Problem::new(
                    Code::UnknownName,
                    format!("what is used here has no option `{}`", given.name),
                );
                self.checker.report(no_such_option(
                    problem.at(given.span),
                    &given.name,
                    &self.checker.program.options[known..],
                ));
            }
        }
        if self.checker.role == Role::Entry && self.using.len() == 1 {
            self.spell_out(settings, known, span);
        }
    }

    /// Makes the `use` at `span` say what the command line set, among the options from the `first`
    /// on.
    fn spell_out(&mut self, settings: &[Setting], first: usize, span: Span) {
        let set = self.checker.program.options[first..]
            .iter()
            .filter_map(|option| Some((&option.name, option.set_to.as_ref()?)));
        let mut added = String::new();
        for (name, value) in set.collect::<std::collections::BTreeMap<_, _>>() {
            match settings.iter().find(|setting| setting.name.text == name) {
                Some(setting) => self
                    .checker
                    .program
                    .rewrites
                    .push((setting.value.span, value.clone())),
                None => {
                    added += &format!(
                        "{} {name} = {value}",
                        if settings.is_empty() && added.is_empty() {
                            " with"
                        } else {
                            ","
                        }
                    )
                }
            }
        }
        self.checker.program.rewrites.push((
            Span::new(span.source, span.range().end..span.range().end),
            added,
        ));
    }

    pub(super) fn option(&mut self, &Setting { name, ref value }: &Setting, span: Span) {
        let mut value = self.checker.value(value);
        if ![Type::Int, Type::Bool, Type::Text, Type::Error].contains(&value.ty) {
            let problem = Problem::new(
                Code::TypeMismatch,
                format!("an option cannot hold {}", value.ty.described()),
            );
            value = self.checker.fail(
                problem.help(
                    "an option is an int, a bool or a text; work the rest out from it with `let`",
                ),
                value.span,
            );
        }
        let ty = value.ty;
        let written = value.span;
        // The outermost `use` has the last word, and the command line one after that.
        for at in (0..self.given.len()).rev() {
            if self.given[at].name == name.text {
                self.given[at].is_taken = true;
                value = self.checker.convert(self.given[at].value.clone(), ty);
            }
        }
        let set = self
            .set
            .iter()
            .rfind(|set| set.0 == name.text)
            .and_then(|set| self.read_setting(&set.0, &set.1, ty, name.span));
        let set_to = set.as_ref().map(|set| {
            if let Value::Text(set) = set {
                escape::quoted(set.as_str())
            } else {
                set.brief(&self.checker.scope.legend)
            }
        });
        if self.checker.role == Role::Entry && self.using.len() == 1 {
            self.checker
                .program
                .rewrites
                .extend(set_to.clone().map(|set_to| (written, set_to)));
        }
        self.checker.program.options.push(Declared {
            name: name.text.into(),
            set_to,
        });
        let value = set.map_or(value, |set| Expr::constant(set, ty, written));
        let spelt = value
            .as_const()
            .map(|value| value.brief(&self.checker.scope.legend));
        let var = self.checker.keep(value, span);
        self.checker
            .scope
            .option_values
            .extend(spelt.map(|spelt| (var.slot, spelt)));
        self.checker.bind(name.text, var, ty, false, name.span);
        let settings: Vec<Span> = self
            .given
            .iter()
            .filter(|given| given.name == name.text)
            .map(|given| given.span)
            .collect();
        settings
            .into_iter()
            .for_each(|setting| _ = self.checker.lookup_at(name.text, setting));
    }

    fn read_setting(&mut self, name: &str, text: &str, ty: Type, span: Span) -> Option<Value> {
        let value = match ty {
            Type::Int => text.trim().replace('_', "").parse().ok().map(Value::Int),
            Type::Bool => text.trim().parse().ok().map(Value::Bool),
            _ => Some(Value::text(text::normalize(text.into()))),
        };
        if value.is_none() {
            let message = format!(
                "`{name}` is {}, and --set gives it `{}`",
                ty.described(),
                wording::clip(text, 40)
            );
            let help = if ty == Type::Int {
                "give a whole number that fits in 64 bits"
            } else {
                "give `true` or `false`"
            };
            self.checker.report(
                Problem::new(Code::TypeMismatch, message)
                    .at(span)
                    .help(help),
            );
        }
        value
    }
}

/// Adds to a problem with a name the options that there are.
pub(crate) fn no_such_option(problem: Problem, name: &str, options: &[Declared]) -> Problem {
    let names: std::collections::BTreeSet<&str> =
        options.iter().map(|option| option.name.as_str()).collect();
    if names.is_empty() {
        problem.help("there are no options; `option size = 9` declares one")
    } else {
        problem
            .help(format!("the options are {}", wording::listed(&names, 12)))
            .suggest(name, names)
    }
}
