//! The clock and the meter of memory. In a browser the page gives the time, and the module knows
//! its own size.

#[cfg(not(target_family = "wasm"))]
pub(crate) use std::time::Instant;

#[cfg(target_family = "wasm")]
pub(crate) use browser::Instant;

/// In bytes. Zero on a platform that cannot say; single large allocations are still refused there.
pub(crate) fn memory_in_use() -> u64 {
    #[cfg(target_family = "wasm")]
    return (core::arch::wasm32::memory_size(0) as u64) << 16;
    #[cfg(not(target_family = "wasm"))]
    return memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem as u64);
}

#[cfg(target_family = "wasm")]
#[allow(unsafe_code)]
mod browser {
    use std::time::Duration;

    #[link(wasm_import_module = "page")]
    unsafe extern "C" {
        /// Since some moment in the past.
        safe fn milliseconds() -> f64;
    }

    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    pub(crate) struct Instant(Duration);

    impl Instant {
        pub fn now() -> Self {
            Self(Duration::try_from_secs_f64(milliseconds() / 1000.0).unwrap_or_default())
        }

        pub fn elapsed(self) -> Duration {
            Self::now() - self
        }
    }

    impl std::ops::Add<Duration> for Instant {
        type Output = Self;

        fn add(self, later: Duration) -> Self {
            Self(self.0 + later)
        }
    }

    impl std::ops::Sub for Instant {
        type Output = Duration;

        fn sub(self, earlier: Self) -> Duration {
            self.0.saturating_sub(earlier.0)
        }
    }
}
