//! Questions about the position, none of which changes it; and `random`.

use std::sync::Arc;

use rand_pcg::rand_core::Rng;

use super::command::{Purpose, Trial};
use super::describe::{caption, changes};
use super::{Run, short};
use crate::diagnostic::{Code, Problem, Span};
use crate::eval::Eval;
use crate::ir::{Builtin, Command, Effects, Expr, ExprKind, Type, Value, Verdict};
use crate::notation::drawing;
use crate::search::{Search, Tally};
use crate::{limits, text};

impl Run<'_, '_> {
    pub(super) fn question(&mut self, builtin: Builtin, args: &[Expr], span: Span) -> Eval<Value> {
        Ok(match (builtin, args) {
            (Builtin::Random, [among]) => self.random(among)?,
            (Builtin::Short, [moves]) => {
                let moves = self.eval().value(moves)?;
                Value::text(
                    moves.each_move().map(|one| short::write(one, &self.world.legend)).collect::<Vec<_>>().join(" "),
                )
            }
            (Builtin::Legal, [one]) => {
                let (one, before) = (self.eval().value(one)?, self.machine.position.checkpoint());
                let tried = self.play(&one, span, Trial { purpose: Purpose::Test, span, skips: false });
                self.machine.position.rewind(before);
                Value::Bool(tried?.is_none())
            }
            (Builtin::After, [moves, value]) => {
                let way = self.eval().value(moves)?;
                self.after(&way, moves.span, |this| this.eval().value(value))?
            }
            (Builtin::Perft, [turns]) => {
                let turns = self.count(turns, "turns")? as usize;
                Value::Int(self.search(|search| search.perft(turns))? as i64)
            }
            (Builtin::Solve | Builtin::Solvable, _) => self.solve(builtin == Builtin::Solve, args, span)?,
            _ => self.perfect_play(builtin == Builtin::Best)?,
        })
    }

    pub(super) fn search<T>(&mut self, ask: impl FnOnce(&mut Search) -> Eval<T>) -> Eval<T> {
        let settings = self.shell.around.settings;
        let mut evaluator = self.eval();
        let mut search = Search { evaluator: &mut evaluator, settings: &settings.search, stats: None };
        let answer = ask(&mut search);
        if let (Some(stats), Some(monitor)) = (search.stats, &settings.search.monitor) {
            monitor.end(&stats, stats.declined_at.map(|span| self.shell.around.sources.line_of(span)));
        }
        answer
    }

    /// An int that counts something.
    pub(super) fn count(&mut self, expr: &Expr, what: &str) -> Eval<u64> {
        let count = self.eval().int(expr)?;
        let negative = |_| {
            Problem::new(Code::BadValue, format!("there cannot be {count} {what}"))
                .at(expr.span)
                .help("give 0 or more")
                .into()
        };
        u64::try_from(count).map_err(negative)
    }

    /// Makes the moves, lets `look` see the position, and takes them back.
    pub(super) fn after<T>(&mut self, moves: &Value, span: Span, look: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        let before = self.machine.position.checkpoint();
        let tried = self.play(moves, span, Trial { purpose: Purpose::Explain, span, skips: false });
        let seen = tried.and_then(|rejection| {
            rejection.and_then(|rejection| rejection.problem).map_or_else(|| look(self), |problem| Err(problem.into()))
        });
        self.machine.position.rewind(before);
        seen
    }

    pub(super) fn why(&mut self, command: &Command, span: Span) -> Eval<()> {
        let (before, code) = (self.machine.position.checkpoint(), text::printable(&self.code(span)));
        let answer = self.suppose(command, Purpose::Explain, span, |this, rejection| {
            if let Some(problem) = rejection.and_then(|rejection| rejection.problem) {
                let refusal = problem.resolve(this.shell.around.sources);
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
            let board = drawing::around(&this.world.legend, position, &position.changed_cells(before));
            let heading = format!(
                "`{code}` is legal, and would change{}\n",
                if changes.is_empty() { " no cell or state" } else { "" }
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

    fn solve(&mut self, wants_way: bool, args: &[Expr], span: Span) -> Eval<Value> {
        let solved = Expr {
            kind: ExprKind::Builtin(Builtin::Solved, Box::new([])),
            ty: Type::Bool,
            effects: Effects::ASKS,
            span,
        };
        let can_be_won = self.world.endings.iter().any(|ending| ending.verdict == Verdict::Win);
        if args.is_empty() && (self.world.turns() > 1 || !can_be_won) {
            let why = if can_be_won || self.world.turns() > 1 { "has players" } else { "has no `win when`" };
            let problem = Problem::new(Code::BadValue, format!("this game {why}, so it is never `solved`"));
            return Err(problem.help("say what to look for, as in `solve(over)` or `solve(a1 in king)`").into());
        }
        let most = args.get(1).map(|most| self.count(most, "moves")).transpose()?;
        let solution = self.search(|search| search.solve(args.first().unwrap_or(&solved), most))?;
        match solution.way {
            way if !wants_way => Ok(Value::Bool(way.is_some())),
            Some(way) => Ok(Value::moves(way)),
            None => {
                let within = most
                    .filter(|_| solution.cut_off)
                    .map_or(String::new(), |most| format!(" of at most {}", text::counted(most, "move")));
                Err(Problem::new(
                    Code::NoSolution,
                    format!("there is no solution{within}: {} visited", text::counted(solution.visited, "position")),
                )
                .into())
            }
        }
    }

    fn perfect_play(&mut self, wants_move: bool) -> Eval<Value> {
        if self.world.players.len() != 2 {
            let message = format!("perfect play is for two players, and this game has {}", self.world.players.len());
            return Err(Problem::new(Code::NoPlayers, message).help("`solve` finds the best play of a puzzle").into());
        }
        match self.search(|search| search.value())? {
            (value, _) if !wants_move => Ok(Value::Int(value)),
            (_, Some(best)) => Ok(Value::Move(Arc::new(best))),
            (_, None) => Err(Problem::new(Code::GameOver, "the game is over, so there is no best move")
                .help("test `over` first")
                .into()),
        }
    }

    pub(super) fn simulate(&mut self, games: &Expr) -> Eval<()> {
        let (games, seed) = (self.count(games, "games")?, self.shell.session.seed);
        let Tally { wins, losses, draws, unfinished, moves } = self.search(|search| search.simulate(games, seed))?;
        let puzzle = self.world.players.is_empty();
        let winner = |turn: u8| if puzzle { "solved".into() } else { format!("{} wins", self.world.player_name(turn)) };
        let mut rows: Vec<(String, u64)> = (0..self.world.turns())
            .map(|turn| (winner(turn), wins.get(usize::from(turn)).copied().unwrap_or(0)))
            .collect();
        rows.extend((losses > 0).then(|| (if puzzle { "lost" } else { "no winner" }.into(), losses)));
        rows.extend([
            (if puzzle { "stuck or drawn" } else { "draws" }.into(), draws),
            ("unfinished".into(), unfinished),
        ]);

        let (names, digits) =
            (rows.iter().map(|row| row.0.chars().count()).fold(11, usize::max), games.to_string().len());
        let mut table = format!("{:names$}  {games}\n", "games");
        for (name, count) in rows {
            table += &format!("{name:names$}  {count:digits$}  {:5.1}%\n", 100.0 * count as f64 / games.max(1) as f64);
        }
        if unfinished > 0 {
            table.insert_str(table.len() - 1, &format!("  (cut off after {} moves)", limits::GAME_LENGTH.most));
        }
        let mean = if games > unfinished {
            format!("{:.2} moves", moves as f64 / (games - unfinished) as f64)
        } else {
            "none finished".into()
        };
        Ok(self.shell.print(&format!("{table}{:names$}  {mean}\n", "mean length"))?)
    }

    fn random(&mut self, among: &Expr) -> Eval<Value> {
        let chosen = if let Some([low, high]) = among.args_of(Builtin::Range) {
            let (low, high) = (self.eval().int(low)?, self.eval().int(high)?);
            (low <= high).then(|| Value::Int(low.wrapping_add_unsigned(self.up_to(high.abs_diff(low)))))
        } else if among.ty == Type::Cells {
            let set = self.eval().set(among)?;
            self.machine.budget.spend(set.count() / 16)?;
            set.count()
                .checked_sub(1)
                .and_then(|last| set.iter().nth(self.up_to(last as u64) as usize))
                .map(|index| Value::Cell(set.geometry().cell(index)))
        } else {
            let list = self.eval().value(among)?;
            list.items().len().checked_sub(1).map(|last| list.items()[self.up_to(last as u64) as usize].clone())
        };
        Ok(chosen.ok_or_else(|| Problem::new(Code::OutOfRange, "there is nothing to choose from"))?)
    }

    /// Exactly uniform in `0..=most`.
    fn up_to(&mut self, most: u64) -> u64 {
        let mask = u64::MAX.checked_shr(most.leading_zeros()).unwrap_or(0);
        std::iter::repeat_with(|| self.shell.session.random.next_u64() & mask).find(|&n| n <= most).unwrap_or(0)
    }
}
