//! A player's view as planes of numbers over the board, for a program that learns.
//!
//! The planes are the same for every viewer and every position of a game. Players are counted from
//! the viewer, so the viewer's pieces come first.

mod form;
mod paint;
mod source;

pub(crate) use paint::{Number, Scene, spread};
pub(crate) use source::Row;

use crate::engine::bounds::BoundsAnalysis;
use crate::engine::eval::Machine;
use crate::engine::world::World;
use crate::lang::ir::{Concealed, Effects, Tier};
use crate::model::grid::{Dir, Geometry, Mark, Piece};
use crate::model::position::Field;
use crate::model::value::Type;
use form::Form;

/// How many pieces under the top one of a pile are shown.
const DEPTHS: u16 = 64;

pub(crate) struct Plane {
    pub name: String,
    /// The least and the greatest of its numbers.
    pub range: [i64; 2],
    /// If it is one of a plane for each direction: the first of those, and its own direction.
    pub heading: Option<(usize, Dir)>,
}

/// What fills a plane, or for a state several.
enum Part {
    /// The kind for each viewer, which is none if that player has fewer kinds than another.
    Pieces(Vec<Piece>),
    Flags(Field),
    Buried(u16),
    Layer(u16),
    State {
        slot: usize,
        form: Form,
        is_hidden: bool,
    },
    /// Whether the player so far after the viewer is out.
    Out(u8),
}

/// What fills one of the last planes.
enum Fact {
    Viewer,
    Mover,
    Chance,
    Result,
}

pub(crate) struct Tensor {
    /// Of each plane. It is the board, unless the game makes no use of one.
    pub geometry: Geometry,
    board: Geometry,
    pub planes: Vec<Plane>,
    /// Each with how many planes it fills.
    parts: Vec<(Part, usize)>,
    facts: Vec<Fact>,
    /// For each viewer and each kind, one more than the number of its plane.
    kind_numbers: Vec<Vec<i64>>,
    depths: u16,
}

impl Tensor {
    /// For all play from the machine's position.
    pub fn new(world: &World, machine: &mut Machine) -> Self {
        let position = machine.position.without_past();
        let has_piles = world.needs.meets(Effects::PILES) || position.has_piles();
        let is_spatial =
            |ty: Type| ty.holds(&|part| matches!(part, Type::Cell | Type::Cells | Type::Layer));
        let is_drawn_on = position
            .fields()
            .filter(|field| field.is_on_cells())
            .count()
            > 1
            || world.states.iter().any(|state| is_spatial(state.ty));
        let has_board = is_drawn_on || has_piles || world.legend.draws_board(&position);
        let mut tensor = Self {
            geometry: if has_board {
                position.geometry()
            } else {
                Geometry::default()
            },
            board: position.geometry(),
            planes: Vec::new(),
            parts: Vec::new(),
            facts: Vec::new(),
            kind_numbers: vec![vec![0; position.kind_count() + 1]; world.turns().into()],
            depths: if has_piles {
                DEPTHS.max(position.deepest() as u16)
            } else {
                0
            },
        };
        if has_board {
            tensor.add_pieces(world);
        }
        let kinds = tensor.planes.len() as i64;
        for mark in (0..position.mark_count() as u8).map(Mark) {
            tensor.add(
                Part::Flags(Field::Mark(mark)),
                world.legend.mark_name(mark),
                [0, 1],
            );
        }
        for fence in position.each_fence() {
            let first = tensor.planes.len();
            for side in tensor.geometry.lattice().sides() {
                let name = format!("{} toward {}", world.legend.fence_name(fence), side.dir());
                tensor
                    .add(Part::Flags(Field::Fence(fence, side)), &name, [0, 1])
                    .heading = Some((first, side.dir()));
            }
        }
        for depth in 0..tensor.depths {
            tensor.add(
                Part::Buried(depth),
                &format!("buried {}", depth + 1),
                [0, kinds],
            );
        }

        let mut analysis = BoundsAnalysis::new(world, machine);
        for layer in 0..position.layers().len() as u16 {
            let [least, most] = analysis.layer(layer).range(tensor.geometry);
            let declared = position.declared_number(layer);
            tensor.add(
                Part::Layer(layer),
                world.legend.layer_name(layer),
                [least.min(declared), most.max(declared)],
            );
        }
        for (slot, state) in world.declared_states() {
            let first = tensor.planes.len();
            let form = Form::of_state(
                world,
                &mut analysis,
                slot,
                world.state(&position, slot),
                tensor.geometry,
            );
            let is_hidden = world
                .hides
                .iter()
                .any(|hide| matches!(hide.what, Concealed::State(hidden) if hidden == slot));
            if is_hidden {
                tensor
                    .planes
                    .push(Plane::new(format!("{} is hidden", state.name), [0, 1]));
            }
            form.add_planes(&state.name, world, tensor.geometry, &mut tensor.planes);
            tensor.parts.push((
                Part::State {
                    slot,
                    form,
                    is_hidden,
                },
                tensor.planes.len() - first,
            ));
        }
        tensor.add_standing(world);
        tensor
    }

    /// How many numbers an observation has.
    pub fn len(&self) -> usize {
        self.planes.len() * self.geometry.size()
    }

    fn add(&mut self, part: Part, name: &str, range: [i64; 2]) -> &mut Plane {
        self.parts.push((part, 1));
        self.planes.push_mut(Plane::new(name.into(), range))
    }

    fn add_pieces(&mut self, world: &World) {
        let kinds_of = |player: u8| {
            let owned = world.players[usize::from(player)].kinds;
            world
                .legend
                .each_piece()
                .filter(move |&piece| owned.contains(piece))
        };
        let players = 0..world.players.len() as u8;
        let most = players
            .clone()
            .map(|player| kinds_of(player).count())
            .max()
            .unwrap_or(0);
        for place in players.clone() {
            for n in 0..most {
                let kind = |viewer: u8| {
                    kinds_of(after(world, viewer, place))
                        .nth(n)
                        .unwrap_or(Piece::NONE)
                };
                let kinds: Vec<Piece> = players.clone().map(kind).collect();
                let names: Vec<&str> = kinds
                    .iter()
                    .map(|&kind| world.legend.piece_name(kind))
                    .collect();
                self.add_kinds(
                    &format!("{}: {}", place_name(world, place), names.join(" or ")),
                    kinds,
                );
            }
        }
        let is_neutral = |piece: &Piece| {
            world
                .players
                .iter()
                .all(|player| !player.kinds.contains(*piece))
        };
        for piece in world.legend.each_piece().filter(is_neutral) {
            self.add_kinds(
                world.legend.piece_name(piece),
                vec![piece; world.turns().into()],
            );
        }
    }

    fn add_kinds(&mut self, name: &str, kinds: Vec<Piece>) {
        for (numbers, &kind) in self
            .kind_numbers
            .iter_mut()
            .zip(&kinds)
            .filter(|(_, kind)| **kind != Piece::NONE)
        {
            numbers[kind.number()] = self.planes.len() as i64 + 1;
        }
        self.add(Part::Pieces(kinds), name, [0, 1]);
    }

    fn add_standing(&mut self, world: &World) {
        let players = i64::from(world.turns());
        for place in (0..world.turns()).filter(|_| world.has_outs()) {
            self.add(
                Part::Out(place),
                &format!("{} is out", place_name(world, place)),
                [0, 1],
            );
        }
        let facts = [
            (players > 1, Fact::Viewer, "the viewer", players - 1),
            (players > 1, Fact::Mover, "the mover", players),
            (world.has(Tier::Chance), Fact::Chance, "chance to move", 1),
            (true, Fact::Result, "the result", players + 2),
        ];
        for (_, fact, name, most) in facts.into_iter().filter(|fact| fact.0) {
            self.facts.push(fact);
            self.planes.push(Plane::new(name.into(), [0, most]));
        }
    }
}

impl Plane {
    /// Any plane is zero where it has nothing to say.
    fn new(name: String, [least, most]: [i64; 2]) -> Self {
        Self {
            name,
            range: [least.min(0), most.max(0)],
            heading: None,
        }
    }
}

/// The player so many places after the viewer.
#[inline]
fn after(world: &World, viewer: u8, place: u8) -> u8 {
    (viewer + place) % world.turns()
}

/// How many places after the viewer a player is.
#[inline]
fn place_of(world: &World, viewer: u8, player: u8) -> u8 {
    if player >= viewer {
        player - viewer
    } else {
        player + world.turns() - viewer
    }
}

fn place_name(world: &World, place: u8) -> String {
    match place {
        0 => "me".into(),
        1 if world.turns() == 2 => "foe".into(),
        _ => format!("me + {place}"),
    }
}
