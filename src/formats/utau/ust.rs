//! UST: a section for each note, in order, with rests as notes.

use std::collections::HashMap;

use super::{Source, TICKS_PER_QUARTER, WrittenNote, read_voice};
use crate::formats::voice::{Score, TimedNote};
use crate::formats::{FileError, Format, Reading, text};
use crate::melody::Pitch;

struct Section<'a> {
    name: &'a str,
    line: usize,
    /// By lower-case key.
    fields: HashMap<String, &'a str>,
}

impl Section<'_> {
    fn number(&self, key: &str) -> Option<f64> {
        self.fields
            .get(&key.to_ascii_lowercase())?
            .trim()
            .replace(',', ".")
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
    }
}

pub fn read(file: String) -> Reading {
    let mut sections = Vec::<Section>::new();
    for (line, (_, content)) in (1..).zip(text::lines(&file)) {
        if let Some(name) = content.trim().strip_prefix("[#") {
            sections.push(Section { name: name.trim_end_matches(']'), line, fields: HashMap::new() });
        } else if let (Some(section), Some((key, value))) = (sections.last_mut(), content.split_once('=')) {
            section.fields.insert(key.trim().to_ascii_lowercase(), value);
        }
    }
    let (mut notes, mut now) = (Vec::new(), 0.0);
    for section in sections
        .iter()
        .filter(|section| section.name.parse::<u32>().is_ok() || section.name.eq_ignore_ascii_case("INSERT"))
    {
        let lacks = |key: &str| {
            FileError::damaged(Format::Ust, format!("the note at line {} has no valid {key}", section.line))
        };
        let duration = section.number("Length").filter(|length| *length >= 0.0).ok_or_else(|| lacks("Length"))?
            / TICKS_PER_QUARTER;
        let pitch =
            section.number("NoteNum").and_then(|midi| Pitch::new(midi as i64)).ok_or_else(|| lacks("NoteNum"))?;
        let lyric = *section.fields.get("lyric").ok_or_else(|| lacks("Lyric"))?;
        notes.push(WrittenNote {
            note: TimedNote::new(now, duration, pitch),
            lyric: lyric.to_owned(),
            place: text::range_of(lyric, &file),
        });
        now += duration;
    }
    let field = |key: &str| sections.iter().find_map(|section| section.fields.get(key).copied());
    let (voice, lyrics) = read_voice("Track 1".into(), notes);
    let mut score = Score { title: field("projectname").map(str::to_owned), voices: vec![voice], ..Score::default() };
    score.timing.tempo = sections.iter().find_map(|section| section.number("Tempo"));

    // Without this line, the file is read as Shift JIS, which lacks most simplified characters.
    let ending = text::line_ending(&file);
    let version_end = text::lines(&file)
        .find(|(_, line)| text::after(line.trim(), "UST Version").is_some())
        .map(|(at, line)| at + line.len());
    let says_utf8 = match (field("charset"), version_end) {
        (Some(name), _) => (text::range_of(name, &file), "UTF-8".to_owned()),
        (None, Some(end)) => (end..end, format!("{ending}Charset=UTF-8")),
        (None, None) => (0..0, format!("[#VERSION]{ending}UST Version1.2{ending}Charset=UTF-8{ending}")),
    };
    Ok((score, Box::new(Source { file, lyrics: vec![lyrics], says_utf8: Some(says_utf8) })))
}
