//! Mandarin words set to a line's notes, and judged there.

use super::Assignment;
use super::line::Setting;
use super::wording::{Glossary, Readings};
use crate::align::{self, Fit, Scores};
use crate::config::Limits;
use crate::mandarin::{self, RhymeClass, Syllable};
use crate::melody::Group;
use crate::refusal::Refusal;

#[derive(Debug, Clone, Default)]
pub struct Rendering {
    pub text: String,
    /// Each syllable as it is written. A word kept in English stands on its first syllable, and its others are empty.
    pub pieces: Vec<String>,
    pub syllables: Vec<Syllable>,
    pub fits: Vec<Fit>,
    pub log_prob: Option<f32>,
    /// What the Mandarin says, in English.
    pub gloss: Option<String>,
}

impl Rendering {
    /// `simplified` is `text` in the script that readings are looked up in.
    pub(super) fn new(
        text: String,
        simplified: &str,
        glossary: &Glossary,
        readings: &Readings,
        setting: &Setting,
    ) -> Self {
        let syllables = mandarin::read_with(&glossary.split(simplified).0, readings.iter().copied());
        let fits = align::fits(&setting.slots, &syllables).collect();
        Self { pieces: glossary.split(&text).1, text, syllables, fits, log_prob: None, gloss: None }
    }

    pub fn scores(&self) -> Scores {
        self.fits.iter().copied().collect()
    }

    pub fn rhyme(&self) -> Option<RhymeClass> {
        RhymeClass::of(self.syllables.last()?.reading)
    }

    /// Each syllable with the punctuation beside it, and its pinyin.
    pub fn lyrics(&self) -> Vec<(String, String)> {
        let mut lyrics: Vec<(String, String)> = Vec::new();
        let mut unread = self.text.as_str();
        for (piece, syllable) in self.pieces.iter().zip(&self.syllables) {
            let (marks, rest) = unread.split_once(piece.as_str()).unwrap_or(("", unread));
            let closing = if lyrics.is_empty() {
                ""
            } else {
                marks.trim_end_matches(['“', '‘', '（', '(', '《', '「', '『'])
            };
            lyrics.last_mut().into_iter().for_each(|last| last.0 += &full_width(closing));
            lyrics.push((full_width(&marks[closing.len()..]) + piece, syllable.reading.to_string()));
            unread = rest;
        }
        lyrics.last_mut().into_iter().for_each(|last| last.0 += &full_width(unread));
        lyrics
    }

    /// Whether the text has letters or digits that belong to no syllable.
    pub fn has_unsung_letters(&self) -> bool {
        let letters = |text: &str| text.chars().filter(|letter| letter.is_alphanumeric()).count();
        letters(&self.text) > letters(&self.pieces.concat())
    }
}

/// ASCII marks are syntax in several song formats.
fn full_width(marks: &str) -> String {
    let visible = marks.chars().filter(|mark| !mark.is_whitespace() && !mark.is_control());
    visible.map(|mark| char::from_u32(u32::from(mark) + 0xfee0).filter(|_| mark.is_ascii()).unwrap_or(mark)).collect()
}

#[derive(Debug, Clone, Default)]
pub struct Translation {
    pub english: String,
    pub setting: Setting,
    pub best: Rendering,
    pub alternatives: Vec<Rendering>,
    pub warnings: Vec<String>,
}

/// Mandarin that the user wrote, in either script.
#[derive(Default)]
pub struct Written {
    pub english: String,
    pub mandarin: String,
    pub melody: Vec<Group>,
    pub readings: Readings,
}

impl Translation {
    pub fn scored(
        line: Written,
        assignment: Assignment,
        glossary: &Glossary,
        limits: &Limits,
    ) -> Result<Self, Refusal> {
        limits.check_characters(&line.english, "text")?;
        limits.check_characters(&line.mandarin, "translation")?;
        let setting = Setting::of(line.melody, assignment, limits)?;
        let simplified = mandarin::to_simplified(&line.mandarin);
        let best = Rendering::new(line.mandarin, &simplified, glossary, &line.readings, &setting);
        let (characters, syllables) = (best.syllables.len(), setting.slots.len());
        if let Some((index, _)) = line.readings.iter().find(|(index, _)| *index >= characters) {
            let message = format!("the line has {characters} characters, and they are counted from 0");
            return Err(Refusal::invalid(format!("readings.{index}"), message));
        }
        let mut warnings = Vec::new();
        warnings.extend(
            (characters != syllables)
                .then(|| format!("the line has {characters} characters for {syllables} syllables")),
        );
        warnings.extend(
            best.has_unsung_letters()
                .then(|| "letters and digits take no syllable, unless the glossary keeps them".into()),
        );
        Ok(Self { english: line.english, setting, best, alternatives: Vec::new(), warnings })
    }

    /// The same Mandarin, judged against another melody of the same length.
    pub fn set_to(
        mut self,
        english: String,
        melody: Vec<Group>,
        assignment: Assignment,
        limits: &Limits,
    ) -> Result<Self, Refusal> {
        let setting = Setting::of(melody, assignment, limits)?;
        for rendering in self.alternatives.iter_mut().chain([&mut self.best]) {
            rendering.fits = align::fits(&setting.slots, &rendering.syllables).collect();
        }
        Ok(Self { english, setting, ..self })
    }
}
