//! Puts new words into the user's own MusicXML. All else stays as it was, byte for byte.

use std::collections::BTreeMap;
use std::ops::Range;

use roxmltree::Node;

use super::{child, escape};
use crate::formats::text::{self, Edit};
use crate::formats::words::Written;
use crate::formats::{Layout, Original, Words};

/// The `name` of an added line of pinyin.
pub const PINYIN: &str = "pinyin";

pub struct Source {
    pub text: String,
    /// For each voice.
    pub places: Vec<Places>,
}

pub struct Places {
    /// For each note, where a new `<lyric>` goes.
    note_ends: Vec<usize>,
    /// The part's highest lyric number. Added lines come after it.
    highest_number: u32,
    /// For each verse.
    pub numbers: Vec<String>,
    pub lyrics: Vec<BTreeMap<usize, LyricPlace>>,
}

pub struct LyricPlace {
    element: Range<usize>,
    /// From the first child that holds words or an extender to the last. `None` if there are none.
    words: Option<Range<usize>>,
    /// The attributes of its `<text>`, which set the font.
    font: Range<usize>,
}

impl Places {
    pub fn new<'a, 'input: 'a>(notes: impl Iterator<Item = Node<'a, 'input>>, highest_number: u32) -> Self {
        // The schema puts only these two after a lyric.
        let end = |note: Node| {
            let earlier = note
                .children()
                .filter(Node::is_element)
                .take_while(|child| !matches!(child.tag_name().name(), "play" | "listen"));
            earlier.last().map_or(note.range().end, |last| last.range().end)
        };
        Self { note_ends: notes.map(end).collect(), highest_number, numbers: Vec::new(), lyrics: Vec::new() }
    }
}

impl LyricPlace {
    pub fn of(lyric: Node<'_, '_>) -> Self {
        let words = lyric
            .children()
            .filter(|child| matches!(child.tag_name().name(), "syllabic" | "text" | "elision" | "extend"));
        let fonts =
            child(lyric, "text").into_iter().flat_map(|text| text.attributes()).map(|attribute| attribute.range());
        let spanning = |first: Range<usize>, last: Range<usize>| first.start..last.end;
        Self {
            element: lyric.range(),
            words: words.map(|child| child.range()).reduce(spanning),
            font: fonts.reduce(spanning).unwrap_or(0..0),
        }
    }
}

pub fn lyric_body(text: &str, syllabic: &str, font: &str, held: bool) -> String {
    let space = if font.is_empty() { "" } else { " " };
    format!(
        "<syllabic>{syllabic}</syllabic><text{space}{font}>{}</text>{}",
        escape(text),
        if held { "<extend/>" } else { "" }
    )
}

pub fn lyric(number: impl ToString, body: &str) -> String {
    format!("<lyric number=\"{}\">{body}</lyric>", escape(&number.to_string()))
}

pub fn pinyin_lyric(number: usize, pinyin: &str) -> String {
    format!("<lyric number=\"{number}\" name=\"{PINYIN}\">{}</lyric>", lyric_body(pinyin, "single", "", false))
}

impl Original for Source {
    fn with_words(&self, words: &Words, layout: Layout) -> Vec<u8> {
        let mut edits: Vec<Edit> =
            self.declared_encoding().map(|name| (name, "UTF-8".to_owned())).into_iter().collect();
        let added_per_verse = usize::from(layout.keep_original) + usize::from(layout.pinyin);
        for ((voice, row, note), written) in words.iter() {
            let places = &self.places[voice];
            let (old, end) = (places.lyrics[row].get(&note), places.note_ends[note]..places.note_ends[note]);
            let Written::Character { text, pinyin, held } = written else {
                edits.extend(old.filter(|_| !layout.keep_original).map(|old| (old.element.clone(), String::new())));
                continue;
            };
            let first_added = (places.highest_number as usize).max(places.numbers.len()) + 1 + row * added_per_verse;
            let body = |font: &str| lyric_body(text, "single", font, *held);
            edits.push(match old {
                _ if layout.keep_original => (end.clone(), lyric(first_added, &body(""))),
                Some(LyricPlace { words: Some(words), font, .. }) => (words.clone(), body(&self.text[font.clone()])),
                _ => (old.map_or(end.clone(), |old| old.element.clone()), lyric(&places.numbers[row], &body(""))),
            });
            if layout.pinyin {
                edits.push((end, pinyin_lyric(first_added + added_per_verse - 1, pinyin)));
            }
        }
        text::splice(&self.text, edits).into_bytes()
    }
}

impl Source {
    /// The encoding's name in the XML declaration, if that is not the UTF-8 which is written.
    fn declared_encoding(&self) -> Option<Range<usize>> {
        let (declaration, _) = self.text.strip_prefix("<?xml")?.split_once("?>")?;
        let name = declaration.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
        (!name.eq_ignore_ascii_case("UTF-8")).then(|| text::range_of(name, &self.text))
    }
}
