//! What one player sees. A [`View`] is a copy of the position from which all else has been taken
//! out, so nothing that is made from it can leak.

mod knowledge;

use std::hash::{Hash, Hasher};

pub(crate) use knowledge::{Observation, hash_of};

use crate::engine::eval::{Eval, Evaluator};
use crate::engine::world::{Routine, StateVariable, World};
use crate::lang::ir::{Concealed, Formula, Hide};
use crate::model::grid::{Cell, CellSet, Dir, Fence, Index, Mark, Piece, Shared, Side};
use crate::model::position::{Field, Outcome, Position, Status};
use crate::model::value::{Key, Map, Move, Value};

#[derive(Clone)]
pub(crate) struct View {
    /// A hidden cell is empty, a hidden number is as it was declared, and a hidden state has a
    /// value that stands in for it.
    pub position: Position,
    /// For each state.
    secrets: Vec<Secret>,
    pub standing: Standing,
}

/// Whose turn it is, or how the game has ended for the viewer.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Standing {
    ToMove(u8),
    Chance,
    Over { winners: Option<u8>, payoff: i64 },
}

/// How much of a state is hidden.
#[derive(Clone, PartialEq)]
pub(crate) enum Secret {
    Nothing,
    /// Those that the map has, in no order.
    Keys(foldhash::HashSet<Value>),
    Whole,
}

impl<'a> Evaluator<'a> {
    pub fn view(&mut self, viewer: u8) -> Eval<View> {
        self.speculate(|this| {
            let standing = this.standing(viewer)?;
            this.view_with(viewer, standing)
        })
    }

    /// The same, where it is known how the game stands.
    pub fn view_with(&mut self, viewer: u8, standing: Standing) -> Eval<View> {
        self.speculate(|this| {
            let mut view = View::of(&this.machine.position, standing);
            this.machine
                .budget
                .spend(8 + view.position.geometry().size() / 16)?;
            for hide in &this.world.hides {
                if this
                    .ask(&hide.condition, viewer)?
                    .is_none_or(|holds| holds == Value::Bool(true))
                {
                    this.conceal(hide, viewer, &mut view)?;
                }
            }
            view.position.forget();
            Ok(view)
        })
    }

    pub fn standing(&mut self, viewer: u8) -> Eval<Standing> {
        Ok(match self.outcome()? {
            Some(outcome) => Standing::Over {
                winners: if let Outcome::Won(team) = outcome {
                    Some(team)
                } else {
                    None
                },
                payoff: self.payoff(outcome, viewer)?,
            },
            None if self.is_chance_due()? => Standing::Chance,
            None => Standing::ToMove(self.machine.position.turn),
        })
    }

    /// Runs `work` in another position.
    pub fn in_position<T>(&mut self, position: Position, work: impl FnOnce(&mut Self) -> T) -> T {
        let own = std::mem::replace(&mut self.machine.position, position);
        let result = self.unobserved(work);
        self.machine.position = own;
        result
    }

    fn ask(
        &mut self,
        formula: &Option<std::sync::Arc<Routine<Formula>>>,
        viewer: u8,
    ) -> Eval<Option<Value>> {
        formula
            .as_ref()
            .map(|formula| self.formula_value(formula, viewer))
            .transpose()
    }

    fn conceal(
        &mut self,
        hide: &Hide<std::sync::Arc<Routine<Formula>>>,
        viewer: u8,
        view: &mut View,
    ) -> Eval<()> {
        let at = self.ask(&hide.at, viewer)?;
        if let Concealed::State(slot) = hide.what {
            return self.conceal_state(slot, at, view);
        }
        let disguise = self
            .ask(&hide.disguise, viewer)?
            .map_or(Piece::NONE, |piece| piece.as_piece());
        let position = &mut view.position;
        let cells = match at {
            Some(Value::Cells(cells)) => cells.carried_to(position.geometry()),
            _ => CellSet::all(position.geometry()),
        };
        for index in cells.iter() {
            match hide.what {
                Concealed::Pieces if disguise == Piece::NONE => position.clear(index),
                Concealed::Pieces => {
                    position.set_pile(index, &vec![disguise; position.pile(index).len()])
                }
                Concealed::Mark(mark) => position.set_mark(index, mark, false),
                Concealed::Fence(fence) => {
                    Side::all().for_each(|side| position.set_fence(index, fence, side, false))
                }
                Concealed::Layer(layer) => {
                    position.set(Field::Layer(layer), index, position.declared_number(layer))
                }
                Concealed::State(_) => {}
            }
        }
        Ok(())
    }

    fn conceal_state(&mut self, slot: usize, keys: Option<Value>, view: &mut View) -> Eval<()> {
        let StateVariable {
            initial, is_drawn, ..
        } = &self.world.states[slot];
        let known = Some(initial).filter(|_| !is_drawn);
        let mut hidden = match (
            &keys,
            std::mem::replace(&mut view.secrets[slot], Secret::Whole),
        ) {
            (None, _) | (_, Secret::Whole) => {
                view.position
                    .assign(slot, known.cloned().unwrap_or_else(|| blank(initial)));
                return Ok(());
            }
            (_, Secret::Keys(hidden)) => hidden,
            (_, Secret::Nothing) => foldhash::HashSet::default(),
        };
        let mut map = self.world.state(&view.position, slot).as_map().clone();
        for key in keys.iter().flat_map(|keys| keys.as_list().iter()) {
            let place = Key::of(&key, &mut self.machine.budget)?;
            if let Some(value) = map.get_mut(place) {
                let declared = known.and_then(|known| known.as_map().get(place));
                *value = declared.cloned().unwrap_or_else(|| blank(value));
                hidden.insert(key);
            }
        }
        view.position.assign(slot, Value::Map(Shared::new(map)));
        view.secrets[slot] = if hidden.is_empty() {
            Secret::Nothing
        } else {
            Secret::Keys(hidden)
        };
        Ok(())
    }
}

/// A value that tells only of its type.
fn blank(value: &Value) -> Value {
    match value {
        Value::Int(_) => Value::Int(0),
        Value::Bool(_) => Value::Bool(false),
        Value::Cell(_) => Value::Cell(Cell::OUTSIDE),
        Value::Dir(_) => Value::Dir(Dir::T),
        Value::Piece(_) => Value::Piece(Piece::NONE),
        Value::Mark(_) => Value::Mark(Mark(0)),
        Value::Fence(_) => Value::Fence(Fence(0)),
        Value::Text(_) => Value::text(""),
        Value::Cells(cells) => Value::cells(CellSet::new(cells.geometry())),
        Value::List(_) => Value::list([]),
        Value::Move(_) => Value::Move(Shared::new(Move::Pass)),
        Value::Tuple(parts) => Value::tuple(parts.iter().map(blank)),
        Value::Map(_) => Value::Map(Shared::new(Map::default())),
        Value::Layer(layer) => Value::Layer(Shared::new(crate::model::grid::Layer::filled(
            layer.geometry(),
            0,
        ))),
        Value::Nothing => Value::Nothing,
    }
}

impl View {
    fn of(position: &Position, standing: Standing) -> Self {
        let mut position = position.without_past();
        position.status = Status::Open;
        position.turn = if let Standing::ToMove(mover) = standing {
            mover
        } else {
            0
        };
        Self {
            secrets: vec![Secret::Nothing; position.states().len()],
            position,
            standing,
        }
    }

    pub fn secret(&self, slot: usize) -> &Secret {
        &self.secrets[slot]
    }

    /// In how many places another view differs, whose turn it is aside. It tells of the cells among
    /// them.
    pub fn differences(&self, other: &Self, world: &World, mut blame: impl FnMut(Index)) -> u32 {
        let mut count = 0;
        self.position.each_difference(&other.position, |_, index| {
            count += 1;
            blame(index);
        });
        for slot in 0..self.secrets.len() {
            let [one, two] = [self, other].map(|view| world.state(&view.position, slot));
            count += distance(&one, &two, &mut blame)
                .max(u32::from(self.secrets[slot] != other.secrets[slot]));
        }
        count
    }

    pub fn is_like(&self, other: &Self, world: &World) -> bool {
        self.standing == other.standing
            && self.position.geometry() == other.position.geometry()
            && self.secrets.len() == other.secrets.len()
            && self.differences(other, world, drop) == 0
    }

    /// Changes a position whose view is `found`, wherever that differs from this one.
    pub fn impose(&self, found: &Self, world: &World, position: &mut Position) {
        let seen = &self.position;
        seen.each_difference(&found.position, |field, index| {
            position.set(field, index, seen.get(field, index))
        });
        for slot in 0..self.secrets.len() {
            let value = world.state(seen, slot);
            if value != world.state(&found.position, slot) {
                position.assign(slot, value);
            }
        }
        position.turn = seen.turn;
        position.status = Status::Open;
    }
}

/// 0 for equal values, and more the more their parts differ.
fn distance(one: &Value, other: &Value, blame: &mut impl FnMut(Index)) -> u32 {
    match (one, other) {
        _ if one == other => 0,
        (Value::Cells(one), Value::Cells(other)) => {
            let differing = one
                .iter()
                .chain(other.iter())
                .filter(|&index| one.contains(index) != other.contains(index));
            differing.map(blame).count().max(1) as u32
        }
        (Value::Map(one), Value::Map(other)) => {
            let other: foldhash::HashMap<Value, &Value> = other.unordered().collect();
            let at = |(key, value): (Value, &Value)| {
                other
                    .get(&key)
                    .map_or(1, |other| distance(value, other, &mut drop::<Index>))
            };
            one.unordered().map(at).sum::<u32>().max(1)
        }
        _ => 1,
    }
}

impl Hash for View {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.position.hash(hasher);
        for slot in 0..self.secrets.len() {
            self.position.value(slot).hash(hasher);
        }
    }
}
