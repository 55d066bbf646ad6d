//! The optimising passes. Each knows one pattern of the tree, and has the emitter give it shorter
//! code, so that bytecode and native code gain alike. `snapshot.txt` shows each at work.

pub(super) mod ends;
pub(super) mod entries;
pub(super) mod entry_in_place;
pub(super) mod fuse;
pub(super) mod last_use;
pub(super) mod neighbours;
pub(super) mod pairs;
pub(super) mod parts;
pub(super) mod room;
pub(super) mod rows;
pub(super) mod split;
pub(super) mod survey;
