use std::collections::BTreeMap;

use serde::Deserialize;
use utoipa::ToSchema;

use crate::config::Limits;
use crate::dialogue;
use crate::melody::{Group, GroupError, Note, Pitch};
use crate::refusal::Refusal;
use crate::song::{
    Assignment, Glossary, Line, Options, Preset, Rhyme, Script, Translation, Weights, Written, parse_readings,
};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `lines`")]
#[schema(example = json!({"lines": [{"text": "How sweet the sound", "melody": [
    {"pitches": [69], "durations": [1]}, {"pitches": [67], "durations": [2]},
    {"pitches": [64], "durations": [1]}, {"pitches": [62, 64], "durations": [1, 1], "rest_before": 0.5}]}]}))]
pub struct TranslateRequest {
    #[schema(min_items = 1)]
    lines: Vec<LineRequest>,
    /// `en` for songs, the default, or `zh` for dialogue.
    source: Option<Language>,
    /// The other language.
    target: Option<Language>,
    assignment: Option<Assignment>,
    preset: Option<Preset>,
    weights: Option<Weights>,
    /// How many candidates the search keeps for a line. The default is 10, or 5 for dialogue.
    #[schema(minimum = 1)]
    beam: Option<usize>,
    /// How many further candidates to give for each line. The default is 0.
    alternatives: Option<usize>,
    /// `off` (the default), `auto` for where the English rhymes, or a scheme such as `AABB`, repeated over the lines.
    /// `-` is a free line.
    #[schema(value_type = Option<String>)]
    rhyme: Option<Rhyme>,
    /// Fixed wording, such as `{"Grace": "格蕾丝"}`. A term mapped to itself is kept in English.
    glossary: Option<BTreeMap<String, String>>,
    script: Option<Script>,
    /// Adds what each line's Mandarin says, in English. With `source: zh`, reads each line alone, as a lyric.
    gloss: Option<bool>,
    /// Dialogue only: the turns before `lines`, oldest first. They are not translated.
    context: Option<Vec<String>>,
    /// Dialogue only: how many earlier turns each line sees. The default is 2.
    context_window: Option<usize>,
}

#[derive(PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Language {
    En,
    Zh,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "a line, as an object with `text`")]
struct LineRequest {
    /// One line of English, or one turn of Chinese. A blank one comes back blank.
    text: String,
    /// One group for each sung syllable.
    melody: Option<Vec<GroupRequest>>,
    /// The length wanted where there is no melody. The default is the English line's own.
    syllables: Option<usize>,
    /// False leaves the line untranslated, as `/songs/read` marks one in another language.
    english: Option<bool>,
    /// Mandarin to keep, one character a syllable, with `_` where the service may choose.
    locked: Option<String>,
    /// A character that the line's last one must rhyme with.
    rhymes_with: Option<String>,
    /// Pinyin for locked characters, by syllable index from 0, such as `{"2": "chang2"}`.
    readings: Option<BTreeMap<String, String>>,
}

/// The notes that one syllable is sung on.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "a group, as an object with `pitches` and `durations`")]
struct GroupRequest {
    #[schema(min_items = 1)]
    pitches: Vec<PitchRequest>,
    /// One for each pitch, in quarter notes.
    #[schema(min_items = 1)]
    durations: Vec<f64>,
    /// The silence before the group, in quarter notes.
    #[schema(minimum = 0)]
    rest_before: Option<f64>,
    /// False for a spoken or rapped syllable, whose pitch asks nothing of the tones.
    pitched: Option<bool>,
    /// The English syllable. It is not used.
    #[expect(dead_code, reason = "a line read from a file has it")]
    lyric: Option<String>,
}

/// A MIDI number, or a name such as `F#4`.
#[derive(Deserialize, ToSchema)]
#[serde(untagged, expecting = "a pitch must be a MIDI number, or a name such as \"F#4\"")]
enum PitchRequest {
    Number(f64),
    Name(String),
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `lines`")]
#[schema(example = json!({"lines": [{"translation": "月光", "melody": [
    {"pitches": ["C4"], "durations": [1]}, {"pitches": ["G4"], "durations": [2]}]}]}))]
pub struct ScoreRequest {
    #[schema(min_items = 1)]
    lines: Vec<ScoreLineRequest>,
    assignment: Option<Assignment>,
    /// A term mapped to itself takes its English syllables in a line.
    glossary: Option<BTreeMap<String, String>>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "a line, as an object with `translation` and `melody`")]
struct ScoreLineRequest {
    /// Mandarin, in either script. Only Han characters take a syllable.
    translation: String,
    /// One group for each sung syllable. Only a blank line may leave it out.
    melody: Option<Vec<GroupRequest>>,
    /// The English, which is only given back.
    text: Option<String>,
    /// Your own pinyin, by syllable index from 0, such as `{"2": "chang2"}`.
    readings: Option<BTreeMap<String, String>>,
}

/// Converts each item, and places a refusal at its index.
fn each<A, B>(list: &str, items: Vec<A>, convert: impl Fn(A) -> Result<B, Refusal>) -> Result<Vec<B>, Refusal> {
    items
        .into_iter()
        .enumerate()
        .map(|(index, item)| convert(item).map_err(|refusal| refusal.inside(list, index)))
        .collect()
}

pub fn check_count(lines: usize, limits: &Limits) -> Result<(), Refusal> {
    if lines == 0 {
        return Err(Refusal::invalid("lines", "there are no lines; give at least one"));
    }
    Refusal::unless_within(lines, limits.lines, "lines", "lines in a request", "send them in several requests")
}

pub enum Asked {
    Song(Vec<Line>, Box<Options>),
    Dialogue { context: Vec<String>, lines: Vec<String>, options: dialogue::Options },
}

fn refuse_any<const N: usize>(fields: [(&str, bool); N], message: &str) -> Result<(), Refusal> {
    fields.into_iter().find(|(_, is_given)| *is_given).map_or(Ok(()), |(path, _)| Err(Refusal::invalid(path, message)))
}

impl TranslateRequest {
    pub fn checked(self, limits: &Limits) -> Result<Asked, Refusal> {
        check_count(self.lines.len(), limits)?;
        match (&self.source, &self.target) {
            (Some(source), Some(target)) if source == target => {
                Err(Refusal::invalid("target", "songs go from en to zh, and dialogue from zh to en"))
            }
            (Some(Language::Zh), _) | (_, Some(Language::En)) => self.into_dialogue(),
            _ => self.into_song(limits),
        }
    }

    fn into_dialogue(self) -> Result<Asked, Refusal> {
        const FOR_SONGS: &str = "this field is for songs, from en to zh; leave it out of dialogue";
        let given = [
            ("assignment", self.assignment.is_some()),
            ("preset", self.preset.is_some()),
            ("weights", self.weights.is_some()),
            ("alternatives", self.alternatives.is_some_and(|count| count > 0)),
            ("rhyme", self.rhyme.is_some()),
            ("glossary", self.glossary.is_some()),
            ("script", self.script.is_some()),
        ];
        refuse_any(given, FOR_SONGS)?;
        let lines = each("lines", self.lines, |line| {
            let given = [
                ("melody", line.melody.is_some()),
                ("syllables", line.syllables.is_some()),
                ("english", line.english.is_some()),
                ("locked", line.locked.is_some()),
                ("rhymes_with", line.rhymes_with.is_some()),
                ("readings", line.readings.is_some()),
            ];
            refuse_any(given, FOR_SONGS).map(|()| line.text)
        })?;
        let options =
            dialogue::Options { beam: self.beam, context_window: self.context_window, gloss: self.gloss == Some(true) };
        Ok(Asked::Dialogue { context: self.context.unwrap_or_default(), lines, options })
    }

    fn into_song(self, limits: &Limits) -> Result<Asked, Refusal> {
        let given = [("context", self.context.is_some()), ("context_window", self.context_window.is_some())];
        refuse_any(given, "this field is for dialogue; give `source: zh`, or leave it out")?;
        let lines = each("lines", self.lines, |line| {
            let LineRequest { text, syllables, locked, rhymes_with, .. } = line;
            let readings = parse_readings(line.readings.unwrap_or_default())?;
            Ok(Line {
                text,
                melody: line.melody.map(melody).transpose()?,
                syllables,
                locked,
                rhymes_with,
                readings,
                is_foreign: line.english == Some(false),
            })
        })?;
        let options = Options {
            assignment: self.assignment.unwrap_or_default(),
            preset: self.preset.unwrap_or_default(),
            weights: self.weights.unwrap_or_default(),
            beam: self.beam,
            alternatives: self.alternatives.unwrap_or_default(),
            rhyme: self.rhyme.unwrap_or_default(),
            glossary: Glossary::new(self.glossary.unwrap_or_default(), limits)?,
            script: self.script.unwrap_or_default(),
            gloss: self.gloss.unwrap_or_default(),
        };
        Ok(Asked::Song(lines, Box::new(options)))
    }
}

impl ScoreRequest {
    pub fn scored(self, limits: &Limits) -> Result<Vec<Translation>, Refusal> {
        check_count(self.lines.len(), limits)?;
        let glossary = Glossary::new(self.glossary.unwrap_or_default(), limits)?;
        each("lines", self.lines, |line| {
            let groups = melody(line.melody.unwrap_or_default())?;
            if groups.is_empty() && !line.translation.trim().is_empty() {
                return Err(Refusal::invalid(
                    "melody",
                    "there is no melody to score against; give a group for each syllable",
                ));
            }
            let readings = parse_readings(line.readings.unwrap_or_default())?;
            let written = Written {
                english: line.text.unwrap_or_default(),
                mandarin: line.translation,
                melody: groups,
                readings,
            };
            Translation::scored(written, self.assignment.unwrap_or_default(), &glossary, limits)
        })
    }
}

fn melody(groups: Vec<GroupRequest>) -> Result<Vec<Group>, Refusal> {
    each("melody", groups, |GroupRequest { pitches, durations, rest_before, pitched, .. }| {
        if pitches.len() != durations.len() && !pitches.is_empty() {
            let message = format!(
                "there are {} pitches and {} durations; give one duration for each pitch",
                pitches.len(),
                durations.len()
            );
            return Err(Refusal::invalid("durations", message));
        }
        let note = |(index, (pitch, duration)): (usize, (PitchRequest, f64))| {
            let remedy = "this is not a pitch; give a whole MIDI number from 0 to 127, or a name such as \"F#4\"";
            Ok(Note {
                pitch: pitch.read().ok_or_else(|| Refusal::invalid(format!("pitches[{index}]"), remedy))?,
                duration,
            })
        };
        let notes = pitches.into_iter().zip(durations).enumerate().map(note).collect::<Result<_, Refusal>>()?;
        Group::new(notes, rest_before.unwrap_or_default()).map(|group| group.spoken(pitched == Some(false))).map_err(
            |error| match error {
                GroupError::Empty => Refusal::invalid("pitches", error),
                GroupError::Duration(_) => Refusal::invalid("durations", error),
                GroupError::Rest(_) => Refusal::invalid("rest_before", error),
            },
        )
    })
}

impl PitchRequest {
    fn read(self) -> Option<Pitch> {
        match self {
            Self::Number(midi) => Pitch::new(midi as i64).filter(|_| midi.fract() == 0.0),
            Self::Name(name) => name.parse().ok(),
        }
    }
}
