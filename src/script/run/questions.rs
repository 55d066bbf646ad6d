//! Questions about the position, none of which changes it.

use super::Run;
use super::command::{Attempt, Reason};
use super::describe::{caption, changes};
use crate::base::diagnostic::{Code, Problem, Span};
use crate::base::{escape, wording};
use crate::engine::bytecode::{CommandRequest, Counted, Site};
use crate::engine::eval::about_result;
use crate::engine::eval::{Args, Eval, Frame};
use crate::engine::tree::Goal;
use crate::engine::world::World;
use crate::lang::ir::Question;
use crate::lang::ir::level_number;
use crate::model::grid::Shared;
use crate::model::notation::drawing;
use crate::model::value::Value;
use crate::search::{Effort, Search, Thought};

/// An int that counts something.
pub(super) fn count(count: i64, span: Span, what: &str) -> Result<u64, Problem> {
    u64::try_from(count).map_err(|_| {
        Problem::new(Code::BadValue, format!("there cannot be {count} {what}"))
            .at(span)
            .help("give 0 or more")
    })
}

/// An expectation's failure, with the script's message if it has one.
fn in_own_words(problem: Problem, own: &str) -> Problem {
    if own.is_empty() || problem.code() != Code::ExpectFailed {
        return problem;
    }
    let usual = problem.message().to_owned();
    problem.reword(|_| own.into()).note(usual)
}

impl Run<'_, '_> {
    pub(super) fn question(&mut self, builtin: Question, args: Args, site: &Site) -> Eval<Value> {
        let span = site.span;
        Ok(match builtin {
            Question::Solved => Value::Bool(self.eval().is_solved()?),
            Question::Solutions => {
                let most = crate::base::limits::as_size(count(
                    self.machine.argument(args, 0),
                    site.operands[0],
                    "solutions",
                )? as i64);
                Value::list(
                    self.solutions(most, Some(span))?
                        .into_iter()
                        .map(Value::moves),
                )
            }
            Question::Unique => Value::Bool(self.solutions(2, None)?.len() == 1),
            Question::ExpectUnique | Question::ExpectSolved => {
                let own = self.machine.value(args.frame, args.refs[0]).clone();
                let met = if builtin == Question::ExpectUnique {
                    self.expect_unique(span)
                } else {
                    self.expect_solved(span)
                };
                met.map_err(|stop| stop.amend(|problem| in_own_words(problem, own.as_str())))?;
                Value::Bool(true)
            }
            Question::WhySolved => self.why_solved(span).map(|()| Value::Bool(true))?,
            Question::LevelNamed | Question::LevelNumbered => {
                let which = if builtin == Question::LevelNamed {
                    self.machine.value(args.frame, args.refs[0]).clone()
                } else {
                    Value::Int(self.machine.argument(args, 0))
                };
                let known = self
                    .world
                    .levels
                    .iter()
                    .take(self.machine.argument::<i64>(args, 1) as usize);
                Value::Int(
                    level_number(known, &which).map_err(|problem| problem.at(site.operands[0]))?
                        as i64,
                )
            }
            Question::LevelSetUp => {
                let number = self.machine.argument::<i64>(args, 0) as usize;
                self.shell
                    .session
                    .progress
                    .note_level(Some(super::AtLevel::SetUp(number)));
                Value::Bool(true)
            }
            Question::ExpectLevel => self
                .expect_level(self.machine.argument::<i64>(args, 0) as usize)
                .map(|()| Value::Bool(true))?,
            Question::Over | Question::Winner | Question::Winners => {
                about_result(self.world, builtin, self.eval().outcome()?)
            }
            Question::Payoff | Question::SolversPayoff => {
                let player = self.player_given(args, site, builtin == Question::Payoff)?;
                let early = || {
                    Problem::new(Code::BadValue, "the game is not over, so it has no payoff")
                        .help("test `over` first")
                };
                let outcome = self.eval().outcome()?.ok_or_else(early)?;
                Value::Int(
                    self.eval()
                        .speculate(|evaluator| evaluator.payoff(outcome, player))?,
                )
            }
            Question::View | Question::SolversView => {
                let player = self.player_given(args, site, builtin == Question::View)?;
                self.machine
                    .budget
                    .reserve(self.machine.position.geometry().size() * 16)?;
                Value::text(super::view_text(self.world, &self.eval().view(player)?))
            }
            Question::Knowledge | Question::SolversKnowledge => {
                let player = self.player_given(args, site, builtin == Question::Knowledge)?;
                Value::text(super::sight::knowledge_text(
                    self.world,
                    &self.eval().observations(player)?,
                ))
            }
            Question::Moves => Value::moves(self.eval().moves()?),
            Question::Legal => {
                let one = self.machine.value(args.frame, args.refs[0]).clone();
                let before = self.machine.position.checkpoint();
                let tried = self.play(
                    &one,
                    span,
                    Attempt {
                        purpose: Reason::Test,
                        span,
                        skips: false,
                    },
                );
                self.machine.position.rewind(before);
                Value::Bool(tried?.is_none())
            }
            Question::Perft => {
                let turns = crate::base::limits::as_size(count(
                    self.machine.argument(args, 0),
                    site.operands[0],
                    "turns",
                )? as i64);
                Value::Int(self.search(|search| search.perft(turns))? as i64)
            }
            Question::Think => self.think(
                count(self.machine.argument(args, 0), site.operands[0], "playouts")?,
                site.span,
            )?,
            Question::Wins | Question::WinsThinking => {
                self.wins(args, site, builtin == Question::WinsThinking)?
            }
            Question::Value | Question::Best => {
                self.perfect_play(builtin == Question::Best, None)?
            }
            Question::ValueWithin | Question::BestWithin => {
                let turns = count(self.machine.argument(args, 0), site.operands[0], "turns")?;
                self.perfect_play(builtin == Question::BestWithin, Some(turns))?
            }
        })
    }

    /// The first argument, or else a puzzle's solver.
    fn player_given(&self, args: Args, site: &Site, is_given: bool) -> Result<u8, Problem> {
        match (is_given, self.world.players.is_empty()) {
            (true, true) => Err(World::no_players()
                .help("in a puzzle, name none: `view()`, `knowledge()`, `payoff()`")),
            (true, false) => self
                .world
                .turn_of(self.machine.argument(args, 0))
                .map_err(|problem| problem.at(site.operands[0])),
            (false, true) => Ok(0),
            (false, false) => Err(Problem::new(
                Code::BadValue,
                "this game has players, so say which",
            )
            .help("as in `view(me)`")),
        }
    }

    pub(super) fn search<T>(&mut self, ask: impl FnOnce(&mut Search) -> Eval<T>) -> Eval<T> {
        let settings = &self.shell.environment.settings.search;
        let mut evaluator = self.eval();
        let mut search = Search::new(&mut evaluator, settings);
        let answer = ask(&mut search);
        if let Some(stats) = search.stats {
            settings.tell(&stats, self.shell.environment.sources);
        }
        answer
    }

    pub(super) fn counted(
        &self,
        frame: Frame,
        Counted(register, span): Counted,
        what: &str,
    ) -> Result<u64, Problem> {
        count(self.machine.word(frame, register), span, what)
    }

    /// Makes moves that the caller will take back. One that is refused is an error.
    pub(super) fn suppose_moves(&mut self, moves: &Value, span: Span) -> Eval<()> {
        let rejection = self.play(
            moves,
            span,
            Attempt {
                purpose: Reason::Explain,
                span,
                skips: false,
            },
        )?;
        rejection
            .and_then(|rejection| rejection.problem)
            .map_or(Ok(()), |problem| Err(problem.into()))
    }

    pub(super) fn why(&mut self, command: &CommandRequest, frame: Frame) -> Eval<()> {
        let before = self.machine.position.checkpoint();
        let code = escape::printable(&self.code(command.span));
        let answer = self.suppose(command, frame, Reason::Explain, |this, rejection| {
            if let Some(problem) = rejection.and_then(|rejection| rejection.problem) {
                let refusal = problem.resolve(this.shell.environment.sources);
                return Ok(format!(
                    "`{code}` is refused ({}): {}\n{}",
                    refusal.code(),
                    refusal.message(),
                    refusal.details(false)
                ));
            }
            let then = Some(caption(&mut this.eval()))
                .filter(|caption| !caption.is_empty())
                .map(|caption| format!("then {caption}"));
            let position = &this.machine.position;
            let changes = changes(this.world, position, before);
            let board = drawing::around(
                &this.world.legend,
                position,
                &position.changed_cells(before),
            );
            let heading = format!(
                "`{code}` is legal, and would change{}\n",
                if changes.is_empty() {
                    " no cell or state"
                } else {
                    ""
                }
            );
            let lines = changes
                .iter()
                .chain(&then)
                .map(|line| format!("  {line}\n"))
                .chain(board.lines().map(|line| format!("    {line}\n")));
            Ok(heading + &lines.collect::<String>())
        })?;
        Ok(self.shell.print(&answer)?)
    }

    pub(super) fn solve(
        &mut self,
        goal: Goal,
        by_default: bool,
        most: Option<Counted>,
        wants_way: bool,
    ) -> Eval<Value> {
        if by_default {
            self.need_puzzle().map_err(|problem| {
                problem.help("say what to look for, as in `solve(over)` or `solve(a1 in king)`")
            })?;
        }
        match most {
            _ if !self.world.has_constraints() => {}
            None => return self.complete(goal, wants_way),
            Some(Counted(_, bound)) => {
                let problem = Problem::new(
                    Code::BadValue,
                    "a puzzle of constraints takes no bound on its moves",
                )
                .at(bound);
                return Err(problem
                    .help("put a count in the goal, as in `solve(count(star) <= 8)`")
                    .into());
            }
        }
        let most = most
            .map(|most| self.counted(goal.frame, most, "moves"))
            .transpose()?;
        if !wants_way {
            return self
                .search(|search| search.solvable(goal, most))
                .map(Value::Bool);
        }
        let solution = self.search(|search| search.solve(goal, most))?;

        match solution.way {
            Some(way) => Ok(Value::moves(way)),
            None => {
                let within = most
                    .filter(|_| solution.cut_off)
                    .map_or(String::new(), |most| {
                        format!(" of at most {}", wording::counted(most, "move"))
                    });
                let visited = wording::counted(solution.visited, "position");
                let problem = Problem::new(
                    Code::NoSolution,
                    format!("there is no solution{within}: {visited} visited"),
                );
                Err(if goal.is_solved() {
                    self.mention_trust(problem)
                } else {
                    problem
                }
                .into())
            }
        }
    }

    fn perfect_play(&mut self, wants_move: bool, turns: Option<u64>) -> Eval<Value> {
        if self.world.players.len() != 2 {
            let message = format!(
                "perfect play is for two players, and this game has {}",
                self.world.players.len()
            );
            return Err(Problem::new(Code::NoPlayers, message)
                .help("`solve` finds the best play of a puzzle")
                .into());
        }
        if self.world.teams().count() < 2 {
            let problem = Problem::new(
                Code::NoPlayers,
                "perfect play is for two opponents, and these players are one team",
            );
            return Err(problem
                .help("`solve(any(winners))` finds their best play")
                .into());
        }
        let secret_rules = self
            .world
            .rules
            .iter()
            .filter(|rule| rule.is_secret)
            .map(|rule| rule.header);
        if let Some(secret) = self
            .world
            .hides
            .iter()
            .map(|hide| hide.span)
            .chain(secret_rules)
            .next()
        {
            let problem = Problem::new(
                Code::BadValue,
                "perfect play is for games in which everything is seen",
            );
            return Err(problem
                .note_at("something is hidden at", secret)
                .help("`think` plays from what the mover knows")
                .into());
        }
        if let Some(rule) = self.world.tier(crate::lang::ir::Tier::Chance).next() {
            let problem = Problem::new(Code::BadValue, "perfect play is for games without chance")
                .note_at("the chance rule is at", rule.header);
            return Err(problem
                .help("`simulate N` says how the game tends to go")
                .into());
        }
        if !wants_move {
            return self.search(|search| search.value(turns)).map(Value::Int);
        }
        match self.search(|search| search.best(turns))? {
            Some(best) => Ok(Value::Move(Shared::new(best))),
            None => Err(
                Problem::new(Code::GameOver, "the game is over, so there is no best move")
                    .help("test `over` first")
                    .into(),
            ),
        }
    }

    fn think(&mut self, playouts: u64, span: Span) -> Eval<Value> {
        let seed = self.up_to(u64::MAX, 0, span);
        let Thought { mut moves, .. } =
            self.search(|search| search.think(Effort::Playouts(playouts), seed, 1))?;
        let help = if self.world.rules.is_empty() {
            "`use` a game, or write a `rule`"
        } else {
            "the game is over, or the mover is stuck; test `any(moves())` first"
        };
        let over = || Problem::new(Code::GameOver, "there is no move to think of").help(help);
        Ok(Value::Move(Shared::new(moves.pop().ok_or_else(over)?.one)))
    }
}
