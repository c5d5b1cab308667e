//! The projects of UTAU (UST) and OpenUtau (USTX), which share their way of writing lyrics.

mod export;
mod ust;
mod ustx;

use std::ops::Range;

use super::text::{self, Edit};
use super::voice::{Lyric, Piece, TimedNote, Voice, read_word_marks};
use super::words::Written;
use super::{Layout, Original, Words};
pub use export::export;
pub use ust::read as read_ust;
pub use ustx::read as read_ustx;

const TICKS_PER_QUARTER: f64 = 480.0;

/// A note as the file has it, and where its lyric stands.
struct WrittenNote {
    note: TimedNote,
    lyric: String,
    place: Range<usize>,
}

fn is_hold(lyric: &str) -> bool {
    matches!(lyric.trim(), "-" | "+~" | "+*" | "ー" | "_" | "~")
}

/// A whole word may stand on its first note, with `+` on each further syllable.
fn read_voice(name: String, mut notes: Vec<WrittenNote>) -> (Voice, Vec<Range<usize>>) {
    // Rests and breaths are notes here.
    notes.retain(|note| {
        !matches!(note.lyric.trim(), "" | "R" | "r" | "br" | "AP" | "SP" | "pau" | "息") && note.note.duration > 0.0
    });
    notes.sort_by(|a, b| a.note.start.total_cmp(&b.note.start));
    let lyric = |text: &str| match text.trim() {
        hold if is_hold(hold) => Lyric::Hold(String::new()),
        // The hyphen makes it continue the word.
        next if next.starts_with('+') => Lyric::Syllable(Piece { text: "-".into(), ..Piece::default() }),
        // A phonetic hint may follow in brackets.
        word => Lyric::Syllable(Piece {
            text: word.split('[').next().unwrap_or_default().trim().into(),
            ..Piece::default()
        }),
    };
    let mut voice = Voice::with_one_verse(name, notes.iter().map(|note| (note.note, Some(lyric(&note.lyric)))));
    read_word_marks(&mut voice.verses[0]);
    // That hyphen must not join the next word on as well.
    let mut after_plus = false;
    for piece in voice.verses[0].lyrics.values_mut().filter_map(Lyric::piece_mut) {
        if std::mem::replace(&mut after_plus, piece.text.is_empty()) && !piece.text.is_empty() {
            piece.continues = Some(false);
        }
    }
    (voice, notes.into_iter().map(|note| note.place).collect())
}

struct Source {
    file: String,
    /// For each voice, where each note's lyric stands.
    lyrics: Vec<Vec<Range<usize>>>,
    says_utf8: Option<Edit>,
}

impl Original for Source {
    fn with_words(&self, words: &Words, _: Layout) -> Vec<u8> {
        let edits = words.iter().filter_map(|((voice, _, note), written)| {
            let place = self.lyrics[voice][note].clone();
            match written {
                Written::Character { text, .. } => Some((place, sung_character(text))),
                Written::Nothing if is_hold(self.file[place.clone()].trim_matches(['"', '\''])) => None,
                // The further syllables of a word that is kept in English.
                Written::Nothing => Some((place, "+".to_owned())),
            }
        });
        text::splice(&self.file, edits.chain(self.says_utf8.clone()).collect()).into_bytes()
    }
}

/// A synthesiser would try to sing a label or a comma.
fn sung_character(text: &str) -> String {
    text.chars().filter(|character| character.is_alphabetic()).collect()
}
