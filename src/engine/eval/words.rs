//! The built-ins on ints, cells, directions and the turn.

use super::{Args, Machine};
use crate::base::diagnostic::{Code, Problem};
use crate::base::wording;
use crate::engine::world::{Player, Routine, World};
use crate::lang::ir::{Formula, Words};
use crate::model::grid::{Cell, Dir, Index, Kinds, Piece};
use crate::model::value::Packed;

impl Machine {
    /// `at` is the instruction, for an error that is about one of its operands.
    #[inline]
    pub(super) fn on_words(
        &self,
        world: &World,
        builtin: Words,
        args: Args,
        at: usize,
    ) -> Result<i64, Problem> {
        let geometry = self.position.geometry();
        let turn = self.position.turn;
        let int = |n| self.argument::<i64>(args, n);
        let dir = |n| self.argument::<Dir>(args, n);
        let cell = |n| self.argument::<Cell>(args, n);
        let somewhere = |n: usize| match cell(n) {
            Cell::OUTSIDE => Err(Problem::new(
                Code::BadValue,
                "this is `outside`, which has no column or row",
            )
            .at(args.frame.chunk.sites[at].operands[n])),
            somewhere => Ok(somewhere),
        };

        Ok(match builtin {
            Words::Step => geometry.step_cell(cell(0), dir(1)).pack(),
            Words::Between => {
                let to = somewhere(0)?;
                let from = somewhere(1)?;
                geometry
                    .between(from, to)
                    .ok_or_else(|| no_step(from, to))?
                    .pack()
            }
            Words::Distance if geometry.has_paths() => {
                let problem =
                    Problem::new(Code::BadValue, "on paths, a distance depends on the way");
                return Err(problem.help("write `distances(a, around, all)[b]`"));
            }
            Words::Distance => geometry.distance(somewhere(0)?, somewhere(1)?),
            Words::AddDirs => dir(0).plus(dir(1)).ok_or_else(too_far)?.pack(),
            Words::ScaleDir => dir(0).times(int(1)).ok_or_else(too_far)?.pack(),
            Words::Rotate => geometry
                .lattice()
                .rotate(dir(0), int(1))
                .ok_or_else(too_far)?
                .pack(),
            Words::InRange => (int(1)..=int(2)).contains(&int(0)).into(),
            Words::Least => int(0).min(int(1)),
            Words::Greatest => int(0).max(int(1)),
            Words::Abs => int(0).checked_abs().ok_or_else(|| {
                Problem::new(Code::Overflow, "the result does not fit in 64 bits")
            })?,
            Words::Repeats => self.repeats(None),
            Words::RepeatsBy => {
                let player = world.turn_of(self.argument(args, 0))?;
                self.repeats(Some(player))
            }
            Words::Xor => int(0) ^ int(1),
            Words::Pow => power(int(0), int(1))?,
            Words::Width => geometry.width.into(),
            Words::Height => geometry.height.into(),
            Words::Cell => {
                let [col, row] = [int(0), int(1)].map(|n| u32::try_from(n).unwrap_or(0));
                Some(Cell { col, row })
                    .filter(|&cell| geometry.contains(cell))
                    .unwrap_or(Cell::OUTSIDE)
                    .pack()
            }
            Words::ColOf => somewhere(0)?.col.into(),
            Words::RowOf => somewhere(0)?.row.into(),
            Words::PieceAt => self
                .position
                .piece_at(cell(0))
                .unwrap_or(Piece::NONE)
                .pack(),
            Words::Locate => geometry
                .cell(self.locate(world, self.argument(args, 0))?)
                .pack(),
            Words::Me => player(world, turn)?.piece.pack(),
            Words::Foe => {
                let foe = world.first_in(world.next_turn(turn), world.out(&self.position));
                player(world, foe)?.piece.pack()
            }
            Words::Seat => i64::from(world.turn_of(self.argument(args, 0))?) + 1,
            Words::Forward => player(world, turn)?
                .forward
                .ok_or_else(|| {
                    let problem =
                        Problem::new(Code::NoPlayers, "`players` gave this player no direction");
                    problem.help("give each one its `forward`, as in `players W up, B down`")
                })?
                .pack(),
            Words::Score | Words::Stuck => {
                unreachable!("these run other code, and have instructions of their own")
            }
        })
    }

    /// `again` overrules an earlier `next`.
    pub(super) fn go_again(&mut self, world: &World) {
        self.again = true;
        if let Some(order) = world.order {
            self.position.set_state(order.named, 0);
        }
    }

    fn repeats(&self, by: Option<u8>) -> i64 {
        let in_move = self.in_rule && !self.in_formula;
        self.position
            .record
            .as_ref()
            .map_or(0, |record| record.count_repeats(in_move, by).into())
    }

    /// The one cell of a piece.
    #[inline]
    pub fn locate(&self, world: &World, piece: Piece) -> Result<Index, Problem> {
        self.position
            .locate(piece)
            .map_err(|count| self.not_one(world, piece, count))
    }

    #[cold]
    pub(super) fn not_one(&self, world: &World, piece: Piece, count: u32) -> Problem {
        let name = world.legend.piece_name(piece);
        let cells = self.position.holding(Kinds::of(piece));
        let problem = match count {
            0 => Problem::new(
                Code::NotOnePiece,
                format!("there is no {name} on the board"),
            )
            .help("put one there first, or test with `any`"),
            _ => Problem::new(
                Code::NotOnePiece,
                format!(
                    "{name} stands for one cell here, but covers {count}: {}",
                    wording::listed(cells.cells(), 8)
                ),
            ),
        };
        problem.cells(cells.cells().take(64))
    }

    pub(super) fn suspend(&mut self) {
        self.suspended
            .push((self.position.checkpoint(), self.budget.rule_start()));
    }

    pub(super) fn resume(&mut self) {
        if let Some((checkpoint, rule_start)) = self.suspended.pop() {
            self.position.rewind(checkpoint);
            self.budget.leave_rule(rule_start);
        }
    }

    /// Makes `me` the player until the next [`Self::resume`], and gives the game's score.
    pub(super) fn begin_score<'w>(
        &mut self,
        world: &'w World,
        piece: Piece,
    ) -> Result<&'w Routine<Formula>, Problem> {
        let turn = world.turn_of(piece)?;
        let missing = || {
            Problem::new(Code::BadValue, "this game has no `score`")
                .help("declare one, as in `score count(me)`")
        };
        let score = world.score.as_deref().ok_or_else(missing)?;
        self.suspend();
        self.position.turn = turn;
        self.budget.enter_rule();
        Ok(score)
    }
}

#[inline]
pub(super) fn player(world: &World, turn: u8) -> Result<&Player, Problem> {
    world
        .players
        .get(usize::from(turn))
        .ok_or_else(World::no_players)
}

fn power(base: i64, exponent: i64) -> Result<i64, Problem> {
    if exponent < 0 {
        let problem = Problem::new(Code::BadValue, format!("the power {exponent} is negative"));
        return Err(problem.help("there are whole numbers only: divide instead"));
    }
    // Beyond 64, only 0, 1 and -1 have a power that fits, and theirs depends on whether it is even.
    let overflow = || {
        Problem::new(
            Code::Overflow,
            format!("{base} to the power {exponent} does not fit in 64 bits"),
        )
    };
    base.checked_pow(exponent.min(64 + exponent % 2) as u32)
        .ok_or_else(overflow)
}

pub(super) fn too_far() -> Problem {
    Problem::new(Code::Overflow, "this direction does not fit in 32 bits")
}

#[cold]
fn no_step(from: Cell, to: Cell) -> Problem {
    let problem = Problem::new(
        Code::BadValue,
        format!("no straight path leads from {from} to {to}"),
    );
    problem
        .help("test first, as with `b in ray(a, around, all)`")
        .cells([from, to])
}
