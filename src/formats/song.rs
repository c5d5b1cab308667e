//! The one song type that every format is read into.

use std::collections::HashSet;

use super::voice::{Score, TimedNote, Timing};
use super::{FileError, lines, syllables};
use crate::config::Limits;
use crate::english;
use crate::melody::Group;

/// These bound the work that a small file can ask for, far above any real score.
pub(super) const MOST_VOICES: usize = 64;
pub(super) const MOST_VERSES: usize = 64;
const LONGEST_SONG: f64 = 20_000.0;

#[derive(Debug)]
pub struct Song {
    pub title: Option<String>,
    pub parts: Vec<Part>,
    pub warnings: Vec<String>,
    pub(super) timing: Timing,
}

#[derive(Debug)]
pub struct Part {
    pub name: String,
    pub verses: Vec<Verse>,
    pub(super) notes: Vec<TimedNote>,
}

#[derive(Debug)]
pub struct Verse {
    pub label: String,
    pub lines: Vec<SongLine>,
}

#[derive(Debug)]
pub struct SongLine {
    pub text: String,
    pub syllables: Vec<Sung>,
    pub is_english: bool,
    /// The reader's voice and lyric row.
    pub(super) row: (usize, usize),
}

/// One syllable and its notes.
#[derive(Debug)]
pub struct Sung {
    pub lyric: String,
    pub group: Group,
    /// A verse number written before it, such as "2. ".
    pub(super) label: String,
    pub(super) continues: bool,
    pub(super) starts_line: bool,
    /// The index of each written note that it touches, and whether a note of `group` begins there.
    pub(super) notes: Vec<(usize, bool)>,
}

impl SongLine {
    pub fn melody(&self) -> Vec<Group> {
        self.syllables.iter().map(|sung| sung.group.clone()).collect()
    }
}

impl Song {
    pub(super) fn assemble(score: Score, limits: &Limits) -> Result<Self, FileError> {
        let Score { title, timing, voices, mut warnings } = score;
        FileError::unless_within(voices.iter().map(|voice| voice.notes.len()).sum(), limits.file_notes, "notes")?;
        FileError::unless_within(
            voices.iter().filter(|voice| !voice.verses.is_empty()).count(),
            MOST_VOICES,
            "sung parts",
        )?;
        let (mut parts, mut known_lines, mut sung_notes, mut line_count) = (Vec::new(), HashSet::new(), 0, 0);
        for (voice_index, voice) in voices.into_iter().enumerate() {
            FileError::unless_within(voice.verses.len(), MOST_VERSES, "verses in a part")?;
            if !voice.notes.iter().all(|note| note.start.abs() <= LONGEST_SONG && note.end() <= LONGEST_SONG) {
                return Err(FileError::TooLarge(format!(
                    "the music is past the limit of {LONGEST_SONG} quarter notes in length"
                )));
            }
            let name = voice.name.split_whitespace().collect::<Vec<_>>().join(" ");
            let mut verses = Vec::new();
            for (row, lyrics) in voice.verses.iter().enumerate() {
                let sung = syllables::gather(&voice, row, limits);
                if is_figures(&sung) {
                    continue;
                }
                sung_notes += sung.iter().map(|sung| sung.notes.len()).sum::<usize>();
                FileError::unless_within(sung_notes, limits.file_notes, "notes")?;
                let label = lyrics.label.clone().unwrap_or_else(|| (row + 1).to_string());
                let mut lines = lines::cut(sung, (voice_index, row), voice.shortest_rest, &mut known_lines, limits);
                line_count += lines.len();
                FileError::unless_within(line_count, limits.file_lines, "lines")?;
                warnings.extend(mark_foreign(&mut lines).map(|what| format!("{name}, verse {label}: {what}")));
                if !lines.is_empty() {
                    verses.push(Verse { label, lines });
                }
            }
            if !verses.is_empty() {
                parts.push(Part { name, verses, notes: voice.notes });
            }
        }
        if parts.is_empty() {
            return Err(FileError::Invalid(
                "the file has no lyrics under its notes; add the English words, and save it again".into(),
            ));
        }
        let title = title.map(|title| title.trim().to_owned()).filter(|title| !title.is_empty());
        Ok(Self { title, parts, warnings, timing })
    }
}

/// Engravers also put figured bass and fingerings in lyric lines.
fn is_figures(row: &[Sung]) -> bool {
    let count = |holds: fn(char) -> bool| row.iter().filter(|sung| sung.lyric.contains(holds)).count();
    count(|mark| mark.is_ascii_digit()) > 2 * count(char::is_alphabetic)
}

/// Says which lines are not English. In a verse that is mostly foreign, so are the lines that could be either.
fn mark_foreign(lines: &mut [SongLine]) -> Option<String> {
    lines.iter_mut().for_each(|line| line.is_english = english::is_english(&line.text));
    let mut foreign: Vec<String> =
        lines.iter().filter(|line| !line.is_english).map(|line| format!("“{}”", line.text)).collect();
    if foreign.len() * 3 > lines.len() * 2 {
        lines.iter_mut().for_each(|line| line.is_english = false);
        return Some("the verse is not English, and is left as it is".into());
    }
    foreign.dedup();
    (!foreign.is_empty()).then(|| format!("not English, and left as it is: {}", foreign.join(", ")))
}
