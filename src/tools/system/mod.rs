//! What a tool has of the process around it: options, standard streams, files, children and
//! signals.

pub(crate) mod children;
pub(crate) mod context;
pub(crate) mod dialogue;
pub(crate) mod files;
pub(crate) mod options;
pub(crate) mod progress;
pub(crate) mod signals;
pub(crate) mod status;
pub(crate) mod walk;
mod whole;
