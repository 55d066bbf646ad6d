//! The exports that `web/worker.js` calls. It writes a request where `room` says, calls `answer`,
//! and reads the reply.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use super::{Backend, Surroundings};
use crate::Options;
use crate::base::limits;

thread_local! {
    /// The request, and then the reply.
    static BYTES: RefCell<Vec<u8>> = RefCell::default();
    static ENGINE: RefCell<Backend> = RefCell::new(Backend::new(Surroundings {
        options: Options {
            threads: Some(1),
            max_memory: 512 << 20,
            timeout: Some(Duration::from_secs(limits::PAGE_TIME.most as u64)),
            ..Options::default()
        },
        read_file: Arc::new(|_| Err(io::Error::other("this page has no files; `lagno play` has"))),
        folder: None,
        cancel: Arc::default(),
    }));
}

/// Makes the buffer so long, and says where it is.
#[unsafe(no_mangle)]
extern "C" fn room(length: usize) -> *mut u8 {
    BYTES.with_borrow_mut(|bytes| {
        bytes.resize(length, 0);
        bytes.as_mut_ptr()
    })
}

/// Gives the length of the reply.
#[unsafe(no_mangle)]
extern "C" fn answer() -> usize {
    BYTES.with_borrow_mut(|bytes| {
        *bytes = ENGINE.with_borrow_mut(|engine| engine.reply(bytes)).into();
        bytes.len()
    })
}
