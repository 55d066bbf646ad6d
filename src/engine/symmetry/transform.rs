//! The image of a position when its board is turned or mirrored.

use crate::engine::world::World;
use crate::model::grid::{CellSet, Dir, Geometry, Index};
use crate::model::position::{Field, Position};
use crate::model::value::Value;

pub(super) struct Transform {
    geometry: Geometry,
    /// Its place among the lattice's images.
    n: usize,
    /// The image of each index. A hole is its own.
    pub cells: Vec<Index>,
}

impl Transform {
    /// `None` unless it maps the board onto itself.
    pub fn new(geometry: Geometry, n: usize) -> Option<Self> {
        let mut transform = Self {
            geometry,
            n,
            cells: (0..geometry.size() as Index).collect(),
        };
        let from_corner = |index: Index| {
            let (column, line) = geometry.coordinates(index);
            Dir::new(column.into(), -i64::from(line))
        };
        let places: Vec<Dir> = geometry.indices().map(from_corner).collect::<Option<_>>()?;
        let images: Vec<Dir> = places.iter().map(|&place| transform.dir(place)).collect();
        let corner = |dirs: &[Dir]| {
            Some((
                dirs.iter().map(|dir| dir.right).min()?,
                dirs.iter().map(|dir| dir.up).max()?,
            ))
        };
        let (left, top) = corner(&places)?;
        let (image_left, image_top) = corner(&images)?;
        for (index, image) in geometry.indices().zip(images) {
            let column = u32::try_from(image.right - image_left + left)
                .ok()
                .filter(|&column| column < geometry.width)?;
            let line = u32::try_from(image_top - image.up - top)
                .ok()
                .filter(|&line| line < geometry.height)?;
            transform.cells[index as usize] =
                Some(geometry.at(column, line)).filter(|&image| geometry.has(image))?;
        }
        Some(transform)
    }

    pub fn name(&self) -> String {
        let turns = self.geometry.lattice().orthogonal().len();
        match (self.n >= turns, self.n % turns * 360 / turns) {
            (false, 0) => "identity".into(),
            (false, degrees) => format!("turn {degrees}"),
            (true, 0) => "mirror".into(),
            (true, degrees) => format!("mirror, turn {degrees}"),
        }
    }

    pub fn dir(&self, dir: Dir) -> Dir {
        self.geometry
            .lattice()
            .images(dir)
            .map_or(dir, |images| images[self.n])
    }

    pub fn value(&self, value: &Value) -> Value {
        let geometry = self.geometry;
        let image = |index: Index| self.cells[index as usize];
        match value {
            &Value::Cell(cell) => Value::Cell(
                geometry
                    .index(cell)
                    .map_or(cell, |index| geometry.cell(image(index))),
            ),
            &Value::Dir(dir) => Value::Dir(self.dir(dir)),
            Value::Cells(cells) => Value::cells(CellSet::of(
                geometry,
                cells.carried_to(geometry).iter().map(image),
            )),
            Value::List(items) => Value::list(items.iter().map(|item| self.value(&item))),
            Value::Tuple(parts) => Value::tuple(parts.iter().map(|part| self.value(part))),
            Value::Map(map) => Value::map(
                map.unordered()
                    .map(|(key, value)| (self.value(&key), self.value(value))),
            ),
            _ => value.clone(),
        }
    }

    pub fn position(&self, world: &World, position: &Position) -> Position {
        let mut image = position.snapshot();
        for field in position
            .fields()
            .filter(|field| field.is_on_cells() && !matches!(field, Field::Buried(_)))
        {
            let to = match field {
                Field::Fence(fence, side) => self
                    .geometry
                    .lattice()
                    .side(self.dir(side.dir()))
                    .map(|side| Field::Fence(fence, side)),
                _ => Some(field),
            };
            for (index, to) in self
                .geometry
                .indices()
                .filter_map(|index| Some((index, to?)))
            {
                match field {
                    Field::Pieces if position.has_piles() => {
                        image.set_pile(self.cells[index as usize], &position.pile(index))
                    }
                    _ => image.set(to, self.cells[index as usize], position.get(field, index)),
                }
            }
        }
        for slot in 0..world.states.len() {
            image.assign(slot, self.value(&world.state(position, slot)));
        }
        image.forget();
        image
    }
}
