//! The requests that have not been answered. Each is answered once: by its worker, or as cancelled.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lsp_server::RequestId;

/// Each with the flag that stops its run.
#[derive(Default)]
pub(super) struct Pending(Mutex<HashMap<RequestId, Arc<AtomicBool>>>);

impl Pending {
    fn all(&self) -> MutexGuard<'_, HashMap<RequestId, Arc<AtomicBool>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, id: RequestId) -> Arc<AtomicBool> {
        self.all().entry(id).or_default().clone()
    }

    pub fn has(&self, id: &RequestId) -> bool {
        self.all().contains_key(id)
    }

    /// Stops its run. Says whether it is the caller's to answer.
    pub fn take(&self, id: &RequestId) -> bool {
        self.all()
            .remove(id)
            .inspect(|stop| stop.store(true, Relaxed))
            .is_some()
    }

    /// They are still answered, with what is known without a run.
    pub fn stop_runs(&self) {
        self.all()
            .values()
            .for_each(|stop| stop.store(true, Relaxed));
    }
}
