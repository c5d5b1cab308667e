use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::answer::{LineAnswer, rounded};
use crate::formats::{Format, SongFile, SongLine};
use crate::refusal::Refusal;
use crate::song::{Readings, Translation, parse_readings};

/// A song file's sung parts, in score order.
#[derive(Serialize, ToSchema)]
pub struct SongAnswer<'a> {
    format: Format,
    title: Option<&'a str>,
    /// Given when the lines were translated.
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<&'a str>,
    parts: Vec<PartAnswer<'a>>,
    warnings: &'a [String],
}

#[derive(Serialize, ToSchema)]
struct PartAnswer<'a> {
    name: &'a str,
    verses: Vec<VerseAnswer<'a>>,
}

#[derive(Serialize, ToSchema)]
struct VerseAnswer<'a> {
    label: &'a str,
    lines: Vec<FileLine<'a>>,
}

/// A line as it was read, which `/translate` takes unchanged, or as it was translated.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
enum FileLine<'a> {
    Read {
        text: &'a str,
        melody: Vec<SungAnswer<'a>>,
        /// Given, as false, for a line in another language.
        #[serde(skip_serializing_if = "Option::is_none")]
        english: Option<bool>,
    },
    Translated(LineAnswer<'a>),
}

#[derive(Serialize, ToSchema)]
struct SungAnswer<'a> {
    lyric: &'a str,
    pitches: Vec<u16>,
    durations: Vec<f64>,
    rest_before: f64,
    /// Given, as false, for a spoken or rapped syllable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pitched: Option<bool>,
}

impl<'a> SongAnswer<'a> {
    /// `translations` has an item for each line, in order, or is empty.
    pub fn new(
        file: &'a SongFile,
        model: Option<&'a str>,
        translations: &mut dyn Iterator<Item = Option<&'a Translation>>,
    ) -> Self {
        let mut parts = Vec::new();
        for part in &file.song.parts {
            let mut line = |line| {
                translations
                    .next()
                    .flatten()
                    .map_or_else(|| FileLine::read(line), |line| FileLine::Translated(line.into()))
            };
            let verses = part
                .verses
                .iter()
                .map(|verse| VerseAnswer { label: &verse.label, lines: verse.lines.iter().map(&mut line).collect() });
            parts.push(PartAnswer { name: &part.name, verses: verses.collect() });
        }
        Self {
            format: file.format.uncompressed(),
            title: file.song.title.as_deref(),
            model,
            parts,
            warnings: &file.song.warnings,
        }
    }
}

impl<'a> FileLine<'a> {
    fn read(line: &'a SongLine) -> Self {
        let melody = line.syllables.iter().map(|sung| SungAnswer {
            lyric: &sung.lyric,
            pitches: sung.group.notes().iter().map(|note| note.pitch.midi().into()).collect(),
            durations: sung.group.notes().iter().map(|note| rounded(note.duration).max(1e-4)).collect(),
            rest_before: rounded(sung.group.rest_before()),
            pitched: sung.group.is_spoken().then_some(false),
        });
        Self::Read { text: &line.text, melody: melody.collect(), english: (!line.is_english).then_some(false) }
    }
}

pub fn translated_song<'a>(
    file: &'a SongFile,
    model: Option<&'a str>,
    translations: &mut dyn Iterator<Item = Option<&'a Translation>>,
) -> Vec<u8> {
    serde_json::to_vec_pretty(&SongAnswer::new(file, model, translations))
        .expect("strings and finite numbers can be written as JSON")
}

/// The user's words for a file: a list of lines, or any answer of this service that holds them.
#[derive(Deserialize)]
#[serde(untagged, expecting = "lines must be a list, and each line its Mandarin or an object with `translation`")]
pub enum ChosenWords {
    Mandarin(Option<String>),
    List(Vec<ChosenWords>),
    Nested {
        #[serde(alias = "parts", alias = "verses")]
        lines: Vec<ChosenWords>,
    },
    Translated {
        translation: Option<String>,
        #[serde(default)]
        readings: BTreeMap<String, String>,
    },
}

impl ChosenWords {
    pub fn into_lines(self) -> Result<Vec<(String, Readings)>, Refusal> {
        Ok(match self {
            Self::Mandarin(translation) => vec![(translation.unwrap_or_default(), Readings::new())],
            Self::Translated { translation, readings } => {
                vec![(translation.unwrap_or_default(), parse_readings(readings)?)]
            }
            Self::List(lines) | Self::Nested { lines } => {
                lines.into_iter().map(Self::into_lines).collect::<Result<Vec<_>, _>>()?.concat()
            }
        })
    }
}
