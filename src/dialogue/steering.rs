//! Keeps a sentence's English whole: it may not end before its words and literals are there.

use std::sync::Arc;

use super::tokens::{Coder, Sentence};
use crate::model::Coverage;
use crate::search::{self, Steering, Token};

/// In nats: for each source word that the English leaves out, for each literal, and for each stutter.
const UNTRANSLATED: f32 = 1.5;
const UNPLACED: f32 = 12.0;
const STUTTER: f32 = 6.0;

pub struct SentenceSteering {
    coder: Arc<Coder>,
    marks: Vec<Token>,
    coverage: Coverage,
    longest: usize,
    repeats: usize,
}

impl SentenceSteering {
    pub fn new(sentence: &Sentence, coder: Arc<Coder>) -> Self {
        let (tokens, lexicon) = (&sentence.tokens, &coder.model.lexicon);
        let words = tokens.iter().filter(|&&token| Some(token) != coder.pause);
        let repeats = words.map(|word| tokens.iter().filter(|other| *other == word).count()).max();
        Self {
            marks: sentence.literals.iter().map(|(mark, _)| *mark).collect(),
            coverage: Coverage::new(tokens, lexicon),
            longest: 3 * tokens.len() + 12,
            repeats: repeats.unwrap_or_default(),
            coder,
        }
    }
}

impl Steering for SentenceSteering {
    fn length(&self) -> usize {
        self.longest
    }

    fn end(&self) -> Option<Token> {
        Some(self.coder.end)
    }

    fn cost(&self, tokens: &[Token]) -> f32 {
        let Some((&last, earlier)) = tokens.split_last() else { return 0.0 };
        let repetition = crate::knob("DSTUTTER", STUTTER) * search::stutters(tokens, self.repeats) as f32
            + crate::knob("DECHO", 0.0) * search::echoes(tokens, self.repeats) as f32;
        if last == self.coder.end && !earlier.is_empty() {
            let unplaced = self.marks.iter().filter(|mark| !earlier.contains(mark)).count();
            let untranslated = self.coverage.missing(earlier);
            let short = (crate::knob("RATIO", 1.0) * ((self.longest - 12) / 3) as f32 - tokens.len() as f32).max(0.0);
            return repetition
                + crate::knob("UNTRANSLATED", 0.0) * untranslated
                + UNPLACED * unplaced as f32
                + crate::knob("SHORT", 0.0) * short;
        }
        let is_control = matches!(self.coder.model.vocabulary.target(last).as_bytes(), [b'<', _, .., b'>']);
        let is_stray_mark =
            self.coder.marks.contains(&last) && (!self.marks.contains(&last) || earlier.contains(&last));
        if is_control || is_stray_mark { f32::INFINITY } else { repetition }
    }
}
