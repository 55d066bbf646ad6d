//! How a piece, a mark or the board is shown: the words of `style`.

use unicode_segmentation::UnicodeSegmentation;

use super::diagram::Fault;
use crate::base::diagnostic::{Code, Problem};
use crate::base::{text, wording};
use crate::model::grid::Fence;
use crate::model::grid::{Mark, Piece};

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Subject {
    Board,
    Piece(Piece),
    Mark(Mark),
    Fence(Fence),
}

#[derive(Clone, Default, Debug)]
pub(crate) struct Style {
    pub color: Option<Color>,
    pub character: Option<String>,
    pub shape: Option<Shape>,
    pub hidden: bool,
    pub checkered: bool,
}

/// The first two are for a piece or a mark, and the others for the board.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Shape {
    Disc,
    Tile,
    Lines,
    Hex,
}

#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Color {
    /// Only letters, digits and `#`, so it can stand in markup as it is.
    pub css: String,
    pub rgb: [u8; 3],
}

impl Color {
    /// A CSS name in either case, `#rgb` or `#rrggbb`.
    pub fn read(word: &str) -> Option<Self> {
        let rgb = match word.strip_prefix('#') {
            None => *csscolorparser::NAMED_COLORS.get(word.into())?,
            Some(digits)
                if matches!(digits.len(), 3 | 6)
                    && digits.bytes().all(|digit| digit.is_ascii_hexdigit()) =>
            {
                *csscolorparser::parse(word).ok()?.to_rgba8().first_chunk()?
            }
            Some(_) => return None,
        };
        Some(Self {
            css: word.to_ascii_lowercase(),
            rgb,
        })
    }
}

impl Style {
    pub const PLAIN: Self = Self {
        color: None,
        character: None,
        shape: None,
        hidden: false,
        checkered: false,
    };

    pub fn read(words: &str, subject: Subject) -> Result<Self, Fault> {
        let mut style = Self::PLAIN;
        let is_board = subject == Subject::Board;
        for word in words.split_whitespace() {
            let is_second = match (word, is_board) {
                _ if matches!(subject, Subject::Fence(_))
                    && word != "hidden"
                    && Color::read(word).is_none() =>
                {
                    let problem = Problem::new(
                        Code::BadValue,
                        format!(
                            "`{}` is not a word for the style of a fence",
                            wording::clip(word, 30)
                        ),
                    );
                    return Err((
                        problem.help("the words are a CSS colour name or `#rgb`, and `hidden`"),
                        text::range_in(words, word),
                    ));
                }
                ("disc", false) => style.shape.replace(Shape::Disc).is_some(),
                ("tile", false) => style.shape.replace(Shape::Tile).is_some(),
                ("hidden", false) => std::mem::replace(&mut style.hidden, true),
                ("lines", true) => style.shape.replace(Shape::Lines).is_some() || style.checkered,
                ("hex", true) => style.shape.replace(Shape::Hex).is_some(),
                ("checkered", true) => {
                    std::mem::replace(&mut style.checkered, true)
                        || style.shape == Some(Shape::Lines)
                }
                _ if let Some(color) = Color::read(word) => style.color.replace(color).is_some(),
                (_, false)
                    if word.graphemes(true).count() == 1 && !word.contains(char::is_control) =>
                {
                    style.character.replace(word.into()).is_some()
                }
                _ => return Err((unknown(word, is_board), text::range_in(words, word))),
            };
            if is_second {
                let problem = Problem::new(
                    Code::BadValue,
                    format!(
                        "`{}` clashes with an earlier word of this style",
                        wording::clip(word, 30)
                    ),
                );
                return Err((
                    problem.help("give one colour, one shape and one character at most"),
                    text::range_in(words, word),
                ));
            }
        }
        Ok(style)
    }
}

fn unknown(word: &str, is_board: bool) -> Problem {
    let (what, own, help) = if is_board {
        (
            "the board",
            ["checkered", "lines", "hex"],
            "`checkered`, `lines` and `hex`",
        )
    } else {
        (
            "a piece or a mark",
            ["disc", "tile", "hidden"],
            "one character, `disc`, `tile` and `hidden`",
        )
    };
    let known = own.into_iter().chain(
        csscolorparser::NAMED_COLORS
            .keys()
            .map(|name| name.as_str()),
    );
    let problem = Problem::new(
        Code::BadValue,
        format!(
            "`{}` is not a word for the style of {what}",
            wording::clip(word, 30)
        ),
    );
    problem
        .help(format!("the words are a CSS colour name or `#rgb`, {help}"))
        .suggest(word, known)
}
