//! A position as registers.

use std::ops::Range;
use std::sync::Arc;

use super::graph::{NONE, Node, TRUE, int_word, word_of};
use super::lower::{CellSym, Interval, Lowered, Lowering, Set, Sym, decline};
use super::piles::{MOST_DEPTHS, PilePlanes};
use super::schema::{Planner, Primitive, Schema};
use super::{MOST_WORDS, Word};
use crate::engine::bounds::{Bound, BoundsAnalysis};
use crate::engine::eval::Machine;
use crate::engine::world::World;
use crate::lang::ir::Effects;
use crate::model::grid::Side;
use crate::model::grid::{CellSet, Index, Kinds, Piece};
use crate::model::position::{BoardKey, factor};
use crate::model::position::{Change, Field, Position};
use crate::model::value::{Scalar, Type, Value};

const MOST_DIGITS: usize = 32;
const MOST_ITEMS: usize = 64;
/// Of all the states together.
const MOST_ATOMS: usize = 256;

/// How far layers, lists and piles may grow. Room costs registers, so a search starts with little,
/// and starts again with more if it outgrows that.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    digits: usize,
    items: usize,
    depths: usize,
}

impl Default for Room {
    fn default() -> Self {
        Self {
            digits: 8,
            items: 8,
            depths: 16,
        }
    }
}

/// One register's worth of a position, and its value.
#[derive(Clone, PartialEq)]
enum Register {
    Pieces(Piece, Word),
    /// Of a mark, or of one side of a fence.
    Marks(Field, Word),
    /// One digit of the kinds at that depth.
    Buried(u16, Word),
    /// One digit of that layer.
    Digits(u16, Word),
    State(Primitive, Word),
}

impl Register {
    fn word(&self) -> Word {
        let (Self::Pieces(_, word)
        | Self::Marks(_, word)
        | Self::Buried(_, word)
        | Self::Digits(_, word)
        | Self::State(_, word)) = self;
        *word
    }

    fn layer(&self) -> Option<u16> {
        if let Self::Digits(layer, _) = self {
            Some(*layer)
        } else {
            None
        }
    }

    fn atom(&self) -> Option<&Primitive> {
        if let Self::State(atom, _) = self {
            Some(atom)
        } else {
            None
        }
    }
}

/// Where the fields of each sort begin, after those of the pieces.
pub(super) struct Firsts {
    marks: usize,
    fences: usize,
    buried: usize,
    layers: usize,
    pub states: usize,
}

#[derive(Clone)]
pub(crate) struct Layout {
    /// How many binary digits a layer's numbers have.
    digits: usize,
    /// How many pieces may lie under a top one.
    pub(super) depths: usize,
    /// How long a list may be, if the rules could make one longer.
    items: Option<usize>,
    /// Of each state.
    pub(super) schemas: Arc<[Schema]>,
    /// As they were when the game was compiled.
    fields: Vec<Register>,
    /// Which of them a move can change. The others are constants of the code, and take no room in a
    /// position.
    pub(super) varies: Vec<bool>,
    /// The rules call `repeats`. Then three more registers hold the two halves of the board's key,
    /// and the line of play.
    pub has_record: bool,
}

impl Layout {
    pub fn new(world: &World, machine: &mut Machine, room: Room) -> Lowered<Self> {
        let geometry = machine.position.geometry();
        if geometry.words() > MOST_WORDS {
            return decline(
                &format!("the board has more than {} cells", MOST_WORDS * 64),
                "use a smaller board",
            );
        }
        let digits = room
            .digits
            .max(digits_for(&machine.position))
            .next_power_of_two();
        if digits > MOST_DIGITS {
            return decline(
                "a layer holds a number beyond 32 bits",
                "keep its numbers smaller",
            );
        }
        let has_piles = world.needs.meets(Effects::PILES) || machine.position.has_piles();
        let depths = if has_piles {
            room.depths
                .max(machine.position.deepest().next_power_of_two())
        } else {
            0
        };
        if depths > MOST_DEPTHS {
            return decline(
                &format!("a pile is more than {MOST_DEPTHS} deep"),
                "keep a count in a layer",
            );
        }
        let mut planner = Planner {
            legend: &world.legend,
            geometry,
            items: room.items,
            has_guessed: false,
        };
        let schemas = schemas(world, machine, &mut planner)?;
        let fields = fields(world, &machine.position, digits, depths, &schemas)?;
        Ok(Self {
            digits,
            depths,
            items: planner.has_guessed.then_some(room.items),
            schemas,
            varies: vec![true; fields.len()],
            fields,
            has_record: world.needs.meets(Effects::REPEATS),
        })
    }

    /// Makes constants of all but those fields, and says whether there are any. A layer's digits
    /// stay together, and the piles stay.
    pub(super) fn keep_only(&mut self, changed: &[bool]) -> bool {
        let fields = || self.fields.iter().zip(changed);
        let in_changed_layer = |field: &Register| {
            field.layer().is_some()
                && fields().any(|(other, &changed)| changed && other.layer() == field.layer())
        };
        self.varies = fields()
            .map(|(field, &changed)| {
                changed || in_changed_layer(field) || matches!(field, Register::Buried(..))
            })
            .collect();
        self.varies.contains(&false)
    }

    pub(super) fn pile_planes(&self) -> PilePlanes {
        let fields = self
            .fields
            .iter()
            .zip(&self.varies)
            .filter(|(_, varies)| **varies);
        let first = fields
            .take_while(|(field, _)| !matches!(field, Register::Buried(..)))
            .count();
        PilePlanes {
            first,
            digits: self.kind_digits(),
            depths: self.depths,
        }
    }

    fn kind_digits(&self) -> usize {
        kind_digits(
            self.fields
                .iter()
                .take_while(|field| matches!(field, Register::Pieces(..)))
                .count(),
        )
    }

    pub(super) fn firsts(&self, position: &Position) -> Firsts {
        let marks = position.kind_count();
        let fences = marks + position.mark_count();
        let buried = fences + position.each_fence().len() * Side::COUNT;
        let layers = buried + self.depths * kind_digits(marks);
        Firsts {
            marks,
            fences,
            buried,
            layers,
            states: layers + position.layers().len() * self.digits,
        }
    }

    /// Those that hold one field of a position: one for each kind of piece, or for each digit.
    #[inline]
    pub(super) fn fields_of(&self, firsts: &Firsts, field: Field) -> Range<usize> {
        let nth = |first: usize, n: usize, count: usize| first + n * count..first + (n + 1) * count;
        match field {
            Field::Pieces => 0..firsts.marks,
            Field::Mark(mark) => nth(firsts.marks, mark.0.into(), 1),
            Field::Fence(fence, side) => nth(firsts.fences, fence.plane(side), 1),
            Field::Buried(depth) => nth(firsts.buried, depth.into(), kind_digits(firsts.marks)),
            Field::Layer(layer) => nth(firsts.layers, layer.into(), self.digits),
            Field::State(_) => 0..0,
        }
    }

    /// The value of each field, if no move changes it.
    pub(super) fn constants(&self) -> impl Iterator<Item = Option<Word>> {
        self.fields
            .iter()
            .zip(&self.varies)
            .map(|(field, varies)| (!varies).then(|| field.word()))
    }

    /// For each register that is part of the board, what each of its words adds to a key.
    pub fn key_factors(&self) -> Vec<[BoardKey; MOST_WORDS]> {
        let mut factors = Vec::new();
        let mut digit = 0;
        let mut last = None;
        for (register, &varies) in self.fields.iter().zip(&self.varies) {
            let field = match *register {
                Register::Pieces(..) => Field::Pieces,
                Register::Marks(field, _) => field,
                Register::Buried(depth, _) => Field::Buried(depth),
                Register::Digits(layer, _) => Field::Layer(layer),
                Register::State(..) => break,
            };
            digit = if last.replace(field) == Some(field) {
                digit + 1
            } else {
                u32::from(field == Field::Pieces)
            };
            // The sign stands for every higher digit too.
            let is_sign = register.layer().is_some() && digit as usize + 1 == self.digits;
            let planes = digit..if is_sign { i64::BITS } else { digit + 1 };
            let of_word = |w: usize| {
                planes.clone().fold(0, |sum: BoardKey, plane| {
                    sum.wrapping_add(factor(field, plane, w as u32))
                })
            };
            if varies {
                factors.push(std::array::from_fn(of_word));
            }
        }
        factors
    }

    /// Tells of each cell in which two positions differ, with its values. Each is given by its word
    /// `w` of register `n`. A piece that replaces another is two changes, to nothing and from
    /// nothing.
    #[inline(always)]
    fn each_change(
        &self,
        words: usize,
        word: impl Fn(usize, usize) -> [u64; 2],
        mut visit: impl FnMut(Field, Index, [i64; 2]),
    ) {
        let mut fields = self.fields.iter().zip(&self.varies);
        let mut n = 0;
        while let Some((register, varies)) = fields.next() {
            let (field, worth, count) = match *register {
                _ if !varies => continue,
                Register::Pieces(piece, _) => (Field::Pieces, i64::from(piece.0), 1),
                Register::Marks(field, _) => (field, 1, 1),
                Register::Buried(depth, _) => (Field::Buried(depth), 1, self.kind_digits()),
                Register::Digits(layer, _) => (Field::Layer(layer), 1, self.digits),
                Register::State(..) => return,
            };
            if count > 1 {
                fields.nth(count - 2);
            }
            for w in 0..words {
                let mut changed = (n..n + count)
                    .map(|n| word(n, w))
                    .fold(0, |changed, [old, new]| changed | old ^ new);
                while changed != 0 {
                    let bit = changed.trailing_zeros();
                    let value = |side: usize| {
                        let value = (0..count).fold(0, |value, digit| {
                            value | (word(n + digit, w)[side] >> bit & 1) << digit
                        }) as i64;
                        if let Field::Layer(_) = field {
                            value << (64 - count) >> (64 - count)
                        } else {
                            value * worth
                        }
                    };
                    visit(field, w as Index * 64 + bit, [value(0), value(1)]);
                    changed &= changed - 1;
                }
            }
            n += count;
        }
    }

    /// Turns the position that has the `old` registers into the one that has the `new`. Every field
    /// has one.
    pub fn write(&self, position: &mut Position, old: &[Word], new: &[Word]) {
        let geometry = position.geometry();
        self.write_board(position, |n, w| [old[n][w], new[n][w]]);
        let words = self.fields.iter().zip(new);
        let mut atoms =
            words.filter_map(|(field, word)| Some(field.atom()?.decode(word, geometry)));
        for (slot, schema) in self.schemas.iter().enumerate() {
            position.assign(slot, schema.join(&mut atoms));
        }
    }

    /// The same, but for the states. It is given the old and the new word `w` of register `n`.
    #[inline]
    pub(super) fn write_board(
        &self,
        position: &mut Position,
        word: impl Fn(usize, usize) -> [u64; 2],
    ) {
        self.each_change(
            position.geometry().words(),
            word,
            |field, index, [was, value]| {
                if field != Field::Pieces || value != 0 || position.get(field, index) == was {
                    position.set(field, index, value);
                }
            },
        );
    }

    /// Makes some changes of a position in its registers, if they fit. Every field has one.
    pub fn update(
        &self,
        world: &World,
        position: &Position,
        changes: &[Change],
        registers: &mut [Word],
    ) -> Option<()> {
        let firsts = self.firsts(position);
        for &Change { field, index, was } in changes {
            let value = position.get(field, index);
            let fits = match field {
                Field::Buried(depth) => usize::from(depth) < self.depths,
                Field::Layer(_) => Interval::new(NONE, value, value).width() <= self.digits,
                _ => true,
            };
            fits.then_some(())?;
            for (digit, n) in (0..).zip(self.fields_of(&firsts, field)) {
                let differs = match field {
                    Field::Pieces => (was == digit + 1) != (value == digit + 1),
                    _ => (was ^ value) >> digit & 1 != 0,
                };
                registers[n][index as usize / 64] ^= u64::from(differs) << (index % 64);
            }
        }
        let states = state_registers(world, position, &self.schemas).ok()?;
        for (register, state) in registers.iter_mut().rev().zip(states.iter().rev()) {
            *register = state.word();
        }
        Some(())
    }

    /// The room to try next, if a layer, a list or a pile may have outgrown this.
    pub fn wider(&self) -> Option<Room> {
        let is_digit =
            |(field, &varies): (&Register, &bool)| varies && matches!(field, Register::Digits(..));
        let has_layers = self.fields.iter().zip(&self.varies).any(is_digit);
        let digits = Some(2 * self.digits).filter(|&digits| has_layers && digits <= MOST_DIGITS);
        let items = self
            .items
            .map(|items| 2 * items)
            .filter(|&items| items <= MOST_ITEMS);
        let depths = Some(2 * self.depths).filter(|depths| (1..=MOST_DEPTHS).contains(depths));
        digits.or(items).or(depths).map(|_| Room {
            digits: digits.unwrap_or(self.digits),
            items: items.or(self.items).unwrap_or(Room::default().items),
            depths: depths.unwrap_or(self.depths),
        })
    }

    /// Of all the states together.
    pub(super) fn atom_count(&self) -> usize {
        self.schemas.iter().map(Schema::width).sum()
    }

    pub fn len(&self) -> usize {
        self.varies.iter().filter(|&&varies| varies).count() + if self.has_record { 3 } else { 0 }
    }

    /// The register of a state that is an int, or else its value, if no move changes it.
    pub fn int_state(&self, slot: usize) -> Result<usize, i64> {
        let before: usize = self.schemas[..slot].iter().map(Schema::width).sum();
        let at = self
            .fields
            .iter()
            .filter(|field| field.atom().is_none())
            .count()
            + before;
        if self.varies[at] {
            Ok(self.varies[..at].iter().filter(|&&varies| varies).count())
        } else {
            Err(self.fields[at].word()[0] as i64)
        }
    }

    /// Those of a position, unless it has a value with no compiled form, or differs in a constant.
    pub fn registers(&self, world: &World, position: &Position) -> Option<Vec<Word>> {
        if digits_for(position) > self.digits || position.deepest() > self.depths {
            return None;
        }
        let fields = fields(world, position, self.digits, self.depths, &self.schemas).ok()?;
        let mut registers = Vec::new();
        for ((field, was), &varies) in fields.iter().zip(&self.fields).zip(&self.varies) {
            if varies {
                registers.push(field.word())
            } else {
                (field == was).then_some(())?
            }
        }
        if self.has_record {
            let key = position.record.as_ref()?.key();
            registers.extend([key as i64, (key >> 64) as i64, 0].map(int_word));
        }
        Some(registers)
    }

    /// Makes a program's first inputs its position.
    pub(super) fn read(&self, lowering: &mut Lowering) {
        lowering.schemas = self.schemas.clone();
        let graph = &mut lowering.graph;
        let board = &mut lowering.board;
        graph.position = self.len();
        let mut register = 0;
        for (field, &varies) in self.fields.iter().zip(&self.varies) {
            match field {
                Register::Pieces(_, word) => board.pieces.push(Set::fixed(if varies {
                    graph.plane(register)
                } else {
                    graph.constant(*word)
                })),
                Register::Marks(_, word) => board.marks.push(Set::fixed(if varies {
                    graph.input(register, false)
                } else {
                    graph.constant(*word)
                })),
                Register::Buried(depth, _) => {
                    board
                        .buried
                        .planes
                        .resize(usize::from(*depth) + 1, Vec::new());
                    board.buried.planes[usize::from(*depth)].push(graph.input(register, false));
                }
                Register::Digits(layer, word) => {
                    board.layers.resize(usize::from(*layer) + 1, Vec::new());
                    board.layers[usize::from(*layer)].push(if varies {
                        graph.input(register, false)
                    } else {
                        graph.constant(*word)
                    })
                }
                Register::State(atom, word) if !varies => board
                    .states
                    .push(Sym::Const(atom.decode(word, graph.geometry))),
                Register::State(atom, _) => {
                    let node = match atom {
                        Primitive::Int(_) | Primitive::OneOf(_) => graph.int_input(register),
                        Primitive::Bool | Primitive::Cell | Primitive::Cells => {
                            graph.input(register, *atom == Primitive::Bool)
                        }
                    };
                    let option = |(code, value): (i64, &Value)| {
                        let code = graph.int(code);
                        (graph.same(node, code), value.clone())
                    };
                    board.states.push(match atom {
                        &Primitive::Int([low, high]) => Sym::Int(Interval::new(node, low, high)),
                        Primitive::Bool => Sym::Bool(node),
                        Primitive::Cell => Sym::Cell(CellSym::Fixed(node)),
                        Primitive::OneOf(values) => {
                            Sym::OneOf((0..).zip(values.iter()).map(option).collect())
                        }
                        Primitive::Cells => Sym::Cells(Set::fixed(node)),
                    });
                }
            }
            register += usize::from(varies);
        }
    }

    /// A node for each field of the position as it stands. An atom that has changed since `before`
    /// is checked to fit.
    pub(super) fn nodes(
        &self,
        lowering: &mut Lowering,
        before: Option<&[Node]>,
    ) -> Lowered<Vec<Node>> {
        let board = lowering.board.clone();
        let mut nodes = board.planes();
        for (value, atom) in board
            .states
            .iter()
            .zip(self.fields.iter().filter_map(Register::atom))
        {
            let (node, fits) = if self.varies[nodes.len()] {
                atom_node(lowering, atom, value)?
            } else {
                (NONE, TRUE)
            };
            let has_changed = before.is_some_and(|before| before[nodes.len()] != node);
            if has_changed || fits == NONE || matches!(atom, Primitive::OneOf(_)) {
                let unfit = lowering.graph.not(fits);
                lowering.may_fail_if(unfit);
            }
            nodes.push(node);
        }
        Ok(nodes)
    }
}

/// The register of an atom, and where its value fits there.
fn atom_node(lowering: &mut Lowering, atom: &Primitive, value: &Sym) -> Lowered<(Node, Node)> {
    Ok(match atom {
        Primitive::Bool => (lowering.truth(value), TRUE),
        Primitive::Cell => (
            lowering.spot(value).map(|spot| lowering.only(spot))?.base,
            TRUE,
        ),
        Primitive::Cells => (lowering.set(value)?.base, TRUE),
        Primitive::Int(range) => {
            let [low, high] = range.map(|end| Sym::Const(Value::Int(end)));
            (
                lowering.number(value).node,
                lowering.in_range(value, &low, &high),
            )
        }
        Primitive::OneOf(values) => lowering.options(value)?.into_iter().fold(
            (NONE, TRUE),
            |(node, fits), (chosen, value)| {
                let graph = &mut lowering.graph;
                let Some(code) = values.iter().position(|known| *known == value) else {
                    return (node, graph.without(fits, chosen));
                };
                let code = graph.int(code as i64);
                (graph.select(chosen, code, node), fits)
            },
        ),
    })
}

/// A scalar or a set is one atom, whatever the rules do with it. Any other state is laid out by its
/// bound.
fn schemas(world: &World, machine: &mut Machine, planner: &mut Planner) -> Lowered<Arc<[Schema]>> {
    let is_plain = |ty: Type| Scalar::of(ty).is_some() || ty == Type::Cells;
    let values: Vec<Value> = (0..world.states.len())
        .map(|slot| world.state(&machine.position, slot))
        .collect();
    let analysis = world
        .states
        .iter()
        .any(|state| !is_plain(state.ty))
        .then(|| BoundsAnalysis::new(world, machine));
    let mut schemas = Vec::new();
    let mut atoms = 0_usize;
    for (slot, (state, value)) in world.states.iter().zip(values).enumerate() {
        let bound = match &analysis {
            Some(analysis) if !is_plain(state.ty) => analysis.state(slot),
            _ => Some(&Bound::Any),
        };
        let schema = match bound {
            Some(bound) => planner.schema(state.ty, bound, &[value]),
            None => Ok(Schema::Fixed(value)),
        };
        let is_small = |schema: &Schema| {
            is_plain(state.ty) || atoms.saturating_add(schema.width()) <= MOST_ATOMS
        };
        match schema.and_then(|schema| {
            if is_small(&schema) {
                Ok(schema)
            } else {
                Err("too many values")
            }
        }) {
            Ok(schema) => {
                atoms += schema.width();
                schemas.push(schema);
            }
            Err(what) => {
                return decline(
                    &format!("the state `{}` holds {what}", state.name),
                    "keep what belongs to cells in a mark or a layer, and give a map all its keys from the start",
                );
            }
        }
    }
    Ok(schemas.into())
}

/// A register for each kind of piece, each mark, each side of a fence, each digit of the piles and
/// of the layers, and each atom of a state.
fn fields(
    world: &World,
    position: &Position,
    digits: usize,
    depths: usize,
    schemas: &[Schema],
) -> Lowered<Vec<Register>> {
    let geometry = position.geometry();
    let ones = |field: Field, digit: usize| {
        let cells = geometry
            .indices()
            .filter(|&index| position.get(field, index) >> digit & 1 != 0);
        word_of(&CellSet::of(geometry, cells))
    };
    let mut registers = Vec::new();
    for piece in world.legend.each_piece() {
        registers.push(Register::Pieces(
            piece,
            word_of(&position.holding(Kinds::of(piece))),
        ));
    }
    for field in position.fields() {
        match field {
            Field::Mark(mark) => {
                registers.push(Register::Marks(field, word_of(&position.marked(mark))))
            }
            Field::Fence(fence, side) => registers.push(Register::Marks(
                field,
                word_of(&position.fenced(fence, side)),
            )),
            Field::Pieces | Field::Buried(_) | Field::Layer(_) | Field::State(_) => {}
        }
    }
    let deepest = position.deepest();
    for depth in 0..depths as u16 {
        for digit in 0..kind_digits(world.legend.pieces.len()) {
            let word = if usize::from(depth) < deepest {
                ones(Field::Buried(depth), digit)
            } else {
                Word::default()
            };
            registers.push(Register::Buried(depth, word));
        }
    }
    for layer in 0..position.layers().len() as u16 {
        registers.extend(
            (0..digits).map(|digit| Register::Digits(layer, ones(Field::Layer(layer), digit))),
        );
    }
    registers.extend(state_registers(world, position, schemas)?);
    Ok(registers)
}

/// How many binary digits the number of any of so many kinds takes.
fn kind_digits(kinds: usize) -> usize {
    kinds.max(1).ilog2() as usize + 1
}

fn digits_for(position: &Position) -> usize {
    let numbers = position.layers().flat_map(|layer| layer.0.numbers());
    numbers
        .map(|&number| Interval::new(NONE, number, number).width())
        .max()
        .unwrap_or(0)
}

fn state_registers(
    world: &World,
    position: &Position,
    schemas: &[Schema],
) -> Lowered<Vec<Register>> {
    let geometry = position.geometry();
    let mut registers = Vec::new();
    for (slot, schema) in schemas.iter().enumerate() {
        let mut values = Vec::new();
        let encode = |(atom, value): (Primitive, &Value)| {
            atom.encode(value, geometry)
                .map(|word| Register::State(atom, word))
        };
        let encoded = schema
            .split(&world.state(position, slot), geometry, &mut values)
            .and_then(|()| {
                schema
                    .atoms()
                    .into_iter()
                    .zip(&values)
                    .map(encode)
                    .collect::<Option<Vec<_>>>()
            });
        let Some(encoded) = encoded else {
            return decline(
                &format!(
                    "the state `{}` has a value with no compiled form",
                    world.states[slot].name
                ),
                "keep an int within 30 bits, a cell on the board and a direction to one step",
            );
        };
        registers.extend(encoded);
    }
    Ok(registers)
}
