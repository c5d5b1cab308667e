use serde::Serialize;
use utoipa::ToSchema;

use crate::align::Scores;
use crate::mandarin::RhymeClass;
use crate::melody::Group;
use crate::song::{Rendering, Setting, Translation};

#[derive(Serialize, ToSchema)]
pub struct Answer<'a> {
    /// The model's name. Null from `/score`, which runs none.
    #[schema(required)]
    model: Option<&'a str>,
    lines: Vec<LineAnswer<'a>>,
    /// Over all the lines' syllables together.
    scores: FitScores,
}

#[derive(Serialize, ToSchema)]
pub(super) struct LineAnswer<'a> {
    /// The English, as it was sent.
    text: &'a str,
    #[serde(flatten)]
    best: Candidate<'a>,
    alternatives: Vec<Candidate<'a>>,
    warnings: &'a [String],
}

#[derive(Serialize, ToSchema)]
struct Candidate<'a> {
    /// One Han character for each syllable, but for glossary terms that are kept in English.
    translation: &'a str,
    syllables: Vec<SyllableAnswer>,
    /// Which of the thirteen rhyme classes the line ends in.
    rhyme: Option<&'static str>,
    /// What the Mandarin says, in English. It is there when `gloss` was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    gloss: Option<&'a str>,
    scores: LineScores,
}

#[derive(Serialize, ToSchema)]
struct SyllableAnswer {
    text: String,
    pinyin: String,
    /// The tone in context, after the sandhi of 一 and 不. 5 is neutral.
    #[schema(minimum = 1, maximum = 5)]
    tone: u8,
    /// Whether it continues the word before, where a misfit is likeliest to be misheard.
    in_word: bool,
    /// MIDI numbers. Empty where the syllable has no notes.
    pitches: Vec<u16>,
    durations: Vec<f64>,
    rest_before: f64,
    fits: Fits,
}

/// Null where nothing applies.
#[derive(Serialize, ToSchema)]
struct Fits {
    /// Whether the move from the previous syllable suits the two tones.
    inter: Option<bool>,
    /// Whether the shape of a melisma suits the tone.
    intra: Option<bool>,
    /// Whether the rest before this syllable falls between words.
    rest: Option<bool>,
}

/// The share that fits, from 0 to 1. Null where nothing applies.
#[derive(Serialize, ToSchema)]
struct FitScores {
    /// Of all pairs of neighbouring syllables.
    inter: Option<f64>,
    /// Of the pairs inside a word.
    inter_in_words: Option<f64>,
    /// Of the melismas.
    intra: Option<f64>,
    /// Of the rests inside a line.
    rest: Option<f64>,
    /// The number of rests that split a word.
    missed_rests: u32,
}

#[derive(Serialize, ToSchema)]
struct LineScores {
    #[serde(flatten)]
    fits: FitScores,
    /// Characters minus syllables.
    length_error: i64,
    /// The model's log-probability of the whole line, in nats, without penalties. Null where no model ran.
    log_prob: Option<f64>,
}

pub(super) fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

impl<'a> Answer<'a> {
    pub fn new(model: Option<&'a str>, lines: &'a [Translation]) -> Self {
        let scores: Scores = lines.iter().flat_map(|line| line.best.fits.iter().copied()).collect();
        Self { model, lines: lines.iter().map(LineAnswer::from).collect(), scores: scores.into() }
    }
}

impl<'a> From<&'a Translation> for LineAnswer<'a> {
    fn from(line: &'a Translation) -> Self {
        Self {
            text: &line.english,
            best: Candidate::new(&line.best, &line.setting),
            alternatives: line.alternatives.iter().map(|other| Candidate::new(other, &line.setting)).collect(),
            warnings: &line.warnings,
        }
    }
}

impl<'a> Candidate<'a> {
    fn new(rendering: &'a Rendering, setting: &Setting) -> Self {
        let syllables = rendering.syllables.iter().zip(&rendering.fits).enumerate().map(|(index, (syllable, fit))| {
            let group = setting.groups.get(index);
            let notes = group.map_or(&[][..], Group::notes);
            SyllableAnswer {
                text: rendering.pieces[index].clone(),
                pinyin: syllable.reading.to_string(),
                in_word: fit.in_word,
                tone: syllable.reading.tone as u8,
                pitches: notes.iter().map(|note| note.pitch.midi().into()).collect(),
                durations: notes.iter().map(|note| note.duration).collect(),
                rest_before: group.map_or(0.0, Group::rest_before),
                fits: Fits { inter: fit.inter, intra: fit.intra, rest: fit.rest },
            }
        });
        let scores = LineScores {
            fits: rendering.scores().into(),
            length_error: rendering.syllables.len() as i64 - setting.slots.len() as i64,
            log_prob: rendering.log_prob.map(f64::from).map(rounded),
        };
        Self {
            translation: &rendering.text,
            syllables: syllables.collect(),
            rhyme: rendering.rhyme().map(RhymeClass::name),
            gloss: rendering.gloss.as_deref(),
            scores,
        }
    }
}

impl From<Scores> for FitScores {
    fn from(scores: Scores) -> Self {
        Self {
            inter: scores.inter.share().map(rounded),
            inter_in_words: scores.inter_in_words.share().map(rounded),
            intra: scores.intra.share().map(rounded),
            rest: scores.rest.share().map(rounded),
            missed_rests: scores.rest.missed(),
        }
    }
}
