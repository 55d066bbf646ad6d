//! Tests a condition and keeps the values that decided it, for a failed `expect` or `require`.

use super::{Eval, Evaluator};
use crate::diagnostic::Span;
use crate::ir::{Builtin, Effects, Expr, ExprKind, Type, Value};

/// A part of a condition, and its value.
pub(crate) type Witness = (Span, Value);

impl Evaluator<'_> {
    /// Nothing that costs or changes anything is evaluated twice.
    pub fn judge(&mut self, condition: &Expr, witnesses: &mut Vec<Witness>) -> Eval<bool> {
        if !condition.effects.meets(Effects::UNREPEATABLE) && self.test(condition)? {
            return Ok(true);
        }
        self.weigh(condition, witnesses)
    }

    fn weigh(&mut self, condition: &Expr, witnesses: &mut Vec<Witness>) -> Eval<bool> {
        let known = witnesses.len();
        let kind = match &condition.kind {
            ExprKind::Not(operand) => return Ok(!self.weigh(operand, witnesses)?),
            ExprKind::And(operands) | ExprKind::Or(operands) => {
                let decisive = matches!(condition.kind, ExprKind::Or(_));
                if self.weigh(&operands[0], witnesses)? == decisive {
                    return Ok(decisive);
                }
                let of_left = witnesses.len();
                let right = self.weigh(&operands[1], witnesses)?;
                if right == decisive {
                    witnesses.drain(known..of_left);
                }
                return Ok(right);
            }
            ExprKind::Compare(comparison, operands) => ExprKind::Compare(
                *comparison,
                Box::new([self.fix(&operands[0], witnesses)?, self.fix(&operands[1], witnesses)?]),
            ),
            ExprKind::Builtin(builtin, args)
                if !args.is_empty() && !matches!(builtin, Builtin::After | Builtin::Solvable) =>
            {
                ExprKind::Builtin(*builtin, args.iter().map(|arg| self.fix(arg, witnesses)).collect::<Eval<_>>()?)
            }
            ExprKind::Call(function, args) => {
                ExprKind::Call(*function, args.iter().map(|arg| self.fix(arg, witnesses)).collect::<Eval<_>>()?)
            }
            _ => self.fix(condition, witnesses)?.kind,
        };
        self.test(&Expr { kind, ty: Type::Bool, effects: condition.effects, span: condition.span })
    }

    /// The expression's value as a constant, noted unless the source spells it out.
    fn fix(&mut self, expr: &Expr, witnesses: &mut Vec<Witness>) -> Eval<Expr> {
        if let Some(texts) = expr.args_of(Builtin::TextOrder) {
            let fixed = texts.iter().map(|text| self.fix(text, witnesses)).collect::<Eval<_>>()?;
            return Ok(Expr { kind: ExprKind::Builtin(Builtin::TextOrder, fixed), ..expr.clone() });
        }
        let value = self.value(expr)?;
        if expr.as_const().is_none() {
            witnesses.push((expr.span, value.clone()));
        }
        Ok(Expr::constant(value, expr.ty, expr.span))
    }
}
