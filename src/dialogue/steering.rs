//! Keeps a sentence's English whole: it may not end before its words and literals are there.

use std::sync::Arc;

use super::tokens::{Coder, Sentence};
use crate::model::Coverage;
use crate::search::{self, Steering, Token};

/// In nats, for each source word that the English leaves out, and each token by which it is shorter than the Chinese.
const UNTRANSLATED: f32 = 1.5;
const SHORT: f32 = 1.3;
/// For each literal that is not written.
const UNPLACED: f32 = 12.0;
const STUTTER: f32 = 6.0;
const ECHO: f32 = 1.0;

pub struct SentenceSteering {
    coder: Arc<Coder>,
    marks: Vec<Token>,
    coverage: Coverage,
    /// In tokens: the English is usually at least as long as the Chinese.
    expected: usize,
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
            expected: tokens.len(),
            repeats: repeats.unwrap_or_default(),
            coder,
        }
    }
}

impl Steering for SentenceSteering {
    fn length(&self) -> usize {
        3 * self.expected + 12
    }

    fn end(&self) -> Option<Token> {
        Some(self.coder.end)
    }

    fn cost(&self, tokens: &[Token]) -> f32 {
        let Some((&last, earlier)) = tokens.split_last() else { return 0.0 };
        let (stutters, echoes) = (search::stutters(tokens, self.repeats), search::echoes(tokens, self.repeats));
        let repetition = STUTTER * stutters as f32 + ECHO * echoes as f32;
        if last == self.coder.end && !earlier.is_empty() {
            let unplaced = self.marks.iter().filter(|mark| !earlier.contains(mark)).count();
            let short = self.expected.saturating_sub(tokens.len());
            let left_out = UNTRANSLATED * self.coverage.missing(earlier) + SHORT * short as f32;
            return repetition + left_out + UNPLACED * unplaced as f32;
        }
        let is_control = matches!(self.coder.model.vocabulary.target(last).as_bytes(), [b'<', _, .., b'>']);
        let is_stray_mark =
            self.coder.marks.contains(&last) && (!self.marks.contains(&last) || earlier.contains(&last));
        if is_control || is_stray_mark { f32::INFINITY } else { repetition }
    }
}
