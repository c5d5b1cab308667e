//! How a line's melody steers its search.

use std::sync::Arc;

use super::coverage::Coverage;
use super::line::Plan;
use super::options::Penalties;
use crate::align::{self, Slot};
use crate::mandarin;
use crate::model::Model;
use crate::search::{Steering, Token};

/// In nats. A model that must fill a length is tempted to say the same thing again.
const STUTTER: f32 = 8.0;
static ECHO: std::sync::LazyLock<f32> = std::sync::LazyLock::new(|| super::knob("ECHO", 2.0));

pub(super) struct LineSteering {
    slots: Vec<Slot>,
    fixed: Vec<Option<char>>,
    repeats: bool,
    coverage: Coverage,
    penalties: Penalties,
    model: Arc<Model>,
}

/// The end of the line that these tokens write, in reading order.
pub(super) fn text_of(tokens: &[Token], fixed: &[Option<char>], model: &Model) -> String {
    let written = tokens.iter().rev().zip(&fixed[fixed.len() - tokens.len()..]);
    written.filter_map(|(&token, fixed)| fixed.or_else(|| model.vocabulary.character(token))).collect()
}

impl LineSteering {
    pub fn new(plan: &Plan, penalties: Penalties, model: Arc<Model>) -> Self {
        let coverage = Coverage::new(&plan.source, &model.lexicon);
        Self {
            slots: plan.setting.slots.clone(),
            fixed: plan.fixed.clone(),
            repeats: plan.repeats,
            coverage,
            penalties,
            model,
        }
    }

    fn slot_of(&self, step: usize) -> usize {
        self.slots.len() - 1 - step
    }

    /// Words and readings are found anew each time, because a new character can change those of its neighbours.
    fn misfits(&self, tokens: &[Token]) -> f32 {
        if self.penalties == Penalties::default() {
            return 0.0;
        }
        let syllables = mandarin::read(&text_of(tokens, &self.fixed, &self.model));
        let slots = &self.slots[self.slots.len() - tokens.len()..];
        align::fits(slots, &syllables).map(|fit| self.penalties.of(fit)).sum()
    }
}

impl Steering for LineSteering {
    fn length(&self) -> usize {
        self.slots.len()
    }

    fn forced(&self, step: usize) -> Option<Token> {
        self.fixed[self.slot_of(step)].map(|character| self.model.vocabulary.token(character))
    }

    fn until_rest(&self, step: usize) -> usize {
        let nearest = self.slots[..=self.slot_of(step)].iter().rev().position(|slot| slot.after_rest);
        nearest
            .filter(|_| self.penalties.rest > 0.0 && super::knob("HINT", 1.0) > 0.0)
            .map_or(0, |distance| distance + 1)
    }

    fn cost(&self, tokens: &[Token]) -> f32 {
        let step = tokens.len() - 1;
        if self.fixed[self.slot_of(step)].is_none() && self.model.vocabulary.character(tokens[step]).is_none() {
            return f32::INFINITY;
        }
        self.misfits(tokens) + self.coverage.cost(tokens) + if self.repeats { 0.0 } else { repetition(tokens) }
    }
}

/// A character thrice or a phrase twice in a row is a stutter. A pair of characters that comes back later is an echo.
fn repetition(tokens: &[Token]) -> f32 {
    let ending_at = |end: usize| {
        let written = &tokens[..end];
        let (earlier, pair) = (&written[..end - 1], &written[end - 2..]);
        if !earlier.windows(2).any(|other| other == pair) {
            return 0.0;
        }
        let doubled = |size: usize| written[..end - size].ends_with(&written[end - size..]);
        if earlier.ends_with(pair) || (2..=end / 2).any(doubled) { STUTTER } else { *ECHO }
    };
    (3..=tokens.len()).map(ending_at).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cost(text: &str) -> f32 {
        repetition(&text.chars().map(Token::from).collect::<Vec<_>>())
    }

    #[test]
    fn saying_a_thing_again_costs_and_a_doubled_word_does_not() {
        assert_eq!(cost("慢慢地走"), 0.0);
        assert_eq!(cost("晚安晚安"), STUTTER);
        assert_eq!(cost("好好好"), STUTTER);
        assert_eq!(cost("晚安吧晚安"), *ECHO);
    }
}
