//! To count or find the cells of a layer with certain numbers, as in `any(dust > 4)`, reads the
//! layer where it lies.

use crate::engine::bytecode::{Emitter, Op, Reg};
use crate::lang::ir::{Effects, Expr, ExprKind, Measure, Sets};

impl Emitter {
    pub(in crate::engine::bytecode) fn survey(
        &mut self,
        builtin: Measure,
        set: &Expr,
        to: Reg,
    ) -> Option<Op> {
        let [
            Expr {
                kind: ExprKind::Layer(layer),
                ..
            },
            number,
            test,
        ] = set.args_of(Sets::Compared)?
        else {
            return None;
        };
        let test = crate::lang::ir::Comparison::from_bits(test.as_const()?.as_int());
        let fits = matches!(builtin, Measure::Any | Measure::Count | Measure::First)
            && !number.effects.meets(Effects::UNREPEATABLE);
        fits.then(|| Op::Survey {
            builtin,
            to,
            layer: *layer,
            test,
            number: self.word(number),
        })
    }
}
