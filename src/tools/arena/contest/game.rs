//! One game between two players.

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use super::args::{Entrant, Kind, Terms};
use super::program::{Lapse, Line, Program};
use crate::base::diagnostic::Problem;
use crate::base::wording;
use crate::engine::tree::stream;
use crate::script::interpreter::{Error, Move};
use crate::tools::arena::rules::Rules;

/// How often an opening is drawn again because it has ended the game.
const OPENING_TRIES: usize = 20;

pub(super) struct Played {
    /// From 0. In an even one the first entrant moves first.
    pub number: u64,
    /// Of the first entrant: 2 for a win.
    pub half_points: u8,
    pub is_cut_off: bool,
    pub forfeit: Option<Forfeit>,
}

pub(super) struct Forfeit {
    pub entrant: usize,
    /// Words that follow the entrant's name.
    pub reason: String,
    pub moves: Vec<Move>,
    /// The board, or the rule's refusal with that.
    pub drawing: String,
    /// As `play` takes it.
    pub illegal: Option<String>,
}

/// Why a match cannot go on.
pub(super) enum Halted {
    Cancelled,
    Rules(Error),
    Usage(Problem),
}

impl From<Error> for Halted {
    fn from(error: Error) -> Self {
        Self::Rules(error)
    }
}

/// Where games are played one after another, by the same programs.
pub(super) struct Table<'t> {
    pub rules: &'t Rules<'t>,
    pub entrants: &'t [Entrant],
    pub terms: Terms,
    pub opening: usize,
    pub programs: [Option<Program<'t>>; 2],
}

/// A move of chance by its weight, or else any. `None` if the game is over.
pub(super) fn random_move(line: &Line, random: &mut Pcg32) -> Result<Option<Move>, Error> {
    line.state().think(0, random.next_u64())
}

impl Table<'_> {
    fn open(&self, random: &mut Pcg32) -> Result<Line, Error> {
        for _ in 0..OPENING_TRIES {
            let mut line = Line::new(self.rules.game.start());
            let mut chosen = 0;
            while chosen < self.opening
                && let Some(one) = random_move(&line, random)?
            {
                chosen += usize::from(!line.state().is_chance()?);
                line.play(one)?;
            }
            if line.state().outcome()?.is_none() {
                return Ok(line);
            }
        }
        Ok(Line::new(self.rules.game.start()))
    }

    pub fn play(&mut self, number: u64) -> Result<Played, Halted> {
        let seed = self.rules.context.global.seed.unwrap_or(0);
        let mut line = self.open(&mut stream(seed, 2 * (number / 2)))?;
        let random = &mut stream(seed, 2 * number + 1);
        let first = self.rules.game.players()[0];
        let entrant_of =
            |player: Option<&str>| usize::from((player == Some(first)) != number.is_multiple_of(2));
        let ended = |winner: Option<usize>| Played {
            number,
            half_points: winner.map_or(1, |winner| 2 - 2 * winner as u8),
            is_cut_off: false,
            forfeit: None,
        };

        for entrant in 0..2 {
            if let (None, Kind::Program(protocol, command)) =
                (&self.programs[entrant], &self.entrants[entrant].kind)
            {
                self.programs[entrant] = Some(
                    Program::start(self.rules, *protocol, command, self.terms)
                        .map_err(Halted::Usage)?,
                );
            }
            if let Some(Err(lapse)) = self.programs[entrant].as_mut().map(Program::new_game) {
                return Ok(Played {
                    forfeit: Some(self.forfeit(entrant, lapse, &line)?),
                    ..ended(Some(1 - entrant))
                });
            }
        }
        let longest = line.state().longest_game();
        while line.state().outcome()?.is_none() {
            let entrant = entrant_of(line.state().mover());
            let moves = match (&self.entrants[entrant].kind, &mut self.programs[entrant]) {
                _ if self.rules.context.is_cancelled() => return Err(Halted::Cancelled),
                _ if line.moves.len() >= longest => {
                    return Ok(Played {
                        is_cut_off: true,
                        ..ended(None)
                    });
                }
                _ if line.state().is_chance()? => Vec::from_iter(random_move(&line, random)?),
                (&Kind::Think(effort), _) => Vec::from_iter(line.state().think_with(
                    effort,
                    random.next_u64(),
                    self.rules.context.cancel.clone(),
                )?),
                (_, None) => unreachable!("it has been started"),
                (_, Some(program)) => match program.choose(&line) {
                    Ok(word) if word.eq_ignore_ascii_case("resign") => {
                        return Ok(ended(Some(1 - entrant)));
                    }
                    Ok(word) => match program.protocol.read(line.state(), &word) {
                        Ok(moves) => {
                            program.note_own(&moves);
                            moves
                        }
                        Err(error)
                            if error.first().is_refusal()
                                || ["bad_move", "ambiguous"].contains(&error.first().code()) =>
                        {
                            let reason = format!(
                                "made the illegal move `{}`: {}",
                                wording::clip(&word, 30),
                                error.first().message()
                            );
                            let illegal = Some(program.protocol.short(line.state(), &word));
                            let forfeit = Forfeit {
                                illegal,
                                drawing: error.first().details(false),
                                ..self.forfeit(entrant, Lapse::Fault(reason), &line)?
                            };
                            return Ok(Played {
                                forfeit: Some(forfeit),
                                ..ended(Some(1 - entrant))
                            });
                        }
                        Err(error) => return Err(error.into()),
                    },
                    Err(lapse) => {
                        return Ok(Played {
                            forfeit: Some(self.forfeit(entrant, lapse, &line)?),
                            ..ended(Some(1 - entrant))
                        });
                    }
                },
            };
            moves.into_iter().try_for_each(|one| line.play(one))?;
        }
        Ok(ended(
            line.state()
                .winners()?
                .first()
                .map(|&winner| entrant_of(Some(winner))),
        ))
    }

    /// The program is started afresh for the next game.
    fn forfeit(&mut self, entrant: usize, lapse: Lapse, line: &Line) -> Result<Forfeit, Halted> {
        self.programs[entrant] = None;
        match lapse {
            Lapse::Fault(reason) => Ok(Forfeit {
                entrant,
                reason,
                moves: line.moves.clone(),
                drawing: line.state().to_string(),
                illegal: None,
            }),
            Lapse::Cancelled => Err(Halted::Cancelled),
            Lapse::Rules(error) => Err(error.into()),
        }
    }
}
