//! Positions as text: diagrams and tables read and written, and drawings with coordinates.

pub(crate) mod diagram;
pub(crate) mod drawing;
mod face;
mod frame;
mod legend;
mod print;
mod style;
pub(crate) mod table;

pub(crate) use face::Face;
pub(crate) use legend::{Content, Legend};
pub(crate) use print::Printer;
pub(crate) use style::{Color, Shape, Style, Subject};
