//! The native code that has been made of a chunk, and how busy the chunk has been without any.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::model::grid::Geometry;

#[derive(Default)]
pub(crate) struct Versions {
    heat: AtomicU32,
    first: OnceLock<Box<Link>>,
}

struct Link {
    version: Version,
    next: OnceLock<Box<Link>>,
}

/// Code for a chunk and the functions that it calls.
pub(crate) struct Version {
    /// The world and the board that it is for, where it depends on them.
    pub edition: Option<u64>,
    pub geometry: Option<Geometry>,
    /// Where the chunk lay, which the code points to.
    pub chunk: usize,
    /// How many global variables it takes there to be.
    pub globals: usize,
    /// How many registers it may use beyond a frame's own.
    pub slack: usize,
    /// For each instruction, whether the code can start there.
    pub entries: Box<[bool]>,
    pub address: usize,
    /// The code, and the tables that it points to.
    pub _memory: Box<dyn Send + Sync>,
}

impl Versions {
    pub fn iter(&self) -> impl Iterator<Item = &Version> {
        std::iter::successors(self.first.get(), |link| link.next.get()).map(|link| &link.version)
    }

    /// Counts one more call or round of a loop, and says how many there have been. Threads may lose
    /// some of each other's.
    pub fn warm(&self) -> u32 {
        let heat = self.heat.load(Relaxed).wrapping_add(1);
        self.heat.store(heat, Relaxed);
        heat
    }

    /// It is dropped if another thread adds one at the same moment.
    pub fn add(&self, version: Version) {
        let mut last = &self.first;
        while let Some(link) = last.get() {
            last = &link.next;
        }
        _ = last.set(Box::new(Link {
            version,
            next: OnceLock::new(),
        }));
        self.heat.store(0, Relaxed);
    }
}

impl std::fmt::Debug for Versions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} versions", self.iter().count())
    }
}
