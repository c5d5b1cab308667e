//! Checks one line, and works out what its search needs.

use std::collections::HashSet;

use super::{Assignment, Refusal};
use crate::align::{self, Slot};
use crate::config::Limits;
use crate::english;
use crate::melody::Group;
use crate::model::Model;
use crate::search::Token;

const SPLIT: &str = "split the line";

#[derive(Debug, Clone, Default)]
pub struct Line {
    pub text: String,
    pub melody: Option<Vec<Group>>,
    pub syllables: Option<usize>,
}

/// What a line is sung to: a slot for each character, and its notes if there is a melody.
#[derive(Debug, Clone, Default)]
pub struct Setting {
    pub groups: Vec<Group>,
    pub slots: Vec<Slot>,
}

impl Setting {
    pub(super) fn of(melody: Vec<Group>, assignment: Assignment, limits: &Limits) -> Result<Self, Refusal> {
        let notes = melody.iter().map(|group| group.notes().len()).sum();
        Refusal::unless_within(notes, limits.line_notes, "melody", "notes in a line", SPLIT)?;
        let groups = match assignment {
            Assignment::Syllable => melody,
            Assignment::Note => melody.iter().flat_map(Group::split).collect(),
        };
        check_syllables(groups.len(), "melody", limits)?;
        Ok(Self { slots: align::slots(&groups), groups })
    }

    fn without_melody(syllables: usize, path: &str, limits: &Limits) -> Result<Self, Refusal> {
        check_syllables(syllables, path, limits)?;
        Ok(Self { groups: Vec::new(), slots: vec![Slot::default(); syllables] })
    }
}

pub(super) fn check_characters(text: &str, path: &str, limits: &Limits) -> Result<(), Refusal> {
    Refusal::unless_within(text.chars().count(), limits.line_characters, path, "characters in a line", SPLIT)
}

fn check_syllables(count: usize, path: &str, limits: &Limits) -> Result<(), Refusal> {
    Refusal::unless_within(count, limits.line_syllables, path, "syllables in a line", SPLIT)
}

#[derive(Default)]
pub(super) struct Plan {
    pub english: String,
    pub source: Vec<Token>,
    pub setting: Setting,
    /// For each slot, its character if that is already settled.
    pub fixed: Vec<Option<char>>,
    /// The English repeats a word, so the Mandarin may too.
    pub repeats: bool,
    pub warnings: Vec<String>,
}

impl Plan {
    pub fn new(line: Line, assignment: Assignment, model: &Model, limits: &Limits) -> Result<Self, Refusal> {
        check_characters(&line.text, "text", limits)?;
        if line.text.trim().is_empty() {
            return Ok(Self { english: line.text, ..Self::default() });
        }
        let spoken = english::spoken(&line.text);
        let words = english::words(&spoken);
        let has_other_script = line.text.chars().any(|letter| letter.is_alphabetic() && !english::is_latin(letter));
        if has_other_script && !line.text.chars().any(english::is_latin) {
            return Err(Refusal::invalid(
                "text",
                "the line is not English; songs are translated from English to Mandarin",
            ));
        }
        let english_syllables: usize = words.iter().map(|word| english::syllables(word)).sum();
        let setting = match (line.melody, line.syllables) {
            (Some(melody), _) if melody.is_empty() => {
                return Err(Refusal::invalid(
                    "melody",
                    "the melody is empty; give a group for each syllable, or leave it out",
                ));
            }
            (Some(melody), None) => Setting::of(melody, assignment, limits)?,
            (Some(melody), Some(count)) if count == melody.len() => Setting::of(melody, assignment, limits)?,
            (Some(melody), Some(count)) => {
                let message =
                    format!("syllables is {count} but the melody has {} groups; give only the melody", melody.len());
                return Err(Refusal::invalid("syllables", message));
            }
            (None, Some(0)) => {
                return Err(Refusal::invalid("syllables", "a line with words needs at least 1 syllable"));
            }
            (None, Some(count)) => Setting::without_melody(count, "syllables", limits)?,
            (None, None) => Setting::without_melody(english_syllables, "text", limits)?,
        };
        let length = setting.slots.len();
        let source =
            model.vocabulary.encode(&english::in_full(&spoken)).map_err(|cause| Refusal::invalid("text", cause))?;
        Refusal::unless_within(source.len(), model.shape.source_positions, "text", "tokens in a line", SPLIT)?;

        let vocables = english::sing_vocables(&words, length);
        let warnings = [
            (has_other_script, "only the English in this line was translated".to_owned()),
            (words.is_empty() && length > 0, "the line has no words, so it is sung to 啦".to_owned()),
            (
                vocables.is_none() && (english_syllables > 2 * length || length > 2 * english_syllables + 2),
                format!("{english_syllables} English syllables were fitted to {length}, so check the meaning"),
            ),
        ];
        Ok(Self {
            english: line.text,
            source,
            setting,
            repeats: vocables.is_some() || words.iter().collect::<HashSet<_>>().len() < words.len(),
            fixed: vocables.map_or_else(|| vec![None; length], |sounds| sounds.into_iter().map(Some).collect()),
            warnings: warnings.into_iter().filter_map(|(applies, warning)| applies.then_some(warning)).collect(),
        })
    }

    pub fn is_blank(&self) -> bool {
        self.setting.slots.is_empty()
    }
}
