//! Other programs at play: `lagno engine` and `lagno match`.

mod contest;
mod engine;
mod rules;
mod words;

pub(crate) use contest::{MatchArgs, referee};
pub(crate) use engine::serve;
