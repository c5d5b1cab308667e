//! USTX, which is YAML. It is read as events, so that aliases are never expanded and each lyric's place is known.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::{Marker, TScalarStyle};

use super::{Source, TICKS_PER_QUARTER, WrittenNote, read_voice};
use crate::formats::voice::{Score, TimedNote};
use crate::formats::{FileError, Format, Reading, text};
use crate::melody::Pitch;

const DEEPEST: usize = 32;

struct Scalar {
    text: String,
    style: TScalarStyle,
    at: Marker,
}

/// The scalars directly inside one mapping.
#[derive(Default)]
struct Fields(HashMap<String, Scalar>);

impl Fields {
    fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(|scalar| scalar.text.as_str()).filter(|text| !text.is_empty())
    }

    fn number(&self, key: &str) -> Option<f64> {
        self.text(key)?.parse().ok().filter(|number: &f64| number.is_finite())
    }
}

#[derive(Default)]
struct Project {
    top: Fields,
    /// The items of each top-level list, each with the items of its own `notes`.
    lists: HashMap<String, Vec<(Fields, Vec<Fields>)>>,
}

struct Open {
    /// `None` for a list.
    fields: Option<Fields>,
    key: Option<String>,
}

fn damaged(cause: impl std::fmt::Display) -> FileError {
    FileError::damaged(Format::Ustx, cause)
}

fn parse(file: &str) -> Result<Project, FileError> {
    let (mut parser, mut open) = (Parser::new_from_str(file), Vec::<Open>::new());
    let (mut project, mut notes) = (Project::default(), Vec::new());
    loop {
        let (event, at) = parser.next_token().map_err(damaged)?;
        let value = match event {
            Event::StreamEnd | Event::DocumentEnd => return Ok(project),
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                FileError::unless_within(open.len(), DEEPEST, "levels of nesting")?;
                open.push(Open { fields: matches!(event, Event::MappingStart(..)).then(Fields::default), key: None });
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => {
                if let Some(fields) = open.pop().and_then(|closed| closed.fields) {
                    match &open[..] {
                        [] => project.top = fields,
                        [Open { key: Some(list), .. }, _] => {
                            project.lists.entry(list.clone()).or_default().push((fields, std::mem::take(&mut notes)))
                        }
                        [_, _, Open { key: Some(list), .. }, _] if list == "notes" => notes.push(fields),
                        _ => {}
                    }
                }
                None
            }
            Event::Scalar(text, style, ..) => Some(Scalar { text, style, at }),
            Event::Alias(_) => None,
            _ => continue,
        };
        if let Some(Open { fields: Some(fields), key }) = open.last_mut() {
            match key.take() {
                Some(key) => fields.0.extend(value.map(|value| (key, value))),
                None => *key = Some(value.map(|value| value.text).unwrap_or_default()),
            }
        }
    }
}

/// Turns the parser's lines and columns into byte offsets. Scalars come in order, so each line is walked once.
struct Offsets<'a> {
    file: &'a str,
    line_starts: Vec<usize>,
    /// The line, column and offset last asked for.
    last: (usize, usize, usize),
}

impl Offsets<'_> {
    /// `None` for a scalar that spans lines, which no lyric needs to.
    fn of(&mut self, scalar: &Scalar) -> Option<Range<usize>> {
        let (line, column) = (scalar.at.line(), scalar.at.col());
        if self.last.0 != line || self.last.1 > column {
            self.last = (line, 0, *self.line_starts.get(line.checked_sub(1)?)?);
        }
        let start = self.last.2 + self.file[self.last.2..].char_indices().nth(column - self.last.1)?.0;
        self.last = (line, column, start);
        let written = &self.file[start..];
        let quote = match scalar.style {
            TScalarStyle::Plain => {
                return written.starts_with(&scalar.text).then_some(start..start + scalar.text.len());
            }
            TScalarStyle::SingleQuoted => b'\'',
            TScalarStyle::DoubleQuoted => b'"',
            _ => return None,
        };
        let mut end = 1;
        loop {
            match written.as_bytes().get(end..)? {
                [b'\\', ..] if quote == b'"' => end += 2,
                [b'\'', b'\'', ..] if quote == b'\'' => end += 2,
                [byte, ..] if *byte == quote => return Some(start..start + end + 1),
                _ => end += 1,
            }
        }
    }
}

pub fn read(file: String) -> Reading {
    let project = parse(&file)?;
    let items = |list: &str| project.lists.get(list).into_iter().flatten();
    let resolution = project.top.number("resolution").filter(|ticks| *ticks > 0.0).unwrap_or(TICKS_PER_QUARTER);
    let mut offsets =
        Offsets { file: &file, line_starts: text::lines(&file).map(|(at, _)| at).collect(), last: (0, 0, 0) };
    let mut tracks = BTreeMap::<usize, (Option<&str>, Vec<WrittenNote>)>::new();
    for (part, notes) in items("voice_parts") {
        let track = tracks
            .entry(part.number("track_no").unwrap_or_default() as usize)
            .or_insert((part.text("name"), Vec::new()));
        for fields in notes {
            let line = fields.0.values().map(|scalar| scalar.at.line()).min().unwrap_or_default();
            let lacks = |key: &str| damaged(format!("the note at line {line} has no valid {key}"));
            let number = |key| fields.number(key).ok_or_else(|| lacks(key));
            let start = part.number("position").unwrap_or_default() + number("position")?;
            let pitch = Pitch::new(number("tone")? as i64).ok_or_else(|| lacks("tone"))?;
            let note = TimedNote::new(start / resolution, number("duration")? / resolution, pitch);
            let lyric = fields.0.get("lyric").ok_or_else(|| lacks("lyric"))?;
            if !lyric.text.is_empty() {
                track.1.push(WrittenNote {
                    note,
                    lyric: lyric.text.clone(),
                    place: offsets.of(lyric).ok_or_else(|| lacks("lyric"))?,
                });
            }
        }
    }

    let mut score = Score { title: project.top.text("name").map(str::to_owned), ..Score::default() };
    let first = |list, key| items(list).next().map_or(&project.top, |(fields, _)| fields).number(key);
    score.timing.tempo = first("tempos", "bpm");
    score.timing.meter = first("time_signatures", "beat_per_bar")
        .zip(first("time_signatures", "beat_unit"))
        .map(|(beats, unit)| (beats as u32, unit as u32));
    let mut lyrics = Vec::new();
    for (number, (part_name, notes)) in tracks {
        let name = items("tracks").nth(number).and_then(|(track, _)| track.text("track_name")).or(part_name);
        let (voice, places) =
            read_voice(name.map_or_else(|| format!("Track {}", number.saturating_add(1)), str::to_owned), notes);
        score.voices.push(voice);
        lyrics.push(places);
    }
    Ok((score, Box::new(Source { file, lyrics, says_utf8: None })))
}
