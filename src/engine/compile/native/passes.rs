//! What is done to code between tracing it and giving it registers.

use smallvec::SmallVec;

use super::code::{Code, Definition, ONES, Op, Step, TRUTHS, Value, ZERO, compose};

/// A skip over fewer steps than this costs more than it saves.
const LEAST_SKIPPED: usize = 16;

/// Drops the values that nothing needs, and the skips that pass over little.
pub(super) fn drop_unused(code: &mut Code) {
    let carried: foldhash::HashMap<Value, [Value; 2]> = code
        .loops
        .iter()
        .flat_map(|this| &this.carried)
        .map(|one| (one.value, [one.first, one.next]))
        .collect();
    let mut is_needed = vec![false; code.values.len()];
    let is_root = |step: &&Step| matches!(step, Step::Store(..) | Step::Skip(_) | Step::Leave(_));
    let mut pending: Vec<Value> = code
        .steps
        .iter()
        .filter(is_root)
        .flat_map(|&step| code.reads(step))
        .collect();
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_needed[value.index()], true) {
            let definition = &code.values[value.index()];
            pending.extend(if definition.op == Op::Carried {
                &carried[&value]
            } else {
                definition.operands()
            });
        }
    }
    for this in &mut code.loops {
        this.carried.retain(|one| is_needed[one.value.index()]);
    }

    let mut kept = Vec::new();
    // Where each open skip is, unless there is a loop in it.
    let mut skips = Vec::new();
    for &step in &code.steps {
        match step {
            Step::Define(value) if !is_needed[value.index()] => continue,
            Step::Skip(_) => skips.push(Some(kept.len())),
            Step::Enter(_) => skips.fill(None),
            Step::Join
                if let Some(at) = skips
                    .pop()
                    .flatten()
                    .filter(|at| kept.len() - at <= LEAST_SKIPPED) =>
            {
                kept.remove(at);
                continue;
            }
            _ => {}
        }
        kept.push(step);
    }
    code.steps = kept;
}

/// The table of truth of a bitwise operation.
fn truth(op: Op) -> Option<u8> {
    let [a, b, _] = TRUTHS;
    match op {
        Op::And => Some(a & b),
        Op::Or => Some(a | b),
        Op::Xor => Some(a ^ b),
        Op::NotAnd => Some(!a & b),
        Op::Logic(table) => Some(table),
        _ => None,
    }
}

/// Makes one instruction of bitwise operations that have three operands between them.
pub(super) fn join_logic(code: &mut Code) {
    let mut readers = vec![0_u32; code.values.len()];
    for value in code.steps.iter().flat_map(|&step| code.reads(step)) {
        readers[value.index()] += 1;
    }
    for &step in &code.steps {
        let Step::Define(value) = step else { continue };
        loop {
            let outer = code.values[value.index()];
            let join = |&operand: &Value| {
                let inner = &code.values[operand.index()];
                let is_not = inner.op == Op::Xor && inner.operands[0] == ONES;
                let is_own = readers[operand.index()] == 1 && inner.block == outer.block;
                joined(&outer, operand, inner).filter(|_| is_not || is_own)
            };
            let Some(joined) = outer.operands().iter().find_map(join) else {
                break;
            };
            code.values[value.index()] = joined;
        }
    }
}

/// `outer`, with the work of one of its operands taken in.
fn joined(outer: &Definition, operand: Value, inner: &Definition) -> Option<Definition> {
    let tables = [truth(outer.op)?, truth(inner.op)?];
    let mut leaves = SmallVec::<[Value; 6]>::new();
    for &leaf in outer.operands().iter().chain(inner.operands()) {
        if ![ZERO, ONES, operand].contains(&leaf) && !leaves.contains(&leaf) {
            leaves.push(leaf);
        }
    }
    if leaves.len() > 3 {
        return None;
    }
    let of_leaf = |leaf: Value| match leaves.iter().position(|&known| known == leaf) {
        Some(at) => TRUTHS[at],
        None if leaf == ONES => !0,
        None => 0,
    };
    let of_inner = compose(tables[1], inner.operands.map(of_leaf));
    let table = compose(
        tables[0],
        outer.operands.map(|leaf| {
            if leaf == operand {
                of_inner
            } else {
                of_leaf(leaf)
            }
        }),
    );
    let last = *leaves.last()?;
    leaves.resize(3, last);
    Some(Definition {
        op: Op::Logic(table),
        operands: [leaves[0], leaves[1], leaves[2]],
        ..*outer
    })
}
