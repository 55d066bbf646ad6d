//! What a word means at one place. A script's own name or phrase wins over a word of the language.

use std::borrow::Cow;

use super::scope::{Binding, Scope};
use super::tables::Locals;
use crate::lang::ir::{Effects, ExprKind, Meaning, SIGNATURES};
use crate::lang::syntax::ast::{self, Statement, StatementKind};
use crate::model::grid::{Cell, Dir};
use crate::model::value::{Type, Value};

#[derive(Clone, Copy)]
pub(super) struct Names<'n> {
    pub scope: &'n Scope,
    pub locals: &'n Locals,
    /// A rule's body makes no moves, so there the language's own commands and statements come
    /// first.
    pub in_rule: bool,
}

/// What the place of a statement can take.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Statement,
    /// The last line of a block that gives a value, or an entry at the REPL.
    Value,
}

impl Names<'_> {
    pub(super) fn lookup(&self, name: &str) -> Option<Binding> {
        self.locals
            .get(name)
            .or_else(|| self.scope.names.get(name).copied())
    }

    pub(super) fn is_value_name(&self, name: &str) -> bool {
        self.lookup(name).is_some() || built_in_value(name).is_some()
    }

    /// Whether an earlier mistake may be why the name is not known.
    pub(super) fn is_assumed(&self, name: &str) -> bool {
        self.scope.lost || self.scope.assumed_declared.contains(name)
    }

    pub(super) fn is_function(&self, name: &str) -> bool {
        self.scope.function_names.contains_key(name)
            || crate::lang::ir::SIGNATURES
                .iter()
                .any(|row| row.parameters.is_some() && row.name == name)
    }

    /// The statement as the script means it, where it starts with a keyword that the script has
    /// made its own.
    pub(super) fn reading<'a, 's>(
        &self,
        statement: &'a Statement<'s>,
        wanted: Wanted,
    ) -> Cow<'a, Statement<'s>> {
        let own = statement.keyword().and_then(|word| {
            let value = self.own_value(statement, word, wanted);
            value.or_else(|| self.own_command(statement, word))
        });
        own.map_or(Cow::Borrowed(statement), Cow::Owned)
    }

    fn own_value<'s>(
        &self,
        statement: &Statement<'s>,
        word: &str,
        wanted: Wanted,
    ) -> Option<Statement<'s>> {
        let is_variable = self.lookup(word).is_some();
        let is_function = self.scope.function_names.contains_key(word);
        if !is_variable && !is_function {
            return None;
        }
        let value = statement.as_evaluation()?;
        let is_own = match value.kind {
            StatementKind::Assign { .. } => is_variable,
            _ if statement.text().starts_with(&format!("{word}(")) => is_function,
            _ => is_variable && wanted == Wanted::Value,
        };
        is_own.then_some(value)
    }

    fn own_command<'s>(&self, statement: &Statement<'s>, word: &str) -> Option<Statement<'s>> {
        let starts_phrase = self.scope.rules.one_starts_with(word);
        if !starts_phrase && self.lookup(word).is_none() {
            return None;
        }
        let is_call = statement.text().starts_with(&format!("{word}("));
        let own = if is_call {
            statement.as_evaluation()?
        } else {
            statement.as_command()?
        };
        let command = match &own.kind {
            StatementKind::Command { command, .. } => command,
            StatementKind::Expr(call) => &self.as_command(call)?,
            _ => return None,
        };
        let is_own = match statement.kind {
            // The nearest phrase is then better help than the keyword's form.
            StatementKind::Broken(_) => starts_phrase || self.fits_rule(command),
            _ => !self.in_rule && self.fits_rule(command),
        };
        is_own.then_some(own)
    }

    fn fits_rule(&self, command: &ast::Command) -> bool {
        let uncounted = super::phrases::uncounted(&command.items);
        self.rule_spelt_by(&command.items)
            .or_else(|| self.rule_spelt_by(uncounted?))
            .is_some()
    }
}

pub(super) fn built_in_value(name: &str) -> Option<(ExprKind, Type, Effects)> {
    let constant = |value, ty| Some((ExprKind::Const(value), ty, Effects::NONE));
    if let Some(dir) = Dir::named(name) {
        return constant(Value::Dir(dir), Type::Dir);
    }
    if let Some(cell) = Cell::parse(name) {
        return constant(Value::Cell(cell), Type::Cell);
    }
    let row = SIGNATURES
        .iter()
        .find(|row| row.parameters.is_none() && row.name == name)?;
    match row.meaning {
        Meaning::Constant(value) => constant(value(), row.result),
        Meaning::Builtin(builtin) => Some((
            ExprKind::Builtin(builtin, Box::new([])),
            row.result,
            builtin.effects(),
        )),
        Meaning::After | Meaning::Solve { .. } | Meaning::Alter(_) => None,
    }
}
