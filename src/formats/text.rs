//! What the text formats share: decoding, lines with their places, and edits in place.

use std::ops::Range;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

pub fn encoding_of<'a>(pieces: impl Iterator<Item = &'a [u8]>) -> &'static Encoding {
    detector(pieces).guess(None, Utf8Detection::Allow)
}

/// The detector takes its expectations from a country's domain, and Singapore's expects both GBK and Big5.
pub fn chinese_encoding(bytes: &[u8]) -> &'static Encoding {
    detector(bytes.split(|&byte| byte == b'\n')).guess(Some(b"sg"), Utf8Detection::Allow)
}

/// Only pieces with a byte past ASCII say anything of the encoding, and the detector is slow on the rest.
fn detector<'a>(pieces: impl Iterator<Item = &'a [u8]>) -> EncodingDetector {
    const ENOUGH: usize = 2000;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for piece in pieces.filter(|piece| !piece.is_ascii()).take(ENOUGH) {
        detector.feed(piece, false);
        detector.feed(b" ", false);
    }
    detector
}

pub fn decode(bytes: &[u8]) -> String {
    encoding_of(bytes.split(|byte| b"\n<".contains(byte))).decode(bytes).0.into_owned()
}

/// Each line without its ending, which may be LF, CRLF or CR, and the offset where it starts.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let unread = text.get(start..).filter(|unread| !unread.is_empty())?;
        let length = unread.find(['\r', '\n']).unwrap_or(unread.len());
        let line = (start, &unread[..length]);
        start += length + if unread[length..].starts_with("\r\n") { 2 } else { 1 };
        Some(line)
    })
}

pub fn line_ending(text: &str) -> &'static str {
    match text.find(['\r', '\n']).map(|at| &text[at..]) {
        Some(ending) if ending.starts_with("\r\n") => "\r\n",
        Some(ending) if ending.starts_with('\r') => "\r",
        _ => "\n",
    }
}

/// What follows `prefix`, in any letter case.
pub fn after<'a>(line: &'a str, prefix: &str) -> Option<&'a str> {
    line.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}

/// Where `part`, a slice of `whole`, lies in it.
pub fn range_of(part: &str, whole: &str) -> Range<usize> {
    let start = part.as_ptr() as usize - whole.as_ptr() as usize;
    start..start + part.len()
}

/// A range to replace, and its new text.
pub type Edit = (Range<usize>, String);

/// Edits must not overlap. Insertions at one place keep their order.
pub fn splice(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut edited, mut copied) = (String::with_capacity(text.len()), 0);
    for (range, new) in edits {
        edited.extend([&text[copied..range.start], &new]);
        copied = range.end;
    }
    edited + &text[copied..]
}
