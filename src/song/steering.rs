//! How a line's melody, rhyme and settled characters steer its search.

use std::sync::Arc;

use super::Readings;
use super::draft::Fixed;
use super::line::{Clause, Plan};
use super::options::Penalties;
use super::rhyme::Ending;
use crate::align::{self, Slot};
use crate::mandarin::{self, Reading, RhymeClass, Syllable};
use crate::model::{Coverage, Model};
use crate::search::{self, Hypothesis, Steering, Token};

/// In nats. A model that must fill a length is tempted to say the same thing again.
const STUTTER: f32 = 8.0;
const ECHO: f32 = 2.0;
/// For a character that translates nothing new, so that a line does not spend its few syllables on half the English.
const IDLE: f32 = 2.0;
/// A line that is pressed for a rhyme is tempted to stop in mid-phrase, on one of these words.
const LEADING_ON: &str = "和与或把被而但却因从向就也都很";
const CUT_OFF: f32 = 6.0;

pub(super) struct LineSteering {
    slots: Vec<Slot>,
    fixed: Vec<Option<Fixed>>,
    readings: Readings,
    rhymes: bool,
    ending: Option<Ending>,
    repeats: usize,
    coverage: Coverage,
    penalties: Penalties,
    model: Arc<Model>,
}

/// A finished hypothesis, in simplified characters.
#[derive(Clone)]
pub(super) struct Candidate {
    pub text: String,
    pub last: char,
    pub rhyme: Option<RhymeClass>,
    pub draft: usize,
    pub log_prob: f32,
    pub score: f32,
}

/// The end of the line that these tokens write, in reading order.
fn text_of(tokens: &[Token], fixed: &[Option<Fixed>], model: &Model) -> String {
    let written = tokens.iter().rev().zip(&fixed[fixed.len() - tokens.len()..]);
    written
        .filter_map(|(&token, fixed)| fixed.map(|fixed| fixed.simplified).or_else(|| model.vocabulary.character(token)))
        .collect()
}

fn counted_from(first: usize, readings: &Readings) -> impl Iterator<Item = (usize, Reading)> + Clone {
    readings.iter().filter_map(move |&(slot, reading)| Some((slot.checked_sub(first)?, reading)))
}

impl Candidate {
    /// `clauses` has a hypothesis for each clause of the line, in reading order.
    pub fn new(clauses: &[&Hypothesis], plan: &Plan, draft: usize, model: &Model) -> Option<Self> {
        let tokens: Vec<Token> = clauses.iter().rev().flat_map(|clause| clause.tokens.iter().copied()).collect();
        let text = text_of(&tokens, &plan.drafts[draft].fixed, model);
        let last = mandarin::read_with(&text, plan.readings.iter().copied()).pop()?;
        let log_prob = clauses.iter().map(|clause| clause.log_prob).sum();
        let score = clauses.iter().map(|clause| clause.score()).sum();
        Some(Self { text, last: last.character, rhyme: RhymeClass::of(last.reading), draft, log_prob, score })
    }
}

impl LineSteering {
    pub fn new(plan: &Plan, draft: usize, clause: &Clause, penalties: Penalties, model: Arc<Model>) -> Self {
        let slots = &clause.slots;
        let is_last = slots.end == plan.setting.slots.len();
        Self {
            slots: plan.setting.slots[slots.clone()].to_vec(),
            fixed: plan.drafts[draft].fixed[slots.clone()].to_vec(),
            readings: counted_from(slots.start, &plan.readings).collect(),
            rhymes: is_last && (plan.is_grouped || plan.ending.is_some()),
            ending: plan.ending.clone().filter(|_| is_last),
            repeats: clause.repeats,
            coverage: Coverage::new(&clause.source, &model.lexicon),
            penalties,
            model,
        }
    }

    /// How many steps it takes for the search to have chosen `count` characters itself.
    pub fn steps_to_choose(&self, count: usize) -> usize {
        let mut free = (1..).zip(self.fixed.iter().rev()).filter(|(_, fixed)| fixed.is_none());
        free.nth(count - 1).map_or(self.fixed.len(), |(steps, _)| steps)
    }

    fn slot_of(&self, step: usize) -> usize {
        self.slots.len() - 1 - step
    }

    /// Words and readings are found anew each time, because a new character can change those of its neighbours.
    fn misfits(&self, tokens: &[Token]) -> f32 {
        if self.penalties == Penalties::default() && !self.rhymes {
            return 0.0;
        }
        let first = self.slots.len() - tokens.len();
        let readings = counted_from(first, &self.readings);
        let syllables = mandarin::read_with(&text_of(tokens, &self.fixed, &self.model), readings);
        if syllables.last().is_some_and(|last| self.ends_wrongly(last, first)) {
            return f32::INFINITY;
        }
        let leads_on = |last: &Syllable| last.starts_word && LEADING_ON.contains(last.character);
        let cut_off =
            if self.rhymes && tokens.len() > 1 && syllables.last().is_some_and(leads_on) { CUT_OFF } else { 0.0 };
        let (mut misfits, mut breaks) = (0.0, 0.0);
        for (index, fit) in align::fits(&self.slots[first..], &syllables).enumerate() {
            misfits += self.penalties.of(fit);
            // The first syllable may yet turn out to continue a word.
            breaks += f32::from(index > 0 && fit.inter.is_some() && !fit.in_word);
        }
        cut_off + misfits + breaks * self.penalties.word_break
    }

    fn ends_wrongly(&self, last: &Syllable, first_written: usize) -> bool {
        let Some(ending) = &self.ending else { return false };
        // A fixed ending's reading is not known until all of its word is there: 乐 is lè until it is 音乐.
        let is_unfinished = first_written > 0 && self.fixed[first_written - 1..].iter().all(Option::is_some);
        let is_barred = self.fixed[self.slot_of(0)].is_none() && ending.barred.contains(&last.character);
        is_barred || (!is_unfinished && RhymeClass::of(last.reading) != Some(ending.class))
    }
}

impl Steering for LineSteering {
    fn length(&self) -> usize {
        self.slots.len()
    }

    fn forced(&self, step: usize) -> Option<Token> {
        self.fixed[self.slot_of(step)].map(|fixed| self.model.vocabulary.token(fixed.told))
    }

    fn needs_every_token(&self, step: usize) -> bool {
        self.forced(step).is_some() || (self.ending.is_some() && step < self.steps_to_choose(1))
    }

    fn until_rest(&self, step: usize) -> usize {
        let nearest = self.slots[1..=self.slot_of(step)].iter().rev().position(|slot| slot.after_rest);
        nearest.filter(|_| self.penalties.rest > 0.0).map_or(0, |distance| distance + 1)
    }

    fn least_cost(&self, token: Token) -> f32 {
        IDLE * (1.0 - self.coverage.most_covered_by(token))
    }

    fn cost(&self, tokens: &[Token]) -> f32 {
        let step = tokens.len() - 1;
        if self.fixed[self.slot_of(step)].is_none() && self.model.vocabulary.character(tokens[step]).is_none() {
            return f32::INFINITY;
        }
        let idle = tokens.len() as f32 - self.coverage.covered(tokens);
        let (stutters, echoes) = (search::stutters(tokens, self.repeats), search::echoes(tokens, self.repeats));
        self.misfits(tokens) + IDLE * idle + STUTTER * stutters as f32 + ECHO * echoes as f32
    }
}
