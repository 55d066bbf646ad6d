//! When bytecode gives way to native code.
//!
//! Code is compiled once it has run for about as long as compiling it would take, so a short script
//! never waits for the compiler.

use super::{Frame, Machine, Stop, TopLevel};
use crate::engine::world::World;

#[derive(Clone, Copy, PartialEq, Default)]
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub(crate) enum Tiering {
    Never,
    #[default]
    WhenBusy,
    AtOnce,
}

/// How far native code has taken a frame.
#[cfg_attr(
    not(all(
        feature = "native",
        any(target_arch = "x86_64", target_arch = "aarch64")
    )),
    allow(dead_code)
)]
pub(super) enum Ahead {
    /// Bytecode is to go on with that instruction.
    Reached(usize),
    Returned(i64),
    /// At that instruction.
    Stopped(Stop, usize),
}

impl Machine {
    #[cfg(not(all(
        feature = "native",
        any(target_arch = "x86_64", target_arch = "aarch64")
    )))]
    #[inline(always)]
    pub(super) fn run_ahead(
        &mut self,
        _: &World,
        _: &mut dyn TopLevel,
        _: Frame,
        place: usize,
    ) -> Ahead {
        Ahead::Reached(place)
    }

    /// Runs the frame's native code from a place, if it has any that starts there.
    #[cfg(all(
        feature = "native",
        any(target_arch = "x86_64", target_arch = "aarch64")
    ))]
    #[inline(always)]
    pub(super) fn run_ahead(
        &mut self,
        world: &World,
        top: &mut dyn TopLevel,
        frame: Frame,
        place: usize,
    ) -> Ahead {
        use super::native;

        if self.tiering == Tiering::Never {
            return Ahead::Reached(place);
        }
        let chunk = frame.chunk;
        let geometry = self.position.geometry();
        let find = || {
            chunk
                .native
                .iter()
                .find(|version| native::suits(version, chunk, world, geometry))
        };
        let version = find().or_else(|| {
            let heat = if self.tiering == Tiering::AtOnce {
                1 << 31
            } else {
                chunk.native.warm()
            };
            if heat < native::LEAST_HEAT || !heat.is_power_of_two() {
                return None;
            }
            chunk
                .native
                .add(native::compile(world, chunk, geometry, heat)?);
            find()
        });
        match version {
            Some(version) if version.entries[place] => {
                native::enter(version, world, self, top, frame, place)
            }
            _ => Ahead::Reached(place),
        }
    }
}
