//! A sentence as the model's tokens, and the model's tokens as English. docs/models.md describes the special ones.

use std::sync::Arc;

use super::literals::Unit;
use super::sentences::MOST_LITERALS;
use crate::model::{END, Model, ModelError};
use crate::search::Token;

const FIRST_MARK: u32 = 0xe000;
const CAPITAL_NEXT: char = '⇧';
const NO_SPACE_NEXT: char = '⁀';

/// One model's special tokens.
pub struct Coder {
    pub model: Arc<Model>,
    pub end: Token,
    /// Begins each earlier turn. A model without it takes no context.
    pub turn: Option<Token>,
    /// The space between two clauses.
    pub pause: Option<Token>,
    /// They stand for numbers, and then for names. A model without them copies these itself.
    pub marks: Vec<Token>,
}

#[derive(Default)]
pub struct Sentence {
    /// With the control tokens that the tokenizer adds. Empty if the sentence has no Chinese.
    pub tokens: Vec<Token>,
    /// Each with the mark that stands for it.
    pub literals: Vec<(Token, String)>,
    /// Written around the English as they are.
    before: String,
    after: String,
}

fn mark(index: usize) -> char {
    char::from_u32(FIRST_MARK + index as u32).unwrap_or_default()
}

impl Coder {
    pub fn new(model: &Arc<Model>) -> Self {
        let vocabulary = &model.vocabulary;
        let marks = (0..2 * MOST_LITERALS).map(|index| vocabulary.find_target(&format!("▁{}", mark(index))));
        Self {
            end: vocabulary.find_target(END).unwrap_or_default(),
            turn: vocabulary.source_token("<turn>").filter(|_| model.reads_context()),
            pause: vocabulary.source_token(" "),
            marks: marks.collect::<Option<_>>().unwrap_or_default(),
            model: model.clone(),
        }
    }

    pub fn sentence(&self, units: &[Unit]) -> Result<Sentence, ModelError> {
        let has_chinese = units.iter().any(|unit| matches!(unit, Unit::Han(_)));
        let (mut sentence, mut text, mut next_marks) = (Sentence::default(), String::new(), [0, MOST_LITERALS]);
        for unit in units {
            match unit {
                Unit::Han(character) | Unit::Sign(character) => text.push(*character),
                Unit::Symbol(symbol) if has_chinese => {
                    let side = if text.trim().is_empty() { &mut sentence.before } else { &mut sentence.after };
                    side.push_str(symbol);
                    text.push(' ');
                }
                Unit::Number(literal) | Unit::Name(literal) if has_chinese && !self.marks.is_empty() => {
                    let next = &mut next_marks[usize::from(matches!(unit, Unit::Name(_)))];
                    text.push(mark(*next));
                    sentence.literals.push((self.marks[*next], literal.clone()));
                    *next += 1;
                }
                Unit::Number(literal) | Unit::Name(literal) | Unit::Symbol(literal) => text.push_str(literal),
            }
        }
        if has_chinese {
            sentence.tokens = self.model.vocabulary.encode(&text)?;
        } else {
            sentence.before = text.chars().map(western).collect();
        }
        Ok(sentence)
    }

    pub fn english(&self, sentence: &Sentence, written: &[Token]) -> String {
        let (mut english, mut capital, mut spaced) = (String::new(), true, false);
        // A literal that the search could not place is added, rather than lost.
        let unplaced = sentence.literals.iter().map(|(mark, _)| mark).filter(|mark| !written.contains(mark));
        for &token in written.iter().chain(unplaced).filter(|&&token| token != self.end) {
            let piece = self.model.vocabulary.target(token);
            if piece.starts_with('▁') && spaced {
                english.push(' ');
            }
            let text = piece.trim_start_matches('▁').trim_end_matches([CAPITAL_NEXT, NO_SPACE_NEXT]);
            match (sentence.literals.iter().find(|(mark, _)| *mark == token), text.split_at_checked(1)) {
                (Some((_, literal)), _) => english.push_str(literal),
                (_, Some((first, rest))) if capital => english.extend([&first.to_ascii_uppercase(), rest]),
                _ => english.push_str(text),
            }
            capital =
                piece.ends_with(CAPITAL_NEXT) || (capital && text.chars().all(|sign| sign.is_ascii_punctuation()));
            spaced = !piece.ends_with(NO_SPACE_NEXT);
        }
        [sentence.before.trim(), english.trim(), &sentence.after].join(" ").trim().to_owned()
    }
}

fn western(sign: char) -> char {
    "。，、！？；：（）"
        .chars()
        .zip(".,,!?;:()".chars())
        .find(|(wide, _)| *wide == sign)
        .map_or(sign, |(_, narrow)| narrow)
}
