//! The new words of a song, note by note.

use std::collections::BTreeMap;

use super::SongLine;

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
    /// `lyrics` has the text and pinyin for each syllable of the line, or else for each note. An empty text holds the last.
    pub fn set(&mut self, line: &SongLine, lyrics: Vec<(String, String)>) {
        let on_each_note = lyrics.len() > line.syllables.len();
        let mut lyrics = lyrics.into_iter();
        for sung in &line.syllables {
            let first = sung.notes.iter().position(|(_, begins)| *begins);
            let takes_character = |at: usize| sung.notes[at].1 && (on_each_note || Some(at) == first);
            for (at, &(note, _)) in sung.notes.iter().enumerate() {
                let lyric = takes_character(at).then(|| lyrics.next()).flatten().filter(|(text, _)| !text.is_empty());
                let written = lyric.map_or(Written::Nothing, |(text, pinyin)| Written::Character {
                    pinyin: if pinyin.is_empty() { text.clone() } else { pinyin },
                    text: if Some(at) == first { format!("{}{text}", sung.label) } else { text },
                    held: at + 1 < sung.notes.len() && !takes_character(at + 1),
                });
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
