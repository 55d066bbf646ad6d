//! Files that look like ours and are not, so that each is named and not called damaged.

use crate::base::diagnostic::{Code, Problem};

pub(super) const WHAT_IS_READ: &str = "`lagno import` reads Othello, chess, Go, Hex and English draughts, Sokoban levels, and patterns of Life with a rule such as B3/S23";

pub(super) fn problem(name: &str, kind: &str) -> Problem {
    Problem::new(Code::BadRecord, format!("{name} is not read: it is {kind}")).help(WHAT_IS_READ)
}

/// An archive, a picture or the like, for a file that is known to be no text.
pub(super) fn media(bytes: &[u8]) -> Option<String> {
    let kind = infer::get(bytes)?;
    let extension = kind.extension();
    Some(match extension {
        "gz" | "bz2" | "xz" | "zst" | "zip" | "7z" | "rar" | "tar" => {
            format!("a `.{extension}` file, which must be unpacked first")
        }
        _ => format!("a `.{extension}` file ({})", kind.mime_type()),
    })
}

/// The other files of the WTHOR base share the header of its games. Byte 13 marks solitaires. A
/// list of names counts no games at 4, and its names at 8: 20 bytes for a player, and 26 for a
/// tournament.
pub(super) fn binary(bytes: &[u8]) -> Option<&'static str> {
    let (header, body) = bytes.split_first_chunk::<16>()?;
    let names = usize::from(u16::from_le_bytes([header[8], header[9]]));
    match header {
        [.., 1, _, _] => Some("a WTHOR file of solitaires, which holds puzzles and no games"),
        [.., 10, _, _, _] => Some("a WTHOR file of games on a board of 10x10"),
        _ if header[4..8] != [0; 4] || names == 0 => None,
        _ if body.len() == names * 20 => {
            Some("the WTHOR list of players, and the games are in the `.wtb` files")
        }
        _ if body.len() == names * 26 => {
            Some("the WTHOR list of tournaments, and the games are in the `.wtb` files")
        }
        _ => Some("a WTHOR list of names, and the games are in the `.wtb` files"),
    }
}

pub(super) fn text(text: &str) -> Option<&'static str> {
    let kinds = [
        ("[M2]", "a pattern in Golly's macrocell format"),
        ("#MCell", "a pattern in MCell's format"),
        ("@RULE", "one of Golly's rules, with no pattern"),
        ("3D version", "a pattern in three dimensions (RLE3)"),
        ("%PDF", "a PDF document"),
    ];
    kinds
        .into_iter()
        .find(|(start, _)| text.trim_start().starts_with(start))
        .map(|(_, kind)| kind)
}
