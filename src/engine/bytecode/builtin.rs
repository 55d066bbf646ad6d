//! Calls of built-ins. Most go through their family's one instruction; the commonest have
//! instructions of their own.

use super::emitter::Emitter;
use super::expression::Bank;
use super::expression::later;
use super::passes::{fuse, pairs};
use super::{Op, Ref, Reg, Request};
use crate::base::diagnostic::Span;
use crate::lang::ir::{
    Arithmetic, Builtin, Comparison, Data, Effects, Expr, ExprKind, Measure, Modification, Sets,
    Words,
};
use crate::model::value::{Scalar, Type};

impl Emitter {
    /// Whether this call has an instruction of its own, which gives a word.
    pub(super) fn gives_word(builtin: Data, args: &[Expr], result: Type) -> bool {
        let is_word = |ty| Scalar::of(ty).is_some();
        matches!(
            builtin,
            Data::Length | Data::Any | Data::Equal | Data::HasKey | Data::Number
        ) || (fuse::reduced(builtin, args).is_some() && is_word(result))
            || (matches!(builtin, Data::Item | Data::Lookup | Data::Get) && is_word(result))
            || (builtin == Data::InList && is_word(args[0].ty))
    }

    pub(super) fn builtin(&mut self, builtin: Builtin, args: &[Expr], call: &Expr, to: Reg) {
        let ends = super::passes::ends::for_builtin(builtin, args);
        let args = ends.as_deref().unwrap_or(args);
        let span = call.span;
        let sets = self.sets;
        let operands = [0, 1].map(|n| args.get(n).map_or(span, |arg| arg.span));
        let op = match builtin {
            Builtin::Words(Words::Score) => {
                let player = self.word(&args[0]);
                self.emit(
                    Op::CallScore {
                        player,
                        args: self.free,
                        to,
                    },
                    span,
                );
                Op::Rewind
            }
            Builtin::Words(Words::Stuck) => Op::Stuck { to },
            Builtin::Words(builtin) => Op::Words {
                builtin,
                to,
                args: self.typed_arguments(args),
            },
            Builtin::Sets(Sets::Cells) => return self.set(&args[0]),
            Builtin::Sets(builtin) => Op::Sets {
                builtin,
                args: self.typed_arguments(args),
            },
            Builtin::Measure(Measure::Contains) => {
                let cell = self.word_before(&args[0], args[1].effects);
                return self.contains(&args[1], cell, to);
            }
            Builtin::Measure(builtin @ (Measure::Count | Measure::Any))
                if let Some(row) = self.neighbours(&args[0]) =>
            {
                if builtin == Measure::Any {
                    return self.is_positive(row.count, to, span);
                }
                Op::Copy {
                    to,
                    from: row.count,
                }
            }
            Builtin::Data(builtin)
                if let Some(list) = fuse::reduced(builtin, args)
                    && Scalar::of(call.ty).is_some() =>
            {
                return self.reduce(builtin, list, span, to);
            }
            Builtin::Data(builtin) if let Some(list) = fuse::ranked(builtin, args) => Op::Data {
                builtin,
                to,
                args: [self.contenders(builtin, list, span); 4],
            },
            Builtin::Data(builtin) if let Some(two) = pairs::compared(builtin, args) => {
                return self.extreme_of_two(builtin, two, span, to);
            }
            Builtin::Data(Data::Any) => {
                let count = self.temporary();
                let length = self.on_words(Data::Length, args, count);
                self.emit(length, span);
                return self.is_positive(count, to, span);
            }
            Builtin::Measure(builtin) if let Some(op) = self.survey(builtin, &args[0], to) => op,
            Builtin::Measure(builtin) => Op::Measure {
                builtin,
                to,
                args: self.typed_arguments(args),
            },
            Builtin::Data(Data::Item) => return self.item(&args[0], &args[1], call, to),
            Builtin::Data(Data::Concat) if self.has_last_use(call) || is_fresh(&args[0]) => {
                self.value_to(&args[0], to);
                return self.apply(Modification::Append, Ref::local(to), &args[1], |this| {
                    this.end_last_uses(call)
                });
            }
            Builtin::Data(Data::Lookup | Data::Get) => return self.lookup(args, call, to),
            Builtin::Data(Data::Number) => match args[0].kind {
                ExprKind::Layer(layer) => Op::GetNumber {
                    to,
                    layer,
                    cell: self.word(&args[1]),
                },
                _ => Op::NumberIn {
                    to,
                    layer: self.value_before(&args[0], args[1].effects),
                    cell: self.word(&args[1]),
                },
            },
            Builtin::Data(Data::HasKey) => Op::HasKey {
                to,
                key: self.input(&args[0], args[1].effects),
                map: self.value(&args[1]),
            },
            Builtin::Data(Data::Equal) if Scalar::of(args[0].ty).is_none() => Op::Equal {
                to,
                a: self.value_before(&args[0], later(args, 0)),
                b: self.value(&args[1]),
            },
            Builtin::Data(builtin) if Self::gives_word(builtin, args, call.ty) => {
                self.on_words(builtin, args, to)
            }
            Builtin::Data(builtin) => Op::Data {
                builtin,
                to,
                args: self.boxed_arguments(args),
            },
            Builtin::Spatial(builtin) => Op::Spatial {
                builtin,
                to,
                args: self.boxed_arguments(args),
            },
            Builtin::Io(builtin) => {
                let args = self.typed_arguments(args);
                self.sets = sets;
                return self.request_with(Request::Io { builtin, to, args }, span, operands);
            }
            Builtin::Question(builtin) => {
                let args = self.typed_arguments(args);
                return self.request_with(Request::Question { builtin, to, args }, span, operands);
            }
        };
        self.sets = sets;
        self.emit_with(op, span, operands);
    }

    fn boxed_arguments(&mut self, args: &[Expr]) -> [Ref; 4] {
        let mut refs = [Ref::local(0); 4];
        for (n, arg) in args.iter().enumerate() {
            refs[n] = self.value_before(arg, later(args, n));
        }
        refs
    }

    fn typed_arguments(&mut self, args: &[Expr]) -> [Ref; 3] {
        let mut refs = [Ref::local(0); 3];
        for (n, arg) in args.iter().enumerate() {
            match arg.ty {
                Type::Cells => self.set(arg),
                ty if Scalar::of(ty).is_some() => {
                    refs[n] = Ref::local(self.word_before(arg, later(args, n)))
                }
                _ => refs[n] = self.value_before(arg, later(args, n)),
            }
        }
        refs
    }

    fn on_words(&mut self, builtin: Data, args: &[Expr], to: Reg) -> Op {
        let [word, other] = args else {
            return Op::Length {
                to,
                list: self.value(&args[0]),
            };
        };
        let word = self.word_before(word, other.effects);
        match builtin {
            Data::InList => Op::HasWord {
                to,
                list: self.value(other),
                word,
            },
            _ => Op::Compare {
                test: Comparison::EQUAL,
                to,
                a: word,
                b: self.word(other),
            },
        }
    }

    fn item(&mut self, list: &Expr, at: &Expr, call: &Expr, to: Reg) {
        let is_word = Scalar::of(call.ty).is_some();
        let mut root = list;
        let mut path = vec![(at, call.span)];
        while let Some([outer, at]) = root
            .args_of(Data::Item)
            .filter(|_| is_word && is_plain(path[0].0))
        {
            path.insert(0, (at, root.span));
            root = outer;
        }
        if path.len() > 1 {
            let list = self.value_before(root, path[0].0.effects);
            let path: Vec<_> = path
                .into_iter()
                .map(|(at, span)| (self.word(at), span))
                .collect();
            let path = self.keep_path(&path);
            return self.emit(Op::GetPathWord { to, list, path }, call.span);
        }
        let list = self.value_before(list, at.effects);
        let at = self.word(at);
        self.emit(
            if is_word {
                Op::GetWord { to, list, at }
            } else {
                Op::GetValue { to, list, at }
            },
            call.span,
        );
    }

    /// Whether a cell is in a set, by look-ups. Every operand is still worked out, so that errors
    /// do not depend on the cell.
    pub(super) fn contains(&mut self, set: &Expr, cell: Reg, to: Reg) {
        let span = set.span;
        self.scoped(span, |this| {
            let op = match set.as_builtin() {
                Some((
                    Builtin::Sets(builtin @ (Sets::Union | Sets::Intersection | Sets::Difference)),
                    sides,
                )) => {
                    let [a, b] = [0, 1].map(|n| this.is_in(&sides[n], cell));
                    match builtin {
                        Sets::Union => Op::Either { to, a, b },
                        Sets::Intersection => Op::Both { to, a, b },
                        _ => Op::Compare {
                            test: Comparison::GREATER,
                            to,
                            a,
                            b,
                        },
                    }
                }
                Some((Builtin::Sets(Sets::Cells), [inner])) => {
                    return this.contains(inner, cell, to);
                }
                Some((Builtin::Sets(Sets::Empty), _)) => Op::IsVacant { to, cell },
                Some((Builtin::Sets(Sets::All), _)) => Op::OnBoard { to, cell },
                Some((Builtin::Sets(Sets::Step), [from, dir]))
                    if !dir.effects.meets(Effects::UNREPEATABLE) =>
                {
                    this.set(from);
                    let dir = this.word(dir);
                    this.sets -= 1;
                    Op::IsStepAway { to, cell, dir }
                }
                Some((Builtin::Sets(Sets::Spread), [from, dirs]))
                    if !dirs.effects.meets(Effects::UNREPEATABLE) =>
                {
                    this.set(from);
                    let dirs = this.value(dirs);
                    this.sets -= 1;
                    Op::IsReached { to, cell, dirs }
                }
                Some((Builtin::Sets(Sets::Row | Sets::Column), [n])) => {
                    this.is_in_line(set, n, cell, to)
                }
                _ if set.ty == Type::List(&Type::Cell) => {
                    let list = this.value(set);
                    let a = this.temporary();
                    let b = this.temporary();
                    this.emit(
                        Op::HasWord {
                            to: a,
                            list,
                            word: cell,
                        },
                        span,
                    );
                    this.emit(Op::OnBoard { to: b, cell }, span);
                    Op::Both { to, a, b }
                }
                _ if set.ty == Type::Piece => Op::Holds {
                    to,
                    cell,
                    piece: this.word(set),
                },
                _ if set.ty == Type::Mark => Op::HasMark {
                    to,
                    cell,
                    mark: this.word(set),
                },
                _ if set.ty == Type::Cells && this.bank(set) == Bank::Value => Op::InSet {
                    to,
                    cell,
                    set: this.value(set),
                },
                _ => {
                    this.set(set);
                    this.sets -= 1;
                    Op::Measure {
                        builtin: Measure::Contains,
                        to,
                        args: [Ref::local(cell); 3],
                    }
                }
            };
            this.emit(op, span);
        });
    }

    pub(super) fn is_in(&mut self, set: &Expr, cell: Reg) -> Reg {
        let to = self.temporary();
        self.contains(set, cell, to);
        to
    }

    /// On the board, and with that number for its row or its column.
    fn is_in_line(&mut self, line: &Expr, number: &Expr, cell: Reg, to: Reg) -> Op {
        let number = self.word(number);
        let own = self.temporary();
        let off = self.label();
        let span: Span = line.span;
        let builtin = if line.args_of(Sets::Row).is_some() {
            Words::RowOf
        } else {
            Words::ColOf
        };
        self.emit(Op::OnBoard { to: own, cell }, span);
        self.branch_on(own, false, off, span);
        self.emit(
            Op::Words {
                builtin,
                to: own,
                args: [Ref::local(cell); 3],
            },
            span,
        );
        self.emit(
            Op::Compare {
                test: Comparison::EQUAL,
                to: own,
                a: own,
                b: number,
            },
            span,
        );
        self.place(off);
        Op::Copy { to, from: own }
    }
}

/// Whether working out an index early cannot be noticed: it has no effect, and no error but for a
/// number that no list is long enough for.
pub(super) fn is_plain(index: &Expr) -> bool {
    match &index.kind {
        ExprKind::Const(_) | ExprKind::Var(_) | ExprKind::State(_) => true,
        ExprKind::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, operands) => {
            operands.iter().all(is_plain)
        }
        _ => false,
    }
}

/// Whether a list or text is likely to have no other owner, so that more can be appended in place.
fn is_fresh(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Call(..)) || expr.args_of(Data::Concat).is_some()
}
