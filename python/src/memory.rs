//! Counts what the engine allocates, so that Python's own memory does not count against a script.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

/// A thread reports once it is so far from its last report, which spares most calls an atomic.
const SLACK: isize = 16 << 10;

static IN_USE: AtomicIsize = AtomicIsize::new(0);

thread_local! {
    static UNREPORTED: Cell<isize> = const { Cell::new(0) };
}

/// In bytes, from some level in the past.
pub fn in_use() -> u64 {
    // A thread that ends takes what it had not reported with it, so the total can drift below zero.
    (1_u64 << 60).saturating_add_signed(IN_USE.load(Relaxed) as i64)
}

#[inline]
fn count(bytes: isize) {
    UNREPORTED.with(|unreported| match unreported.get() + bytes {
        little if little.abs() < SLACK => unreported.set(little),
        much => {
            unreported.set(0);
            IN_USE.fetch_add(much, Relaxed);
        }
    });
}

#[inline]
fn counted(block: *mut u8, bytes: isize) -> *mut u8 {
    count(if block.is_null() { 0 } else { bytes });
    block
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: each call goes unchanged to the system's allocator, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        counted(unsafe { System.alloc(layout) }, layout.size() as isize)
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        counted(
            unsafe { System.alloc_zeroed(layout) },
            layout.size() as isize,
        )
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        counted(
            unsafe { System.realloc(block, layout, size) },
            size as isize - layout.size() as isize,
        )
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(block, layout) }
    }
}
