//! A picture of a state, for an embedder.

use crate::script::interpreter::{Error, State};
use crate::script::run::Caption;

impl State {
    /// The picture that `--svg` draws. It needs the `page` feature, which `cli` includes.
    pub fn svg(&self) -> Result<String, Error> {
        let mut interpreter = self.interpreter();
        let caption = interpreter.inspect(Caption::of);
        super::svg(
            interpreter.world(),
            interpreter.position(),
            &self.last_move(),
            &caption,
        )
        .map_err(|problem| interpreter.failure(problem))
    }
}
