//! Moves of chance, which the REPL draws for a person at a terminal. Each is an entry like any
//! other.

use super::{FrontEnd, Repl};
use crate::base::{escape, limits, wording};
use crate::engine::tree::below;

impl<F: FrontEnd> Repl<F> {
    /// Says whether it has.
    pub fn let_chance_move(&mut self) -> bool {
        let mut made = Vec::new();
        let mut count = 0;
        while count < limits::CHANCE_MOVES.most
            && let Some(dice) = &mut self.dice
            && let Ok(Some(one)) = self
                .interpreter
                .inspect(|evaluator| evaluator.draw_chance(|n| below(dice, n)))
        {
            let code = one.command(&self.interpreter.world().legend);
            let is_shown = self.may_show(&one);
            if let Err(error) = self.accept_unasked(&code) {
                self.report(&error);
                break;
            }

            count += 1;
            if is_shown {
                made.push(code);
            }
        }
        if !made.is_empty() {
            self.say(&escape::printable(&format!(
                "chance: {}",
                wording::listed(&made, 12)
            )));
        }
        count > 0
    }
}
