//! The text of a file that may declare its own encoding, as XML does, and each game of SGF.

use std::io;

use encoding_rs::{BIG5, EUC_KR, Encoding, GBK, SHIFT_JIS, UTF_8};

use super::sgf;
use super::sokoban::slc;
use crate::base::encoding;

/// The text, and the name of the encoding if any of it had to be guessed.
pub(super) fn decode(bytes: &[u8]) -> io::Result<(String, Option<&'static str>)> {
    let parts = parts(bytes);
    let undeclared: Vec<&[u8]> = parts
        .iter()
        .filter(|part| part.1.is_none())
        .map(|part| part.0)
        .collect();
    let usual = encoding::Encoding::of(&undeclared.concat());
    let decoded = parts.iter().map(|&(part, declared)| match declared {
        Some(declared) => declared.decode(part).0,
        None => usual.decode(part),
    });
    let (text, _) = encoding::decode_text(decoded.collect::<String>().into_bytes())?;
    Ok((text, usual.guess()))
}

/// The whole file, in parts that each have one encoding.
fn parts(bytes: &[u8]) -> Vec<(&[u8], Option<&'static Encoding>)> {
    if Encoding::for_bom(bytes).is_some() {
        return vec![(bytes, None)];
    }
    let labelled = match slc::declared_encoding(bytes) {
        Some(label) => vec![(bytes, Some(label))],
        None => sgf::split(bytes)
            .into_iter()
            .map(|game| (game, sgf::declared_encoding(game)))
            .collect(),
    };
    let declared = |part: &[u8], label: Option<String>| {
        // An editor that saves a file as UTF-8 leaves its old label in it.
        let was_converted = !part.is_ascii() && str::from_utf8(part).is_ok();
        named(&label?).filter(|_| !was_converted)
    };
    labelled
        .into_iter()
        .map(|(part, label)| (part, declared(part, label)))
        .collect()
}

/// `None` for Unicode too, which needs no label. The web has no labels for Windows' Asian code
/// pages.
fn named(label: &str) -> Option<&'static Encoding> {
    match label.trim().to_ascii_lowercase().as_str() {
        "cp932" => Some(SHIFT_JIS),
        "cp936" => Some(GBK),
        "cp949" => Some(EUC_KR),
        "cp950" => Some(BIG5),
        label => Encoding::for_label(label.as_bytes())
            .filter(|encoding| encoding.output_encoding() != UTF_8),
    }
}
