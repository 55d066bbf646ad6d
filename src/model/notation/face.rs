//! All that is drawn on one cell.

use smallvec::SmallVec;

use super::{Content, Legend};
use crate::model::grid::Index;
use crate::model::position::Position;

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Face {
    pub content: Content,
    /// Each layer whose number here is not the one that it was declared with, and that number.
    pub numbers: SmallVec<[(u16, i64); 1]>,
}

impl From<Content> for Face {
    fn from(content: Content) -> Self {
        Self {
            content,
            numbers: SmallVec::new(),
        }
    }
}

impl Face {
    pub fn at(legend: &Legend, position: &Position, index: Index) -> Self {
        let numbers = (0..)
            .zip(position.layers())
            .filter_map(|(slot, (layer, declared))| {
                Some((slot, layer.numbers()[index as usize])).filter(|found| found.1 != declared)
            });
        Self {
            content: legend.visible(Content::at(position, index)),
            numbers: numbers.collect(),
        }
    }

    pub fn of_number(number: i64) -> Self {
        Self {
            content: Content::EMPTY,
            numbers: [(0, number)].into(),
        }
    }

    pub fn is_blank(&self) -> bool {
        self.content == Content::EMPTY && self.numbers.is_empty()
    }

    /// Its numbers in those layers, with a `.` for each that is as declared: `5/.`.
    pub fn numbers_in(&self, layers: impl Iterator<Item = u16>) -> String {
        let number = |layer| {
            self.numbers
                .iter()
                .find(|own| own.0 == layer)
                .map_or(".".into(), |own| own.1.to_string())
        };
        layers.map(number).collect::<Vec<_>>().join("/")
    }

    /// `box on goal, weight 3`.
    pub fn describe(&self, legend: &Legend) -> String {
        let numbers = self
            .numbers
            .iter()
            .map(|&(layer, number)| format!(", {} {number}", legend.layer_name(layer)));
        legend.describe(self.content) + &numbers.collect::<String>()
    }
}
