//! Checks one line, and works out what its search needs.

use std::ops::Range;

use super::draft::Draft;
use super::rhyme::Ending;
use super::{Assignment, Options, Readings, clauses};
use crate::align::{self, Slot};
use crate::config::Limits;
use crate::english;
use crate::melody::Group;
use crate::model::Model;
use crate::refusal::Refusal;
use crate::search::Token;

const SPLIT: &str = "split the line";

#[derive(Debug, Clone, Default)]
pub struct Line {
    pub text: String,
    pub melody: Option<Vec<Group>>,
    pub syllables: Option<usize>,
    pub locked: Option<String>,
    pub rhymes_with: Option<String>,
    pub readings: Readings,
    pub is_foreign: bool,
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

    fn asked_for(
        melody: Option<Vec<Group>>,
        syllables: Option<usize>,
        in_english: usize,
        assignment: Assignment,
        limits: &Limits,
    ) -> Result<Self, Refusal> {
        match (melody, syllables) {
            (Some(melody), _) if melody.is_empty() => {
                Err(Refusal::invalid("melody", "the melody is empty; give a group for each syllable, or leave it out"))
            }
            (Some(melody), Some(count)) if count != melody.len() => {
                let message =
                    format!("syllables is {count} but the melody has {} groups; give only the melody", melody.len());
                Err(Refusal::invalid("syllables", message))
            }
            (Some(melody), _) => Self::of(melody, assignment, limits),
            (None, Some(0)) => Err(Refusal::invalid("syllables", "a line with words needs at least 1 syllable")),
            (None, Some(count)) => Self::without_melody(count, "syllables", limits),
            (None, None) => Self::without_melody(in_english, "text", limits),
        }
    }

    fn without_melody(syllables: usize, path: &str, limits: &Limits) -> Result<Self, Refusal> {
        check_syllables(syllables, path, limits)?;
        Ok(Self { groups: Vec::new(), slots: vec![Slot::default(); syllables] })
    }
}

fn check_syllables(count: usize, path: &str, limits: &Limits) -> Result<(), Refusal> {
    Refusal::unless_within(count, limits.line_syllables, path, "syllables in a line", SPLIT)
}

/// What one search translates. Most lines are one clause.
pub(super) struct Clause {
    pub source: Vec<Token>,
    pub slots: Range<usize>,
    /// How often the English says its most repeated word. The Mandarin may say a thing as often.
    pub repeats: usize,
}

#[derive(Default)]
pub(super) struct Plan {
    pub english: String,
    pub clauses: Vec<Clause>,
    pub setting: Setting,
    /// At least one, unless the line is blank.
    pub drafts: Vec<Draft>,
    pub readings: Readings,
    pub last_word: Option<String>,
    /// It is in a group of lines that rhyme, even before their ending is chosen.
    pub is_grouped: bool,
    pub ending: Option<Ending>,
    /// The user locked the last character, or gave one to rhyme with.
    pub ending_is_demanded: bool,
    pub warnings: Vec<String>,
}

impl Plan {
    pub fn new(line: Line, options: &Options, model: &Model, limits: &Limits) -> Result<Self, Refusal> {
        limits.check_characters(&line.text, "text")?;
        if line.text.trim().is_empty() || line.is_foreign {
            let warnings = line.is_foreign.then(|| "the line is not English, so it was not translated".to_owned());
            return Ok(Self { english: line.text, warnings: warnings.into_iter().collect(), ..Self::default() });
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
        let setting = Setting::asked_for(line.melody, line.syllables, english_syllables, options.assignment, limits)?;
        let length = setting.slots.len();
        limits.check_characters(line.locked.as_deref().unwrap_or_default(), "locked")?;
        limits.check_characters(line.rhymes_with.as_deref().unwrap_or_default(), "rhymes_with")?;
        let mut locks = Draft::locked(line.locked.as_deref(), length)?;
        if let Some((index, _)) =
            line.readings.iter().find(|(index, _)| locks.fixed.get(*index).is_none_or(Option::is_none))
        {
            return Err(Refusal::invalid(
                format!("readings.{index}"),
                "a reading can be given only for a locked character, counted from 0",
            ));
        }
        let ending = line.rhymes_with.as_deref().map(Ending::rhyming_with).transpose()?;
        let ending_is_demanded = ending.is_some() || locks.fixed.last().is_some_and(Option::is_some);
        let terms = options.glossary.find(&spoken);
        let vocables = english::sing_vocables(&words, length).filter(|_| terms.is_empty());
        locks.fill(vocables.clone().unwrap_or_default());
        let (spoken, drafts) = locks.with_terms(&spoken, &terms)?;
        let clause = |(english, slots)| {
            let source =
                model.vocabulary.encode(&english::in_full(english)).map_err(|cause| Refusal::invalid("text", cause))?;
            Refusal::unless_within(source.len(), model.shape.source_positions, "text", "tokens in a line", SPLIT)?;
            let words = english::words(english);
            let most = words.iter().map(|word| words.iter().filter(|other| *other == word).count()).max();
            let repeats = if vocables.is_some() { length } else { most.unwrap_or_default() };
            Ok(Clause { source, slots, repeats })
        };
        let clauses = clauses::divide(&spoken, &setting.slots, 0..length)
            .into_iter()
            .map(clause)
            .collect::<Result<_, Refusal>>()?;

        let warnings = [
            (has_other_script, "only the English in this line was translated".to_owned()),
            (words.is_empty() && length > 0, "the line has no words, so it is sung to 啦".to_owned()),
            (
                vocables.is_none() && (english_syllables > 2 * length || length > 2 * english_syllables + 2),
                format!("{english_syllables} English syllables were fitted to {length}, so check the meaning"),
            ),
        ];
        Ok(Self {
            last_word: english::last_word(&line.text),
            english: line.text,
            clauses,
            setting,
            drafts,
            readings: line.readings,
            is_grouped: false,
            ending,
            ending_is_demanded,
            warnings: warnings.into_iter().filter_map(|(applies, warning)| applies.then_some(warning)).collect(),
        })
    }

    pub fn ends_freely(&self) -> bool {
        self.drafts.iter().any(|draft| draft.fixed.last() == Some(&None))
    }

    pub fn is_blank(&self) -> bool {
        self.setting.slots.is_empty()
    }
}
