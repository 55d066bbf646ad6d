//! The clock, and what the system says and does about memory. In a browser the page gives the time,
//! and the module knows its own size.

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

/// Asks Linux to keep a long vector in pages of megabytes, with which going about in it can be twice
/// as quick.
pub(crate) fn prefer_large_pages<T>(_items: &mut Vec<T>) {
    #[cfg(all(target_os = "linux", feature = "cli"))]
    {
        /// A page that is only begun then wastes little.
        const LEAST: usize = 16 << 20;
        let bytes = _items.capacity() * size_of::<T>();
        if bytes >= LEAST {
            // Advice for only part of a mapping would split it, and then it could not grow in place.
            let before = _items.as_ptr().addr() % rustix::param::page_size();
            let start = _items
                .as_mut_ptr()
                .cast::<std::ffi::c_void>()
                .wrapping_byte_sub(before);
            #[allow(unsafe_code)]
            // SAFETY: the pages are mapped, and this advice changes nothing that they hold.
            unsafe {
                _ = rustix::mm::madvise(start, before + bytes, rustix::mm::Advice::LinuxHugepage)
            };
        }
    }
}
