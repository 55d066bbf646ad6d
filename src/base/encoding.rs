//! Bytes as people save them, to text and back.

use std::borrow::Cow;
use std::io;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{EUC_KR, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::base::text;

/// How many bytes the detector is given, from the first that is not UTF-8.
const SAMPLE: usize = 64 << 10;

/// The detector takes its hint as a country's domain. Without one, it gives a lone `è` or no-break
/// space of Windows-1252 to some other encoding, and a line or two of Shift_JIS to Cyrillic.
fn region(bytes: &[u8]) -> &'static [u8] {
    let hiragana = bytes
        .array_windows()
        .filter(|pair| matches!(pair, [0x82, 0x9f..=0xf1]))
        .count();
    let others = bytes.iter().filter(|byte| !byte.is_ascii()).count();
    if hiragana >= 2 && 8 * hiragana >= others {
        b"jp"
    } else {
        b"fr"
    }
}

/// How a file was encoded, kept so that it can be written back byte for byte.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Encoding {
    scheme: &'static encoding_rs::Encoding,
    bom: bool,
}

impl Encoding {
    /// That of the byte-order mark; failing that, UTF-8; failing that, a guess.
    pub fn of(bytes: &[u8]) -> Self {
        if let Some((scheme, _)) = encoding_rs::Encoding::for_bom(bytes) {
            return Self { scheme, bom: true };
        }
        let Err(error) = str::from_utf8(bytes) else {
            return Self {
                scheme: UTF_8,
                bom: false,
            };
        };
        let end = bytes.len().min(error.valid_up_to() + SAMPLE);
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&bytes[..end], end == bytes.len());
        Self {
            scheme: detector.guess(Some(region(&bytes[..end])), Utf8Detection::Deny),
            bom: false,
        }
    }

    /// The name of the encoding, if it had to be guessed.
    pub fn guess(self) -> Option<&'static str> {
        if self.bom || self.scheme == UTF_8 {
            None
        } else if self.scheme == EUC_KR {
            // What the web calls EUC-KR is Windows' larger set.
            Some("CP949")
        } else if self.scheme == WINDOWS_1252 {
            Some("Windows-1252")
        } else {
            Some(self.scheme.name())
        }
    }

    /// The text, with its line endings as they are.
    pub fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        self.scheme.decode_with_bom_removal(bytes).0
    }

    /// The bytes for a new text in the place of the `old` ones, unless something would be lost on
    /// the way there or back.
    pub fn rewritten(self, old: &[u8], new: &str) -> Option<Vec<u8>> {
        self.encode(&self.decode(old)).filter(|same| same == old)?;
        self.encode(new)
            .filter(|bytes| Self::of(bytes).decode(bytes) == new)
    }

    /// `None` if the text has a character that this encoding lacks.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        let text = if self.bom {
            Cow::Owned(format!("\u{feff}{text}"))
        } else {
            Cow::Borrowed(text)
        };
        if self.scheme == UTF_16LE || self.scheme == UTF_16BE {
            let order = if self.scheme == UTF_16LE {
                u16::to_le_bytes
            } else {
                u16::to_be_bytes
            };
            return Some(text.encode_utf16().flat_map(order).collect());
        }
        let (bytes, _, lossy) = self.scheme.encode(&text);
        (!lossy).then(|| bytes.into_owned())
    }
}

/// Decodes a file and brings it to the one form that the rest of the program reads.
pub(crate) fn decode(bytes: Vec<u8>) -> (String, Encoding) {
    let encoding = Encoding::of(&bytes);
    let decoded = if encoding.scheme == UTF_8 && !encoding.bom {
        // The usual case, with no copy.
        String::from_utf8(bytes).expect("the bytes were found to be UTF-8")
    } else {
        encoding.decode(&bytes).into_owned()
    };
    (text::normalize(decoded), encoding)
}

/// Why a file with a zero byte is refused.
pub(crate) const ZERO_BYTE: &str =
    "it holds a zero byte, so it is binary, or UTF-16 with no byte-order mark";

/// As [`decode`], but refuses what is not text.
pub(crate) fn decode_text(bytes: Vec<u8>) -> io::Result<(String, Encoding)> {
    let (decoded, encoding) = decode(bytes);
    if decoded.contains('\0') {
        return Err(io::Error::new(io::ErrorKind::InvalidData, ZERO_BYTE));
    }
    Ok((decoded, encoding))
}

#[cfg(test)]
mod tests {
    use encoding_rs::{BIG5, EUC_JP, GBK, SHIFT_JIS, WINDOWS_1251};

    use super::*;

    fn utf16(order: fn(u16) -> [u8; 2], text: &str) -> Vec<u8> {
        text.encode_utf16().flat_map(order).collect()
    }

    #[test]
    fn unicode_is_no_guess_and_is_written_back() {
        let cases = [
            (b"\xef\xbb\xbfa\r\nb\rc".to_vec(), "a\nb\nc"),
            ("돌".into(), "돌"),
            (utf16(u16::to_le_bytes, "\u{feff}돌\u{a0}a"), "돌 a"),
            (utf16(u16::to_be_bytes, "\u{feff}print 1"), "print 1"),
        ];
        for (bytes, text) in cases {
            let (decoded, encoding) = decode_text(bytes.clone()).unwrap();
            assert_eq!(decoded, text);
            assert_eq!(encoding.guess(), None);
            assert_eq!(encoding.encode(&encoding.decode(&bytes)), Some(bytes));
        }
    }

    #[test]
    fn another_encoding_is_guessed_and_written_back() {
        let cases = [
            (EUC_KR, "# 입력을 읽는다\n", "CP949"),
            (SHIFT_JIS, "# これは短い問題です。\n", "Shift_JIS"),
            (
                SHIFT_JIS,
                "Title: 最初の一歩\nComment:\nこれは短い問題です。\nComment-End:\n",
                "Shift_JIS",
            ),
            (EUC_JP, "# これは短い問題です。\n", "EUC-JP"),
            (GBK, "# 检查棋盘规则\n", "GBK"),
            (BIG5, "# 這是一個簡單的問題\n", "Big5"),
            (WINDOWS_1251, "# Проверка правил\n", "windows-1251"),
            (WINDOWS_1252, "départ élan", "Windows-1252"),
            (WINDOWS_1252, "Größe", "Windows-1252"),
            (WINDOWS_1252, "AÇÃO", "Windows-1252"),
            (WINDOWS_1252, "naïve", "Windows-1252"),
            (WINDOWS_1252, "£5", "Windows-1252"),
        ];
        for (scheme, text, name) in cases {
            let bytes = scheme.encode(text).0.into_owned();
            let (decoded, encoding) = decode(bytes.clone());
            assert_eq!(decoded, text);
            assert_eq!(encoding.guess(), Some(name));
            assert_eq!(encoding.rewritten(&bytes, text), Some(bytes));
        }
    }

    #[test]
    fn no_break_spaces_between_numbers_are_no_chinese() {
        assert_eq!(decode(b"1\xa02\xa03\n".into()).0, "1 2 3\n");
    }

    #[test]
    fn the_sample_starts_where_utf8_fails() {
        let text = " ".repeat(2 * SAMPLE) + &"これは短い問題です。".repeat(SAMPLE / 10);
        assert!(decode(SHIFT_JIS.encode(&text).0.into_owned()).0 == text);
    }

    #[test]
    fn utf16_without_a_mark_is_refused_by_name() {
        for text in ["print 1", "# Проверка правил\n", "검사합니다\n"] {
            for order in [u16::to_le_bytes, u16::to_be_bytes] {
                let error = decode_text(utf16(order, text)).unwrap_err();
                assert!(error.to_string().contains("UTF-16"));
            }
        }
    }
}
