//! Hint and Solve.

use super::game::LoadedGame;
use super::protocol::Reply;
use crate::base::diagnostic::Code;
use crate::base::wording;
use crate::engine::world::World;
use crate::lang::ir::Tier;
use crate::search::Effort;

pub(super) fn can_be_solved(world: &World) -> bool {
    world.can_be_solved()
        && !world.has_constraints()
        && !world.has(Tier::Chance)
        && !world.has_secrets
}

impl LoadedGame {
    pub(super) fn hint(&mut self, effort: Effort) -> Reply {
        let world = self.repl.interpreter().world();
        if world.has_constraints() {
            return Reply {
                solution: self.forced_entry().map(|command| vec![command]),
                ..Reply::default()
            };
        }
        if can_be_solved(world) {
            let way = self
                .repl
                .interpreter()
                .eval("solve()")
                .inspect_err(|error| self.repl.report(error));
            let solution = way
                .ok()
                .and_then(|way| way.items())
                .map(|way| way.iter().map(ToString::to_string).collect());
            return Reply {
                solution,
                ..Reply::default()
            };
        }
        let advice = self
            .repl
            .advice(effort)
            .map_err(|problem| self.complain(problem));
        Reply {
            advice: advice.ok().filter(|advice| !advice.1.is_empty()),
            ..Reply::default()
        }
    }

    /// One that every solution has. If there is no solution, the player's mistakes are named.
    fn forced_entry(&mut self) -> Option<String> {
        let forced = self.repl.forced_move().map_err(|problem| {
            let wrong = if problem.code() == Code::NoSolution {
                self.wrong_entries()
            } else {
                Vec::new()
            };
            let words = |usual: &str| {
                if wrong.is_empty() {
                    usual.into()
                } else {
                    format!("there is a mistake at {}", wording::listed(&wrong, 8))
                }
            };
            self.complain(problem.reword(words).cells(&wrong));
        });
        Some(
            forced
                .ok()??
                .command(&self.repl.interpreter().world().legend),
        )
    }
}
