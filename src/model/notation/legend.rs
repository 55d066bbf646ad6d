//! The names of pieces, marks and layers, and the characters that stand for them.

use super::{Style, Subject};
use crate::model::grid::{Fence, Lattice, Side};
use crate::model::grid::{Index, Mark, Piece};
use crate::model::position::Position;
use crate::model::position::{Fences, Stock};

/// All that one cell holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Content {
    pub piece: Piece,
    /// A bit for each mark.
    pub marks: u64,
}

impl Content {
    pub const EMPTY: Self = Self {
        piece: Piece::NONE,
        marks: 0,
    };

    pub fn at(position: &Position, index: Index) -> Self {
        Self {
            piece: position.piece(index),
            marks: position.marks(index),
        }
    }

    pub fn each_mark(self) -> impl Iterator<Item = Mark> {
        (0..64 - self.marks.leading_zeros() as u8)
            .filter(move |mark| self.marks >> mark & 1 != 0)
            .map(Mark)
    }
}

#[derive(Clone, Default, Debug)]
pub(crate) struct Legend {
    /// Each kind's name and the main piece of its owner, which may be itself.
    pub pieces: Vec<(String, Piece)>,
    pub marks: Vec<String>,
    /// Each kind's name and symbol. One kind may have none, and is drawn as lines.
    pub fences: Vec<(String, Option<String>)>,
    pub layers: Vec<String>,
    /// In the order of declaration.
    pub symbols: Vec<(String, Content)>,
    pub styles: Vec<(Subject, Style)>,
    /// The game has declared no board and speaks of no cell, so a blank board is not drawn.
    pub boardless: bool,
}

impl Legend {
    pub fn piece_name(&self, piece: Piece) -> &str {
        self.pieces
            .get(piece.number().wrapping_sub(1))
            .map_or("none", |kind| &kind.0)
    }

    pub fn mark_name(&self, mark: Mark) -> &str {
        self.marks
            .get(usize::from(mark.0))
            .map_or("?", String::as_str)
    }

    pub fn fence_name(&self, fence: Fence) -> &str {
        self.fences
            .get(usize::from(fence.0))
            .map_or("?", |kind| &kind.0)
    }

    pub fn fence_symbol(&self, fence: Fence, lattice: Lattice, side: Side) -> &str {
        self.fences[usize::from(fence.0)]
            .1
            .as_deref()
            .unwrap_or_else(|| super::frame::stroke_across(lattice, side))
    }

    pub fn fence_drawn_as(&self, symbol: &str) -> Option<Fence> {
        let with = |wanted: Option<&str>| {
            self.fences
                .iter()
                .position(|kind| kind.1.as_deref() == wanted)
        };
        let is_line = ["-", "_", "|", "/", "\\"].contains(&symbol);
        with(Some(symbol))
            .or_else(|| with(None).filter(|_| is_line))
            .map(|kind| Fence(kind as u8))
    }

    pub fn visible_fences(&self, mut fences: Fences) -> Fences {
        for (subject, _) in self.styles.iter().filter(|styled| styled.1.hidden) {
            if let Subject::Fence(fence) = *subject {
                Side::all().for_each(|side| fences.set(fence, side, false));
            }
        }
        fences
    }

    pub fn stock(&self) -> Stock {
        Stock {
            pieces: self.pieces.len(),
            marks: self.marks.len(),
            fences: self.fences.len(),
        }
    }

    /// What a pile is written in: the first brackets that are no symbols.
    pub fn brackets(&self) -> [&'static str; 2] {
        let pairs = [["[", "]"], ["(", ")"], ["{", "}"], ["<", ">"]];
        pairs
            .into_iter()
            .find(|pair| pair.iter().all(|bracket| self.claimed(bracket).is_none()))
            .unwrap_or(["⟦", "⟧"])
    }

    /// A cell's symbol; or its pile, bottom first, in brackets.
    pub fn entry(&self, content: Content, buried: &[Piece]) -> std::borrow::Cow<'_, str> {
        if buried.is_empty() {
            return self.symbol(content).into();
        }
        let [open, close] = self.brackets();
        let under: String = buried
            .iter()
            .rev()
            .map(|&piece| self.symbol(Content { piece, marks: 0 }))
            .collect();
        format!("{open}{under}{}{close}", self.symbol(content)).into()
    }

    /// Whether a board is drawn as hexagons, which one of squares may be by its style.
    pub fn looks_hexagonal(&self, lattice: Lattice) -> bool {
        lattice == Lattice::Hexagons || self.style(Subject::Board).shape == Some(super::Shape::Hex)
    }

    pub fn layer_name(&self, layer: u16) -> &str {
        self.layers
            .get(usize::from(layer))
            .map_or("?", String::as_str)
    }

    pub fn style(&self, subject: Subject) -> &Style {
        self.styles
            .iter()
            .find(|styled| styled.0 == subject)
            .map_or(&Style::PLAIN, |styled| &styled.1)
    }

    pub fn draws_board(&self, position: &Position) -> bool {
        let is_used = |index| Content::at(position, index) != Content::EMPTY;
        !self.boardless || position.geometry().indices().any(is_used)
    }

    /// Without what is `hidden`.
    pub fn visible(&self, content: Content) -> Content {
        self.styles
            .iter()
            .filter(|styled| styled.1.hidden)
            .fold(content, |content, styled| match styled.0 {
                Subject::Piece(piece) if piece == content.piece => Content {
                    piece: Piece::NONE,
                    ..content
                },
                Subject::Mark(mark) => Content {
                    marks: content.marks & !(1 << mark.0),
                    ..content
                },
                _ => content,
            })
    }

    pub fn each_piece(&self) -> impl Iterator<Item = Piece> + use<> {
        (1..=self.pieces.len() as u8).map(Piece)
    }

    pub fn owner(&self, piece: Piece) -> Piece {
        self.pieces
            .get(piece.number().wrapping_sub(1))
            .map_or(Piece::NONE, |kind| kind.1)
    }

    /// What something has claimed a character for.
    pub fn claimed(&self, symbol: &str) -> Option<Content> {
        self.symbols
            .iter()
            .find(|entry| entry.0 == symbol)
            .map(|entry| entry.1)
    }

    /// What a character in a diagram stands for.
    pub fn content(&self, symbol: &str) -> Option<Content> {
        self.claimed(symbol)
            .or((symbol == "." || symbol == self.symbol(Content::EMPTY)).then_some(Content::EMPTY))
    }

    /// The character that is printed: the content's own, else that of its piece, else that of its
    /// first mark.
    pub fn symbol(&self, content: Content) -> &str {
        let declared = |content| {
            self.symbols
                .iter()
                .find(|entry| entry.1 == content)
                .map(|entry| entry.0.as_str())
        };
        let first_mark = content.marks & content.marks.wrapping_neg();
        let simpler = Content {
            marks: if content.piece == Piece::NONE {
                first_mark
            } else {
                0
            },
            ..content
        };
        let unclaimed = || {
            [".", "-", "_", "~", "·"]
                .into_iter()
                .find(|symbol| self.claimed(symbol).is_none())
        };
        declared(content)
            .or_else(|| declared(simpler))
            .or_else(unclaimed)
            .unwrap_or(" ")
    }

    /// `box on goal`, `goal`, `empty`.
    pub fn describe(&self, content: Content) -> String {
        let marks = content
            .each_mark()
            .map(|mark| self.mark_name(mark))
            .collect::<Vec<_>>()
            .join(" and ");
        match (content.piece, marks.is_empty()) {
            (Piece::NONE, true) => "empty".into(),
            (Piece::NONE, false) => marks,
            (piece, true) => self.piece_name(piece).into(),
            (piece, false) => format!("{} on {marks}", self.piece_name(piece)),
        }
    }
}
