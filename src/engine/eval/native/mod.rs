//! Bytecode to the processor's own instructions, by Cranelift.
//!
//! Native code works on the machine's own registers, so bytecode can hand over to it at any loop,
//! and take over again at any instruction. It has a short form for the usual case of common
//! instructions, and nothing else: the rest are carried out by [`super::step`], and before anything
//! that might be an error it *leaves*, to let bytecode run that instruction. So every error is the
//! evaluator's own.
//!
//! The board and the players are constants of the code, and on a small board a set is a few words.

mod board;
mod builder;
mod control;
mod layout;
mod loops;
mod plan;
mod runtime;
mod sets;
#[cfg(test)]
mod tests;
mod translate;
mod values;
mod words;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use cranelift_codegen::ir::{AbiParam, types};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
pub(super) use runtime::enter;

use crate::engine::bytecode::{Chunk, Version};
use crate::engine::world::World;
use crate::model::grid::Geometry;
use layout::Layout;
use plan::Plan;
use runtime::Memory;
use translate::{Translator, Unit};

/// How many calls and rounds of loops take about as long as compiling: for any code at all, and for
/// each instruction.
pub(super) const LEAST_HEAT: u32 = 1 << 13;
const HEAT_PER_INSTRUCTION: u64 = 128;
/// A chunk's first few versions are each for one board. Later ones are for any.
const MOST_FOR_ONE_BOARD: usize = 4;
const MOST_VERSIONS: usize = 24;

/// The system has refused memory that can be run.
static IS_FORBIDDEN: AtomicBool = AtomicBool::new(false);

#[inline(always)]
pub(super) fn suits(version: &Version, chunk: &Chunk, world: &World, geometry: Geometry) -> bool {
    version
        .edition
        .is_none_or(|edition| edition == world.edition)
        && version.geometry.is_none_or(|own| own == geometry)
        && version.chunk == std::ptr::from_ref(chunk).addr()
}

/// Code for a chunk and what it calls, if it has been busy enough to pay for that.
#[cold]
pub(super) fn compile(
    world: &World,
    chunk: &Chunk,
    geometry: Geometry,
    heat: u32,
) -> Option<Version> {
    let versions = chunk.native.iter().count();
    if IS_FORBIDDEN.load(Relaxed) || versions >= MOST_VERSIONS {
        return None;
    }
    let plan = Plan::new(world, chunk)?;
    // Each version that did not last makes the next wait longer.
    if u64::from(heat) < (HEAT_PER_INSTRUCTION * plan.size as u64) << versions.min(10) {
        return None;
    }
    let geometry = (plan.reads_board && versions < MOST_FOR_ONE_BOARD).then_some(geometry);
    let built = build(world, &plan, geometry, Layout::known()?);
    debug_assert!(built.is_ok(), "{:?}", built.as_ref().err());
    IS_FORBIDDEN.fetch_or(built.is_err(), Relaxed);
    built.ok()
}

fn build(
    world: &World,
    plan: &Plan,
    geometry: Option<Geometry>,
    layout: &Layout,
) -> Result<Version, Box<cranelift_module::ModuleError>> {
    let flags = [
        ("opt_level", "speed"),
        (
            "enable_verifier",
            if cfg!(debug_assertions) {
                "true"
            } else {
                "false"
            },
        ),
        ("unwind_info", "false"),
    ];
    let mut memory = Memory::new(JITModule::new(JITBuilder::with_flags(
        &flags,
        default_libcall_names(),
    )?));
    let (module, tables) = memory.parts();
    // The machine, where the frame starts, and the place to start at.
    let mut signature = module.make_signature();
    signature.params.extend([AbiParam::new(types::I64); 3]);
    signature.returns.push(AbiParam::new(types::I64));
    let mut functions = Vec::new();
    for _ in &plan.routines {
        functions.push(module.declare_anonymous_function(&signature)?);
    }
    let unit = Unit {
        world,
        plan,
        geometry,
        layout,
        functions: &functions,
    };
    let mut context = module.make_context();
    let mut scratch = FunctionBuilderContext::new();
    for (routine, &function) in plan.routines.iter().zip(&functions) {
        context.func.signature = signature.clone();
        Translator::translate(
            &unit,
            routine,
            module,
            tables,
            &mut context.func,
            &mut scratch,
        );
        module.define_function(function, &mut context)?;
        module.clear_context(&mut context);
    }
    module.finalize_definitions()?;
    let root = &plan.routines[0];
    Ok(Version {
        edition: plan.reads_world.then_some(world.edition),
        geometry,
        chunk: std::ptr::from_ref(root.chunk).addr(),
        globals: plan.globals,
        slack: plan.slack,
        entries: root.entries.clone().into(),
        address: module
            .get_finalized_function(functions[0])
            .expose_provenance(),
        _memory: Box::new(memory),
    })
}
