//! Takes consecutive turns through their searches, each sentence with the turns before it.

use std::sync::Arc;

use super::steering::SentenceSteering;
use super::tokens::{Coder, Sentence};
use super::{literals, pronouns, sentences};
use crate::engine::{Admission, EngineError, Job, Progress, Task};
use crate::mandarin;
use crate::model::ModelError;
use crate::refusal::Refusal;
use crate::search::{Beam, Breadth, Hypothesis, Token};
use crate::translator::Translator;

const DEFAULT_BEAM: usize = 5;
const DEFAULT_WINDOW: usize = 2;
/// In nats. A wider one doubles the work, for 0.2 BLEU at most.
const MARGIN: f32 = 1.2;
/// The most tokens read of one earlier turn, and of all of them. The model was not trained on more.
const TURN_TOKENS: usize = 32;
const CONTEXT_TOKENS: usize = 80;

#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    pub beam: Option<usize>,
    pub context_window: Option<usize>,
    /// The lines are lyrics. Each is read alone, so that its English shows what that line itself says.
    pub gloss: bool,
}

#[derive(Default)]
struct Turn {
    text: String,
    simplified: String,
    /// None, if the turn has no Chinese.
    sentences: Vec<Sentence>,
}

/// Turns that have been checked, and are ready to search.
pub struct Conversation {
    coder: Arc<Coder>,
    turns: Vec<Turn>,
    /// The turns before this one are only context.
    first: usize,
    window: usize,
    beam: usize,
    /// In place of the tag that the tokenizer puts first.
    tag: Option<Token>,
}

pub struct Interpreted {
    pub text: String,
    pub translation: String,
    /// None for a turn that came back as it was.
    pub log_prob: Option<f32>,
    pub restored: Vec<String>,
    pub warnings: Vec<String>,
}

impl Turn {
    fn new(text: String, coder: &Coder) -> Result<Self, ModelError> {
        if !text.chars().any(mandarin::is_han) {
            return Ok(Self { text, ..Self::default() });
        }
        let simplified = mandarin::to_simplified(&text);
        let units = literals::units(&simplified);
        let sentences = sentences::divide(&units).into_iter().map(|units| coder.sentence(units));
        Ok(Self { sentences: sentences.collect::<Result<_, _>>()?, text, simplified })
    }
}

/// The end of some sentences, without the tag that begins each.
fn as_context(sentences: &[Sentence]) -> Vec<Token> {
    let mut tokens = Vec::from_iter(sentences.iter().flat_map(|sentence| sentence.tokens.iter().skip(1).copied()));
    tokens.split_off(tokens.len().saturating_sub(TURN_TOKENS))
}

impl Conversation {
    pub fn new(
        context: Vec<String>,
        lines: Vec<String>,
        options: Options,
        translator: &Translator,
    ) -> Result<Self, Refusal> {
        let (limits, coder) = (&translator.limits, Arc::new(Coder::new(&translator.dialogue)));
        let beam = options.beam.unwrap_or(DEFAULT_BEAM.min(limits.beam));
        let usual_window = if options.gloss { 0 } else { DEFAULT_WINDOW.min(limits.context_window) };
        let window = options.context_window.unwrap_or(usual_window);
        limits.check_beam(beam)?;
        Refusal::unless_within(window, limits.context_window, "context_window", "turns of context", "ask for fewer")?;
        let turn = |text: String, path| {
            limits.check_characters(&text, path)?;
            let turn = Turn::new(text, &coder).map_err(|cause| Refusal::invalid(path, cause))?;
            let longest = turn.sentences.iter().map(|sentence| sentence.tokens.len()).max().unwrap_or_default();
            let room = coder.model.shape.source_positions;
            Refusal::unless_within(longest, room, path, "tokens in a sentence", "split the line").map(|()| turn)
        };
        let (first, mut turns) = (context.len().min(window), Vec::new());
        let unseen = context.len() - first;
        for (index, text) in context.into_iter().enumerate().skip(unseen) {
            turns.push(turn(text, "").map_err(|refusal| refusal.inside("context", index))?);
        }
        for (index, text) in lines.into_iter().enumerate() {
            turns.push(turn(text, "text").map_err(|refusal| refusal.inside("lines", index))?);
        }
        let tag = coder.model.vocabulary.source_token("<lyrics>").filter(|_| options.gloss);
        Ok(Self { coder, turns, first, window, beam, tag })
    }

    /// The lines that need a search.
    pub fn searches(&self) -> usize {
        self.turns[self.first..].iter().filter(|turn| !turn.sentences.is_empty()).count()
    }

    fn job(&self, turn: usize, sentence: usize) -> Job {
        let (said, unsaid) = self.turns[turn].sentences.split_at(sentence);
        let mut source = unsaid[0].tokens.clone();
        source[0] = self.tag.unwrap_or(source[0]);
        if let Some(mark) = self.coder.turn {
            let room = self.coder.model.shape.source_positions.min(source.len() + CONTEXT_TOKENS);
            let earlier = self.turns[..turn].iter().rev().take(self.window).map(|turn| &turn.sentences[..]);
            for tokens in [said].into_iter().chain(earlier).map(as_context).filter(|tokens| !tokens.is_empty()) {
                if source.len() + 1 + tokens.len() > room {
                    break;
                }
                source.push(mark);
                source.extend(tokens);
            }
        }
        let steering = Box::new(SentenceSteering::new(&unsaid[0], self.coder.clone()));
        let beam = Beam::new(steering, Breadth { width: self.beam, margin: MARGIN, distinct: 0 });
        Job { task: Task::Dialogue, source, beam }
    }

    /// The hypotheses of each sentence that has Chinese, for [`Self::finish`].
    pub async fn search(
        &self,
        translator: &Translator,
        admission: &Admission,
        progress: Progress<'_>,
    ) -> Result<Vec<Vec<Hypothesis>>, EngineError> {
        let mut places = Vec::new();
        for (number, turn) in self.turns.iter().enumerate().skip(self.first) {
            let searched = turn.sentences.iter().enumerate().filter(|(_, sentence)| !sentence.tokens.is_empty());
            places.extend(searched.map(|(sentence, _)| (number, sentence)));
        }
        let job = |&(turn, sentence): &(usize, usize)| self.job(turn, sentence);
        let lines = self.searches();
        let found = translator.engine.search((&places, lines), job, admission, progress).await?;
        translator.metrics.lines_translated.with_label_values(&[Task::Dialogue.name()]).inc_by(lines as u64);
        Ok(found)
    }

    pub fn finish(self, found: Vec<Vec<Hypothesis>>) -> Vec<Interpreted> {
        let mut found = found.into_iter().map(|ranked| ranked.into_iter().next().unwrap_or_default());
        let interpret = |Turn { text, simplified, sentences }| {
            let (mut english, mut log_prob, mut warnings) = (Vec::new(), None, Vec::new());
            for sentence in &sentences {
                let best = if sentence.tokens.is_empty() { None } else { found.next() };
                english.push(self.coder.english(sentence, best.as_ref().map_or(&[], |best| &best.tokens)));
                let Some(best) = best else { continue };
                *log_prob.get_or_insert(0.0) += best.log_prob;
                if !best.tokens.ends_with(&[self.coder.end]) {
                    warnings = vec!["the model found no end to a sentence, so check the English".to_owned()];
                }
            }
            if sentences.is_empty() {
                return Interpreted { translation: text.clone(), text, log_prob, restored: Vec::new(), warnings };
            }
            let translation = english.join(" ").trim().to_owned();
            Interpreted {
                restored: pronouns::restored(&simplified, &translation),
                text,
                translation,
                log_prob,
                warnings,
            }
        };
        self.turns.into_iter().skip(self.first).map(interpret).collect()
    }
}
