//! Fills the planes of an observation.

use super::form::Sight;
use super::source::Source;
use super::{Fact, Part, Tensor, after, place_of};
use crate::base::diagnostic::{Code, Problem};
use crate::engine::eval::{Eval, Evaluator};
use crate::engine::view::{Secret, Standing};
use crate::engine::world::{Out, World};

use crate::model::position::{Field, Outcome};

/// What an observation can be made of.
pub(crate) trait Number: Copy + Send + From<bool> + TryFrom<i64> {}

impl<T: Copy + Send + From<bool> + TryFrom<i64>> Number for T {}

/// A value has no place in its planes.
pub(super) struct Unfit;

#[inline]
pub(super) fn number<T: Number>(number: i64) -> Result<T, Unfit> {
    T::try_from(number).map_err(|_| Unfit)
}

/// Who looks, and how the game stands.
#[derive(Clone, Copy)]
pub(crate) struct Scene {
    pub viewer: u8,
    pub turn: u8,
    pub is_chance: bool,
    pub outcome: Option<Outcome>,
}

/// Makes an entry of each bit.
#[inline]
pub(crate) fn spread<T: Copy + From<bool>>(words: &[u64], entries: &mut [T]) {
    static BITS: [[bool; 8]; 256] = {
        let mut bits = [[false; 8]; 256];
        let mut n = 0;
        while n < 8 * 256 {
            bits[n / 8][n % 8] = (n / 8) >> (n % 8) & 1 != 0;
            n += 1;
        }
        bits
    };
    let eight = |bits: u64| std::array::from_fn(|n| T::from(BITS[bits as usize % 256][n]));
    let (whole, rest) = entries.as_chunks_mut::<64>();
    let mut last = words.get(whole.len()).copied().unwrap_or(0);
    for (entries, word) in whole.iter_mut().zip(words) {
        for (n, entries) in entries.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            *entries = eight(word >> (8 * n));
        }
    }
    let count = rest.len();
    let Some(entries) = rest.last_chunk_mut::<8>() else {
        for (n, entry) in rest.iter_mut().enumerate() {
            *entry = (last >> n & 1 != 0).into();
        }
        return;
    };
    *entries = eight(last >> (count - 8));
    for entries in rest.as_chunks_mut::<8>().0 {
        *entries = eight(last);
        last >>= 8;
    }
}

impl Tensor {
    /// All but the last planes, which are [`Self::paint_standing`]'s.
    #[inline]
    pub fn paint_position<T: Number>(
        &self,
        world: &World,
        source: &impl Source,
        viewer: u8,
        entries: &mut [T],
    ) -> Result<(), Problem> {
        let size = self.geometry.size();
        let mut first = 0;
        for (part, count) in &self.parts {
            let planes = &mut entries[first * size..][..count * size];
            match part {
                Part::Pieces(kinds) => source.pieces(kinds[usize::from(viewer)], planes),
                Part::Flags(field) => source.flags(*field, planes),
                _ => self
                    .paint_numbers(part, world, source, viewer, planes)
                    .map_err(|Unfit| self.unfit(world, part, first))?,
            }
            first += count;
        }
        Ok(())
    }

    /// The entries of the last planes, which say who looks and how the game stands.
    pub fn paint_standing<T: Number>(
        &self,
        world: &World,
        scene: Scene,
    ) -> Result<Vec<T>, Problem> {
        let place = |player: u8| i64::from(place_of(world, scene.viewer, player));
        let mut entries = Vec::new();
        for fact in &self.facts {
            let everywhere = match fact {
                Fact::Viewer => scene.viewer.into(),
                Fact::Mover if scene.outcome.is_some() || scene.is_chance && world.has_secrets => 0,
                Fact::Mover => 1 + place(scene.turn),
                Fact::Chance => scene.is_chance.into(),
                Fact::Result => match scene.outcome {
                    None => 0,
                    Some(Outcome::Won(team)) => {
                        1 + world.members(team).map(place).min().unwrap_or(0)
                    }
                    Some(Outcome::Lost(team)) if team == world.team_of(scene.viewer) => {
                        i64::from(world.turns()) + 2
                    }
                    Some(_) => i64::from(world.turns()) + 1,
                },
            };
            let entry =
                number(everywhere).map_err(|Unfit| does_not_fit("the number of a player"))?;
            entries.resize(entries.len() + self.geometry.size(), entry);
        }
        Ok(entries)
    }

    #[inline(never)]
    fn paint_numbers<T: Number>(
        &self,
        part: &Part,
        world: &World,
        source: &impl Source,
        viewer: u8,
        planes: &mut [T],
    ) -> Result<(), Unfit> {
        planes.fill(false.into());
        match part {
            &Part::Buried(depth) if usize::from(depth) < source.depths() => {
                let numbers = &self.kind_numbers[usize::from(viewer)];
                paint_field(
                    source,
                    Field::Buried(depth),
                    |kind| numbers[kind as usize],
                    planes,
                )?;
            }
            &Part::Layer(layer) => {
                paint_field(source, Field::Layer(layer), |number| number, planes)?
            }
            Part::State {
                slot,
                form,
                is_hidden,
            } => {
                let (flag, planes) =
                    planes.split_at_mut(usize::from(*is_hidden) * self.geometry.size());
                let sight = |hidden_keys| Sight {
                    world,
                    geometry: self.geometry,
                    viewer,
                    hidden_keys,
                };
                match source.secret(*slot) {
                    Secret::Whole => flag.fill(true.into()),
                    Secret::Keys(keys) => {
                        form.paint(&source.state(world, *slot), sight(Some(keys)), planes)?
                    }
                    Secret::Nothing => {
                        form.paint(&source.state(world, *slot), sight(None), planes)?
                    }
                }
            }
            &Part::Out(place) => {
                let out = world
                    .order
                    .map_or(0, |order| source.state(world, order.out).word());
                planes.fill(Out(out).has(after(world, viewer, place)).into());
            }
            Part::Pieces(_) | Part::Flags(_) | Part::Buried(_) => {}
        }
        Ok(())
    }

    #[cold]
    fn unfit(&self, world: &World, part: &Part, plane: usize) -> Problem {
        let name = if let Part::State { slot, .. } = part {
            &world.states[*slot].name
        } else {
            &self.planes[plane].name
        };
        does_not_fit(&format!("`{name}` has a value that"))
    }
}

fn paint_field<T: Number>(
    source: &impl Source,
    field: Field,
    shown: impl Fn(i64) -> i64,
    plane: &mut [T],
) -> Result<(), Unfit> {
    let mut painted = Ok(());
    source.numbers(field, |index, value| match number(shown(value)) {
        Ok(value) => plane[index as usize] = value,
        Err(unfit) => painted = Err(unfit),
    });
    painted
}

fn does_not_fit(what: &str) -> Problem {
    Problem::new(Code::BadValue, format!("{what} does not fit in an observation"))
        .help("the planes hold what play can reach from the start; of what grows without end, 64 items or one for each cell, or 4096 bytes as printed: keep only the latest")
}

impl Evaluator<'_> {
    /// A player's observation of the position.
    pub fn observe_planes<T: Number>(
        &mut self,
        tensor: &Tensor,
        viewer: u8,
        entries: &mut [T],
    ) -> Eval<()> {
        let scene = Scene {
            viewer,
            turn: self.machine.position.turn,
            outcome: self.outcome()?,
            is_chance: self.is_chance_due()?,
        };
        self.paint(tensor, scene, entries)
    }

    /// The same, where it is known how the game stands.
    pub fn paint<T: Number>(
        &mut self,
        tensor: &Tensor,
        scene: Scene,
        entries: &mut [T],
    ) -> Eval<()> {
        let position = &self.machine.position;
        if position.geometry() != tensor.board {
            return Err(does_not_fit("a board of another shape").into());
        }
        let view = self.view_with(scene.viewer, Standing::ToMove(scene.turn))?;
        if view.position.deepest() > usize::from(tensor.depths) {
            return Err(does_not_fit(&format!("a pile of more than {}", tensor.depths + 1)).into());
        }
        let standing = tensor.paint_standing(self.world, scene)?;
        let (entries, last) = entries.split_at_mut(entries.len() - standing.len());
        last.copy_from_slice(&standing);
        Ok(tensor.paint_position(self.world, &view, scene.viewer, entries)?)
    }
}
