//! All that is drawn on one cell.

use smallvec::SmallVec;

use super::{Content, Legend};
use crate::model::grid::Index;
use crate::model::grid::{Piece, Side};
use crate::model::position::Fences;
use crate::model::position::Position;

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Face {
    pub content: Content,
    /// Top first.
    pub buried: Vec<Piece>,
    pub fences: Fences,
    /// Each layer whose number here is not the one that it was declared with, and that number.
    pub numbers: SmallVec<[(u16, i64); 1]>,
}

impl From<Content> for Face {
    fn from(content: Content) -> Self {
        Self {
            content,
            buried: Vec::new(),
            fences: Fences::default(),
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
        let content = legend.visible(Content::at(position, index));
        let is_shown = |&piece: &Piece| !legend.style(super::Subject::Piece(piece)).hidden;
        let buried = position
            .buried(index)
            .iter()
            .copied()
            .filter(is_shown)
            .collect();
        Self {
            content,
            buried,
            fences: legend.visible_fences(position.fences(index)),
            numbers: numbers.collect(),
        }
    }

    /// With what its style hides.
    pub fn whole(position: &Position, index: Index) -> Self {
        Self::at(&Legend::default(), position, index)
    }

    /// As a diagram has it: with what is hidden, and without numbers.
    pub fn in_diagram(position: &Position, index: Index) -> Self {
        Self {
            buried: position.buried(index).into(),
            fences: position.fences(index),
            ..Content::at(position, index).into()
        }
    }

    pub fn entry<'l>(&self, legend: &'l Legend) -> std::borrow::Cow<'l, str> {
        legend.entry(self.content, &self.buried)
    }

    pub fn of_number(number: i64) -> Self {
        Self {
            numbers: [(0, number)].into(),
            ..Content::EMPTY.into()
        }
    }

    pub fn is_blank(&self) -> bool {
        self.content == Content::EMPTY
            && self.numbers.is_empty()
            && self.fences.is_empty()
            && self.buried.is_empty()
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
        let mut words = legend.describe(self.content);
        if !self.buried.is_empty() {
            let under: Vec<&str> = self
                .buried
                .iter()
                .map(|&piece| legend.piece_name(piece))
                .collect();
            words += &format!(" over {}", under.join(" "));
        }
        for side in Side::all() {
            for fence in self.fences.on(side) {
                words += &format!(", {} toward {}", legend.fence_name(fence), side.dir());
            }
        }
        words + &numbers.collect::<String>()
    }
}
