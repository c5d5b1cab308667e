//! Reads and rewrites `w:` lines.

use std::ops::Range;

use crate::formats::text::{self, Edit};
use crate::formats::voice::{Lyric, LyricRow, Piece};
use crate::formats::words::Written;
use crate::formats::{Layout, Original, Words};

const HOLD: &str = "_";
const SKIP: &str = "*";
const NEXT_BAR: &str = "|";

/// The lines of each verse of a voice.
pub type Verses = Vec<Vec<WordLine>>;

/// One `w:` line, with its continuations.
pub struct WordLine {
    pub place: Range<usize>,
    pub notes: Range<usize>,
    /// As written, with any hyphen that follows. Once aligned, there is one for each note, in order.
    pub tokens: Vec<String>,
}

pub fn tokens(words: &str) -> Vec<String> {
    let (mut tokens, mut syllable, mut characters) = (Vec::new(), String::new(), words.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => syllable.extend([character].into_iter().chain(characters.next())),
            '-' if !syllable.is_empty() => tokens.push(std::mem::take(&mut syllable) + "-"),
            ' ' | '\t' | '-' | '_' | '*' | '|' => {
                tokens.extend((!syllable.is_empty()).then(|| std::mem::take(&mut syllable)));
                tokens.extend((!character.is_whitespace()).then(|| character.to_string()));
            }
            _ => syllable.push(character),
        }
    }
    tokens.extend((!syllable.is_empty()).then_some(syllable));
    tokens
}

pub fn notes_taken(tokens: &[String]) -> usize {
    tokens.iter().filter(|token| *token != NEXT_BAR).count()
}

/// Undoes the standard's escapes. Accents written as in TeX are dropped, which the model does to all accents.
pub fn unescape(text: &str) -> String {
    let (mut plain, mut characters) = (String::new(), text.trim().chars());
    while let Some(character) = characters.next() {
        match (character, characters.as_str().chars().next()) {
            ('\\', Some('\'' | '`' | '"' | '^' | '~')) => drop(characters.next()),
            ('\\', Some('u')) => {
                let code =
                    characters.as_str().get(1..5).and_then(|code| char::from_u32(u32::from_str_radix(code, 16).ok()?));
                plain.extend(code);
                characters.nth(if code.is_some() { 4 } else { 0 });
            }
            ('\\', _) => plain.extend(characters.next()),
            ('~', _) => plain.push(' '),
            _ => plain.push(character),
        }
    }
    plain.replace("&amp;", "&")
}

impl WordLine {
    /// Replaces each bar mark with a skip for each note that it passes. `bars` counts the notes before each barline.
    pub fn align(&mut self, bars: &[usize]) {
        let (mut aligned, mut bar_start) = (Vec::new(), self.notes.start);
        for token in std::mem::take(&mut self.tokens) {
            if token == NEXT_BAR {
                let reached = (self.notes.start + aligned.len()).max(bar_start + 1);
                bar_start = bars
                    .get(bars.partition_point(|&bar| bar < reached))
                    .map_or(self.notes.end, |&bar| bar.min(self.notes.end));
                aligned.resize(aligned.len().max(bar_start - self.notes.start), SKIP.to_owned());
            } else {
                aligned.push(token);
            }
        }
        self.tokens = aligned;
    }

    pub fn overflows(&self) -> bool {
        self.tokens.iter().skip(self.notes.len()).any(|token| token.contains(char::is_alphabetic))
    }
}

pub fn row(lines: &[WordLine]) -> LyricRow {
    let (mut row, mut word_is_open) = (LyricRow::default(), false);
    for (note, token) in lines.iter().flat_map(|line| line.notes.clone().zip(&line.tokens)) {
        let lyric = match token.as_str() {
            SKIP => continue,
            HOLD | "-" => Lyric::Hold(String::new()),
            syllable => {
                let stem = syllable.strip_suffix('-').filter(|stem| !stem.ends_with('\\'));
                let piece = Piece {
                    text: unescape(stem.unwrap_or(syllable)),
                    continues: Some(word_is_open),
                    ..Piece::default()
                };
                word_is_open = stem.is_some();
                Lyric::Syllable(piece)
            }
        };
        word_is_open |= token == "-";
        row.lyrics.insert(note, lyric);
    }
    row
}

pub struct Source {
    pub file: String,
    /// For each voice.
    pub rows: Vec<Verses>,
    pub charsets: Vec<Range<usize>>,
}

impl Original for Source {
    fn with_words(&self, words: &Words, layout: Layout) -> Vec<u8> {
        let mut edits: Vec<Edit> = self.charsets.iter().map(|name| (name.clone(), " utf-8".to_owned())).collect();
        for (voice, rows) in self.rows.iter().enumerate() {
            for (row, lines) in rows.iter().enumerate() {
                let is_changed =
                    |line: &WordLine| line.notes.clone().any(|note| words.get((voice, row), note).is_some());
                // A verse is known by its place among the w: lines, so it adds as many lines under every staff.
                let adds_lines = (layout.pinyin || layout.keep_original) && lines.iter().any(is_changed);
                for line in lines.iter().filter(|line| adds_lines || is_changed(line)) {
                    let written = |note| words.get((voice, row), note);
                    let mandarin = if layout.keep_original { &[] } else { &line.tokens[..] };
                    let new_lines = [
                        layout.keep_original.then(|| self.file[line.place.clone()].to_owned()),
                        Some(rewrite(line, mandarin, written, |text, _| text.to_owned())),
                        layout.pinyin.then(|| rewrite(line, &[], written, |_, pinyin| pinyin.to_owned())),
                    ];
                    edits.push((
                        line.place.clone(),
                        new_lines.into_iter().flatten().collect::<Vec<_>>().join(text::line_ending(&self.file)),
                    ));
                }
            }
        }
        text::splice(&self.file, edits).into_bytes()
    }
}

/// A `w:` line in which the notes that were not translated have the tokens of `kept`.
fn rewrite<'a>(
    line: &WordLine,
    kept: &[String],
    written: impl Fn(usize) -> Option<&'a Written>,
    show: fn(&str, &str) -> String,
) -> String {
    let token = |index: usize| match written(line.notes.start + index).filter(|_| index < line.notes.len()) {
        Some(Written::Character { text, pinyin, .. }) => show(text, pinyin).replace('-', "\\-").replace(' ', "~"),
        Some(Written::Nothing) => HOLD.to_owned(),
        None => kept.get(index).map_or(SKIP, String::as_str).to_owned(),
    };
    let tokens: Vec<String> = (0..line.notes.len().max(kept.len())).map(token).collect();
    format!("w: {}", tokens.join(" ")).trim_end_matches([' ', '*']).to_owned()
}
