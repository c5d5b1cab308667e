use serde::Deserialize;
use utoipa::ToSchema;

use super::{Glossary, Rhyme};
use crate::align::Fit;
use crate::config::Limits;
use crate::refusal::Refusal;

const DEFAULT_BEAM: usize = 10;
/// -ln ε, for the paper's ε of 0.01.
const NATS_PER_WEIGHT: f32 = 4.605_17;
/// Far past the point where a misfit outweighs all meaning, and small enough to keep scores exact.
const HEAVIEST: f32 = 100.0;
/// In nats.
const MARGIN: f32 = 4.0;
/// About half of all pairs misfit, so a break costs half a misfit.
const WORD_BREAK: f32 = 0.5;

/// `syllable`: a character for each group of notes. `note`: a character for each note.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Assignment {
    #[default]
    Syllable,
    Note,
}

/// `plain`: length only. `balanced`: sense first. `strict`: tones first. `paper`: GagaST's own weights.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    Plain,
    #[default]
    Balanced,
    Strict,
    Paper,
}

/// `traditional` uses the character forms of Taiwan.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Script {
    #[default]
    Simplified,
    Traditional,
}

/// Each replaces the preset's λ. A misfit costs λ · ln 100 nats.
#[derive(Debug, Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Weights {
    #[schema(minimum = 0, maximum = 100)]
    pub inter: Option<f32>,
    #[schema(minimum = 0, maximum = 100)]
    pub intra: Option<f32>,
    #[schema(minimum = 0, maximum = 100)]
    pub rest: Option<f32>,
}

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub assignment: Assignment,
    pub preset: Preset,
    pub weights: Weights,
    pub beam: Option<usize>,
    pub alternatives: usize,
    pub rhyme: Rhyme,
    pub glossary: Glossary,
    pub script: Script,
    pub gloss: bool,
}

/// What each kind of misfit costs, in nats.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Penalties {
    in_word: f32,
    across_words: f32,
    /// For any break between words. Without it, dodging words of two characters would be a cheap way to dodge misfits.
    pub word_break: f32,
    melisma: f32,
    pub rest: f32,
}

impl Penalties {
    pub fn of(&self, fit: Fit) -> f32 {
        let pair = if fit.in_word { self.in_word } else { self.across_words };
        let cost = |fits, penalty| if fits == Some(false) { penalty } else { 0.0 };
        cost(fit.inter, pair) + cost(fit.intra, self.melisma) + cost(fit.rest, self.rest)
    }
}

impl Options {
    pub(super) fn check(&self, limits: &Limits) -> Result<(), Refusal> {
        limits.check_beam(self.beam(limits))?;
        Refusal::unless_within(
            self.alternatives,
            limits.alternatives,
            "alternatives",
            "alternatives",
            "ask for fewer",
        )?;
        let Weights { inter, intra, rest } = self.weights;
        for (name, weight) in [("inter", inter), ("intra", intra), ("rest", rest)] {
            if weight.is_some_and(|weight| !(0.0..=HEAVIEST).contains(&weight)) {
                return Err(Refusal::invalid(
                    format!("weights.{name}"),
                    format!("a weight must be from 0 to {HEAVIEST}"),
                ));
            }
        }
        Ok(())
    }

    pub(super) fn beam(&self, limits: &Limits) -> usize {
        self.beam.unwrap_or(DEFAULT_BEAM.min(limits.beam))
    }

    /// How far behind the best a hypothesis may fall, in nats. Heavier penalties make larger reversals likely.
    pub(super) fn margin(&self) -> f32 {
        MARGIN + self.penalties().across_words
    }

    pub(super) fn penalties(&self) -> Penalties {
        // The last is the share of `inter` that applies between two words.
        let (inter, intra, rest, across_words) = match self.preset {
            Preset::Plain => (0.0, 0.0, 0.0, 1.0),
            Preset::Balanced => (0.4, 0.2, 0.6, 0.0),
            Preset::Strict => (0.5, 0.9, 0.7, 1.0),
            Preset::Paper => (0.5, 1.0, 1.5, 1.0),
        };
        let in_word = self.weights.inter.unwrap_or(inter) * NATS_PER_WEIGHT;
        Penalties {
            in_word,
            across_words: in_word * across_words,
            word_break: in_word * (1.0 - across_words) * WORD_BREAK,
            melisma: self.weights.intra.unwrap_or(intra) * NATS_PER_WEIGHT,
            rest: self.weights.rest.unwrap_or(rest) * NATS_PER_WEIGHT,
        }
    }
}
