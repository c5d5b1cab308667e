//! UltraStar's text format: a note a line, as `: BEAT LENGTH PITCH TEXT`.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::text::{self, Edit};
use super::voice::{Lyric, Piece, Score, TimedNote, Voice, read_word_marks};
use super::words::Written;
use super::{FileError, Format, Layout, Original, Reading, Words};
use crate::melody::Pitch;

const BEATS_PER_QUARTER: f64 = 4.0;
const MIDDLE_C: i64 = 60;
/// Notes are timed to the vowels, so even words sung without a breath have gaps up to about this long.
const SHORTEST_REST_SECONDS: f64 = 0.45;

#[derive(Default)]
struct Singer {
    notes: Vec<(TimedNote, Option<Lyric>)>,
    /// Where each note's text stands.
    texts: Vec<Range<usize>>,
    /// The note of the latest syllable.
    last_syllable: usize,
    line_ended: bool,
    /// With `#RELATIVE:yes`, beats count from here.
    origin: f64,
}

/// Decimal commas are usual.
fn number(text: &str) -> Option<f64> {
    text.trim().replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

/// The next number, and what follows the one space after it: further spaces are part of the lyric.
fn field(text: &str) -> Option<(f64, &str)> {
    let text = text.trim_start();
    let (digits, rest) = text.split_once([' ', '\t']).unwrap_or((text, &text[text.len()..]));
    Some((number(digits)?, rest))
}

impl Singer {
    fn add_note(&mut self, kind: char, fields: &str, file: &str) -> Option<()> {
        let (beat, rest) = field(fields)?;
        let (length, rest) = field(rest)?;
        let (pitch, text) = field(rest)?;
        let pitch = Pitch::new((pitch as i64).saturating_add(MIDDLE_C).clamp(0, 127))?;
        let note = TimedNote::new((self.origin + beat) / BEATS_PER_QUARTER, length.max(1.0) / BEATS_PER_QUARTER, pitch);
        let is_held = text.trim_start().starts_with('~') || matches!(text.trim(), "" | "-");
        let lyric = match self.notes.get_mut(self.last_syllable).and_then(|(_, lyric)| lyric.as_mut()?.piece_mut()) {
            Some(held) if is_held => {
                held.text += text.trim_start().trim_start_matches(['~', '-']);
                Lyric::Hold(String::new())
            }
            _ => Lyric::Syllable(Piece {
                text: text.replace('~', ""),
                starts_line: std::mem::take(&mut self.line_ended),
                ..Piece::default()
            }),
        };
        if lyric.piece().is_some() {
            self.last_syllable = self.notes.len();
        }
        self.notes.push((TimedNote { spoken: matches!(kind, 'F' | 'R' | 'G'), ..note }, Some(lyric)));
        self.texts.push(text::range_of(text, file));
        Some(())
    }
}

pub fn read(file: String) -> Reading {
    let (mut headers, mut singers, mut current) = (HashMap::new(), BTreeMap::<u32, Singer>::new(), 1);
    let mut has_end = false;
    for (number, (_, line)) in (1..).zip(text::lines(&file)) {
        let damaged = || {
            FileError::damaged(
                Format::Ultrastar,
                format!("line {number} is not a header, a note, a line break or a singer"),
            )
        };
        let mut characters = line.trim_start().chars();
        let (kind, rest) = (characters.next().map(|kind| kind.to_ascii_uppercase()), characters.as_str());
        match kind {
            None | Some('B') => {}
            Some('#') => {
                headers.extend(rest.split_once(':').map(|(key, value)| (key.trim().to_ascii_uppercase(), value)))
            }
            Some('P') => current = rest.trim().parse().map_err(|_| damaged())?,
            Some(kind @ (':' | '*' | 'F' | 'R' | 'G')) => {
                singers.entry(current).or_default().add_note(kind, rest, &file).ok_or_else(damaged)?
            }
            Some('-') => {
                let singer = singers.entry(current).or_default();
                singer.line_ended = true;
                if headers.get("RELATIVE").is_some_and(|value| value.trim().eq_ignore_ascii_case("yes")) {
                    singer.origin += rest.split_whitespace().last().and_then(self::number).ok_or_else(damaged)?;
                }
            }
            Some('E') => {
                has_end = true;
                break;
            }
            Some(_) => return Err(damaged()),
        }
    }

    let mut score = Score { title: headers.get("TITLE").map(|title| (*title).to_owned()), ..Score::default() };
    score.warnings.extend((!has_end).then(|| "the file has no closing E, so it may be cut short".to_owned()));
    score.timing.tempo = headers.get("BPM").and_then(|tempo| number(tempo)).filter(|tempo| *tempo > 0.0);
    let mut texts = Vec::new();
    for (number, singer) in singers {
        let named = headers.get(&format!("P{number}")).or(headers.get(&format!("DUETSINGERP{number}")));
        let mut voice =
            Voice::with_one_verse(named.map_or(format!("P{number}"), |name| name.trim().to_owned()), singer.notes);
        voice.shortest_rest = SHORTEST_REST_SECONDS * score.timing.tempo.unwrap_or(120.0) / 60.0;
        read_word_marks(&mut voice.verses[0]);
        score.voices.push(voice);
        texts.push(singer.texts);
    }
    // Without a version, players assume a Windows code page.
    let says_utf8 = match headers.get("ENCODING") {
        Some(name) => Some((text::range_of(name, &file), "UTF8".to_owned())),
        None => {
            (!headers.contains_key("VERSION")).then(|| (0..0, format!("#ENCODING:UTF8{}", text::line_ending(&file))))
        }
    };
    Ok((score, Box::new(Source { file, texts, says_utf8 })))
}

struct Source {
    file: String,
    texts: Vec<Vec<Range<usize>>>,
    says_utf8: Option<Edit>,
}

impl Original for Source {
    fn with_words(&self, words: &Words, _: Layout) -> Vec<u8> {
        let edits = words.iter().map(|((voice, _, note), written)| {
            let place = self.texts[voice][note].clone();
            let gap = if self.file[..place.start].ends_with([' ', '\t']) { "" } else { " " };
            (place, format!("{gap}{}", if let Written::Character { text, .. } = written { text } else { "~" }))
        });
        text::splice(&self.file, edits.chain(self.says_utf8.clone()).collect()).into_bytes()
    }
}
