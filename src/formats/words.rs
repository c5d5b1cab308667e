//! The new words of a song, note by note.

use std::collections::BTreeMap;

use super::SongLine;
use crate::mandarin::{self, Syllable};

/// What stands under the notes besides the Mandarin.
#[derive(Debug, Clone, Copy, Default)]
pub struct Layout {
    pub pinyin: bool,
    pub keep_original: bool,
}

/// What to write under one note.
#[derive(Debug, Clone)]
pub(super) enum Written {
    Character {
        /// With any verse label and punctuation.
        text: String,
        pinyin: String,
        /// The next note carries it on.
        held: bool,
    },
    /// The note carries on the character before, or is a grace note, so it must lose any English.
    Nothing,
}

/// By the reader's voice, lyric row and note.
#[derive(Default)]
pub struct Words(BTreeMap<(usize, usize, usize), Written>);

impl Words {
    /// `mandarin` has a Han character for each syllable of the line, or else for each note.
    pub fn set(&mut self, line: &SongLine, mandarin: &str) {
        let syllables = mandarin::read(mandarin);
        let on_each_note = syllables.len() > line.syllables.len();
        let mut characters = with_punctuation(mandarin, &syllables).into_iter().zip(&syllables);
        for sung in &line.syllables {
            let first = sung.notes.iter().position(|(_, begins)| *begins);
            let takes_character = |at: usize| sung.notes[at].1 && (on_each_note || Some(at) == first);
            for (at, &(note, _)) in sung.notes.iter().enumerate() {
                let written = takes_character(at).then(|| characters.next()).flatten().map_or(
                    Written::Nothing,
                    |(text, syllable)| Written::Character {
                        text: if Some(at) == first { format!("{}{text}", sung.label) } else { text },
                        pinyin: syllable.reading.to_string(),
                        held: at + 1 < sung.notes.len() && !takes_character(at + 1),
                    },
                );
                self.0.insert((line.row.0, line.row.1, note), written);
            }
        }
    }

    pub(super) fn get(&self, (voice, row): (usize, usize), note: usize) -> Option<&Written> {
        self.0.get(&(voice, row, note))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = ((usize, usize, usize), &Written)> {
        self.0.iter().map(|(place, written)| (*place, written))
    }
}

/// Each character with the punctuation beside it. ASCII marks are syntax in several formats, so they become full-width.
fn with_punctuation(mandarin: &str, syllables: &[Syllable]) -> Vec<String> {
    let mut pieces = vec![String::new(); syllables.len().max(1)];
    let mut seen = 0_usize;
    for character in mandarin.chars().filter(|character| !character.is_whitespace() && !character.is_control()) {
        seen += usize::from(mandarin::is_han(character));
        let wide = char::from_u32(u32::from(character) + 0xfee0).filter(|_| character.is_ascii());
        let owner =
            if "“‘（(《「『".contains(character) { seen.min(pieces.len() - 1) } else { seen.saturating_sub(1) };
        pieces[owner].push(wide.unwrap_or(character));
    }
    pieces
}
