//! Why some picks make no move. They name no rule, so the true reason has to be chosen.

use std::sync::Arc;

use super::game::LoadedGame;
use super::moves;
use super::protocol::Picker;
use super::view::look;
use crate::Error;
use crate::base::diagnostic::{Code, Problem};
use crate::base::wording;
use crate::engine::eval::{Eval, Evaluator};
use crate::engine::world::{Routine, World};
use crate::lang::ir::{Effects, Rule, Tier};
use crate::model::grid::{Cell, Dir, Geometry, Piece};
use crate::model::notation::Printer;
use crate::model::position::Position;
use crate::model::value::{Move, Type, Value};

/// How many values of a domain are looked through for one that was picked.
const MOST_VALUES: usize = 4096;
/// How many ways to finish a move are asked for their reasons.
const MOST_ENDINGS: usize = 32;

/// What the picks would mean to one rule.
struct Guess {
    /// The values of its first slots.
    values: Vec<Value>,
    /// How many of the picks are in their domains.
    allowed: usize,
    is_whole: bool,
    /// The moves that start so. If a pick is not allowed, it is one that shows that.
    moves: Vec<Move>,
}

/// Reports the reason. The last pick is of that kind.
pub(super) fn explain(game: &mut LoadedGame, picks: &[String], kind: Picker) -> Result<(), Error> {
    let sight = game.repl.sight()?;
    let told = game.told(sight.as_ref());
    let interpreter = game.repl.interpreter();
    let world = interpreter.world();
    let mover = world
        .player_name(
            sight
                .as_ref()
                .map_or(interpreter.position(), |sight| sight.position())
                .turn,
        )
        .to_owned();
    let is_active = |one: &Move| {
        told.legal
            .iter()
            .any(|legal| rule_of(legal) == rule_of(one))
    };
    let forced = forced(world, &mover, &told.legal);
    let obstacle = match told.legal[..] {
        _ if told.is_over => Some(Problem::new(Code::GameOver, "the game is over")),
        [Move::Pass] => Some(Problem::new(
            Code::NotAllowed,
            format!("{mover} has no move, and must pass"),
        )),
        _ => None,
    };
    if let Some(problem) = obstacle {
        game.complain(problem);
        return Ok(());
    }

    let (guesses, name) = look(&mut game.repl, sight.as_ref(), |evaluator| {
        let rules = evaluator
            .world
            .rules
            .iter()
            .filter(|rule| rule.tier != Tier::Chance);
        let guesses: Vec<Guess> = rules
            .filter_map(|rule| {
                evaluator.speculate(|evaluator| {
                    by_picked_cell(evaluator, rule, picks)
                        .or_else(|| guess(evaluator, rule, picks, kind).ok()?)
                })
            })
            .collect();
        (
            guesses,
            name_of(evaluator.world, &evaluator.machine.position, picks),
        )
    });
    let fit = |guess: &Guess| {
        (
            guess.allowed,
            guess.moves.first().is_none_or(is_active),
            guess.is_whole,
        )
    };
    let best = guesses.into_iter().rev().max_by_key(fit);
    let is_off_course = best.as_ref().is_none_or(|guess| {
        guess.allowed < picks.len() || !guess.moves.first().is_some_and(is_active)
    });
    match (forced, best) {
        (Some(problem), _) if is_off_course => game.complain(problem),
        (_, Some(guess)) if guess.is_whole || guess.allowed < picks.len() => {
            return attempt(game, &guess);
        }
        (forced, Some(guess)) => {
            let cells = guess
                .values
                .iter()
                .filter(|value| matches!(value, Value::Cell(_)))
                .map(Value::as_cell);
            let reasons = few_reasons(game, &guess.moves);
            let message = match &reasons {
                None => format!("{name} has no move"),
                Some(reasons) if name.starts_with("the ") => {
                    format!("{name} has no move: {reasons}")
                }
                Some(reasons) => reasons.clone(),
            };
            let problem = Problem::new(Code::NotAllowed, message).cells(cells);
            game.complain(forced.filter(|_| reasons.is_none()).unwrap_or(problem));
        }
        (_, None) => {}
    }
    Ok(())
}

fn rule_of(one: &Move) -> Option<usize> {
    if let Move::Rule(phrase, ..) = one {
        Some(phrase.rule)
    } else {
        None
    }
}

/// If the legal moves are forced ones, a refusal that names them.
fn forced(world: &World, mover: &str, legal: &[Move]) -> Option<Problem> {
    (world.rules[rule_of(legal.first()?)?].tier == Tier::Forced).then_some(())?;
    let commands = wording::listed(legal.iter().map(|one| one.command(&world.legend)), 4);
    let who = if world.players.is_empty() {
        "you"
    } else {
        mover
    };
    let message = if legal.len() == 1 {
        format!("{who} must play {commands}")
    } else {
        format!("{who} must play one of these: {commands}")
    };
    Some(Problem::new(Code::NotAllowed, message))
}

/// What the first pick is, in words: "the white rook on a1".
fn name_of(world: &World, position: &Position, picks: &[String]) -> String {
    let first = picks.first().map_or("", String::as_str);
    let index = Cell::parse(first).and_then(|cell| position.geometry().index(cell));
    match index
        .map(|index| position.piece(index))
        .filter(|&piece| piece != Piece::NONE && picks.len() == 1)
    {
        Some(piece) if world.player_of(piece).is_some() => format!("the piece on {first}"),
        Some(piece) => format!(
            "the {} on {first}",
            world.legend.piece_name(piece).replace('_', " ")
        ),
        None => picks.join(" "),
    }
}

fn is_legal(game: &mut LoadedGame, command: &str) -> bool {
    game.repl
        .interpreter()
        .eval(&format!("legal({command})"))
        .is_ok_and(|legal| legal.as_bool() == Some(true))
}

/// Tries the move, so that its own refusal is reported. With more moves than the page was told of,
/// it may be legal; it is then made only if it was no guess.
fn attempt(game: &mut LoadedGame, guess: &Guess) -> Result<(), Error> {
    let Some(command) = guess
        .moves
        .first()
        .map(|one| one.command(&game.repl.interpreter().world().legend))
    else {
        return Ok(());
    };
    if guess.is_whole || !is_legal(game, &command) {
        make(game, &command)?;
    }
    Ok(())
}

/// A step that is skipped leaves no entry.
fn make(game: &mut LoadedGame, command: &str) -> Result<(), Error> {
    let steps = game.repl.interpreter().steps_made();
    game.repl.accept_typed(command)?;
    if game.repl.interpreter().steps_made() == steps {
        game.repl.drop_last();
    }
    Ok(())
}

/// The reasons for which they are refused, if there are one or two.
fn few_reasons(game: &mut LoadedGame, moves: &[Move]) -> Option<String> {
    let mut reasons = Vec::new();
    for one in moves {
        let command = one.command(&game.repl.interpreter().world().legend);
        (!is_legal(game, &command)).then_some(())?;
        let reason = make(game, &command).err()?.first().message().to_owned();
        if !reasons.contains(&reason) {
            reasons.push(reason);
        }
    }
    (1..=2)
        .contains(&reasons.len())
        .then(|| reasons.join("; or "))
}

/// The first candidate that starts with all but the last pick, and says that that is a cell of its own.
fn by_picked_cell<'a>(
    evaluator: &mut Evaluator<'a>,
    rule: &'a Arc<Routine<Rule>>,
    picks: &[String],
) -> Option<Guess> {
    let (pick, earlier) = picks.split_last()?;
    let cell = Cell::parse(pick).filter(|_| evaluator.world.needs.meets(Effects::PICKED))?;
    let mut candidates = Vec::new();
    evaluator.candidate_moves(rule, &mut candidates).ok()?;
    let (world, geometry) = (evaluator.world, evaluator.machine.position.geometry());
    let starts_so = |one: &Move| {
        moves::described(world, geometry, one)
            .picks
            .iter()
            .map(|pick| &pick.value)
            .take(earlier.len())
            .eq(earlier)
    };
    let mut begun = candidates
        .into_iter()
        .filter(starts_so)
        .take(moves::MOST_TRIED);
    let one =
        begun.find(|one| moves::picked(evaluator, one).is_ok_and(|cells| cells.contains(&cell)))?;
    Some(Guess {
        values: Vec::new(),
        allowed: picks.len(),
        is_whole: true,
        moves: vec![one],
    })
}

fn guess(
    evaluator: &mut Evaluator,
    rule: &Arc<Routine<Rule>>,
    picks: &[String],
    kind: Picker,
) -> Eval<Option<Guess>> {
    let mut values = Vec::new();
    let mut picked = 0;
    let mut allowed = 0;
    for (ty, is_single) in rule.phrase.slots() {
        let domain = evaluator.domain(rule, &values, MOST_VALUES)?;
        let value = match picks.get(picked) {
            _ if is_single => domain
                .into_iter()
                .next()
                .or_else(|| stand_in(evaluator.world, ty, &values)),
            None => break,
            Some(_) if picked + 1 == picks.len() && Picker::of(ty) != kind => None,
            Some(pick) => {
                let value = value_of(evaluator.world, ty, pick, domain);
                let so_far: Vec<Value> = values.iter().chain(&value).cloned().collect();
                picked += 1;
                allowed += usize::from(evaluator.allowed(rule, &so_far)? > values.len());
                value
            }
        };
        let Some(value) = value else { return Ok(None) };
        values.push(value);
    }
    if picked < picks.len() {
        return Ok(None);
    }

    let mut starts = vec![values.clone()];
    for (ty, _) in rule.phrase.slots().skip(values.len()) {
        let mut longer = Vec::new();
        for start in &starts {
            let next = if allowed < picked {
                stand_in(evaluator.world, ty, start).into_iter().collect()
            } else {
                evaluator.domain(rule, start, MOST_ENDINGS)?
            };
            longer.extend(
                next.into_iter()
                    .map(|value| [&start[..], &[value]].concat()),
            );
        }
        longer.truncate(MOST_ENDINGS);
        starts = longer;
    }
    let moves = starts
        .iter()
        .map(|values| Move::of(&rule.phrase, values))
        .collect();
    Ok(Some(Guess {
        is_whole: values.len() == rule.slots.len(),
        values,
        allowed,
        moves,
    }))
}

fn value_of(world: &World, ty: Type, pick: &str, domain: Vec<Value>) -> Option<Value> {
    let is_spelt_so = |value: &Value| {
        let mut out = String::new();
        Printer::new(&world.legend, Geometry::default()).literal(value, &mut out, 1 << 20);
        out == pick
    };
    let value = match Picker::of(ty) {
        Picker::Cell => Cell::parse(pick).map(Value::Cell),
        Picker::Dir => Dir::named(pick).map(Value::Dir),
        Picker::Cells | Picker::Other => None,
    };
    value.or_else(|| domain.into_iter().find(is_spelt_so))
}

/// Any value for a slot that follows one which is not allowed, and so is never looked at.
fn stand_in(world: &World, ty: Type, earlier: &[Value]) -> Option<Value> {
    match ty {
        Type::Cell => earlier
            .iter()
            .rfind(|value| matches!(value, Value::Cell(_)))
            .cloned(),
        Type::Dir => Some(Value::Dir(Dir::T)),
        Type::Int => Some(Value::Int(0)),
        Type::Bool => Some(Value::Bool(false)),
        Type::Piece => world.legend.each_piece().next().map(Value::Piece),
        Type::List(&item) => Some(Value::list([stand_in(world, item, earlier)?])),
        _ => None,
    }
}
