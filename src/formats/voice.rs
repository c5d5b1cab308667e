//! What a reader finds in a file, before it is joined into syllables, words and lines.

use std::collections::BTreeMap;

use crate::melody::Pitch;

/// Times closer than this, in quarter notes, are the same time.
pub const INSTANT: f64 = 1e-4;

#[derive(Default)]
pub struct Score {
    pub title: Option<String>,
    pub timing: Timing,
    pub voices: Vec<Voice>,
    pub warnings: Vec<String>,
}

/// What a new file needs in order to bar and play the notes.
#[derive(Debug, Clone, Copy, Default)]
pub struct Timing {
    /// Quarter notes a minute.
    pub tempo: Option<f64>,
    pub meter: Option<(u32, u32)>,
    /// The length of the first bar, in quarter notes.
    pub first_bar: Option<f64>,
}

/// One melody, one note at a time.
#[derive(Default)]
pub struct Voice {
    pub name: String,
    pub notes: Vec<TimedNote>,
    pub verses: Vec<LyricRow>,
    /// A shorter silence inside a line is how the singer articulates, and no rest.
    pub shortest_rest: f64,
}

#[derive(Debug, Clone, Copy)]
pub struct TimedNote {
    pub start: f64,
    /// 0 for a grace note.
    pub duration: f64,
    pub pitch: Pitch,
    /// It is tied to the note before.
    pub tied: bool,
    /// It is spoken or rapped, so its pitch means nothing.
    pub spoken: bool,
}

impl TimedNote {
    pub fn new(start: f64, duration: f64, pitch: Pitch) -> Self {
        Self { start, duration, pitch, tied: false, spoken: false }
    }

    pub fn end(&self) -> f64 {
        self.start + self.duration
    }
}

/// One verse's lyrics, by the index of their note.
#[derive(Default)]
pub struct LyricRow {
    pub label: Option<String>,
    pub lyrics: BTreeMap<usize, Lyric>,
}

#[derive(Debug, Clone)]
pub enum Lyric {
    Syllable(Piece),
    /// The syllable before goes on, with any letters written here.
    Hold(String),
}

#[derive(Debug, Clone, Default)]
pub struct Piece {
    pub text: String,
    /// Whether it continues the word before. `None` where the file does not say.
    pub continues: Option<bool>,
    /// The file marks a new line here.
    pub starts_line: bool,
    /// The file marks it as held over the notes that follow.
    pub extended: bool,
}

/// Sets `continues` from the hyphens and spaces around each piece, as karaoke formats write them, and takes those off.
pub fn read_word_marks(row: &mut LyricRow) {
    let mut pieces: Vec<&mut Piece> = row.lyrics.values_mut().filter_map(Lyric::piece_mut).collect();
    let spaced = pieces.iter().filter(|piece| piece.text.trim().len() < piece.text.len()).count();
    // A stray space or two is no convention.
    let spaces_end_words = spaced * 4 >= pieces.len();
    let (mut after_space, mut after_hyphen) = (true, false);
    for piece in &mut pieces {
        let bare = piece.text.trim();
        let is_apart = after_space || piece.starts_line || piece.text.starts_with(char::is_whitespace);
        piece.continues = match (after_hyphen || bare.starts_with('-'), is_apart) {
            (true, _) if !piece.starts_line => Some(true),
            (_, true) => Some(false),
            _ => spaces_end_words.then_some(true),
        };
        (after_space, after_hyphen) = (piece.text.ends_with(char::is_whitespace), bare.ends_with(['-', '=']));
        piece.text = bare.trim_matches(['-', '=']).trim().to_owned();
    }
}

impl Lyric {
    pub fn piece(&self) -> Option<&Piece> {
        if let Self::Syllable(piece) = self { Some(piece) } else { None }
    }

    pub fn piece_mut(&mut self) -> Option<&mut Piece> {
        if let Self::Syllable(piece) = self { Some(piece) } else { None }
    }
}

impl Voice {
    /// A voice with one verse, from its notes and what is written under each.
    pub fn with_one_verse(name: String, sung: impl IntoIterator<Item = (TimedNote, Option<Lyric>)>) -> Self {
        let (notes, lyrics): (Vec<_>, Vec<_>) = sung.into_iter().unzip();
        let lyrics = lyrics.into_iter().enumerate().filter_map(|(note, lyric)| Some((note, lyric?))).collect();
        Self { name, notes, verses: vec![LyricRow { label: None, lyrics }], shortest_rest: 0.0 }
    }
}
