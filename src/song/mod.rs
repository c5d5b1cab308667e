//! Song lines in, singable Mandarin out.

mod coverage;
mod line;
mod options;
mod steering;

use std::sync::Arc;

use crate::align::{self, Fit, Scores};
use crate::config::Limits;
use crate::engine::{Admission, Engine, EngineError, Job};
use crate::mandarin::{self, Syllable};
use crate::melody::Group;
use crate::metrics::Metrics;
use crate::model::Model;
use crate::search::{Beam, Breadth, Hypothesis};
use line::Plan;
pub use line::{Line, Setting};
pub use options::{Assignment, Options, Preset, Weights};
use steering::LineSteering;

pub fn knob(name: &str, default: f32) -> f32 {
    std::env::var(name).ok().and_then(|v| v.parse().ok()).unwrap_or(default)
}

/// Why a request cannot be served as it stands.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub past_limit: bool,
    /// The field at fault, as in `lines[2].melody`.
    pub path: String,
    pub message: String,
}

impl Refusal {
    pub fn invalid(path: impl Into<String>, message: impl ToString) -> Self {
        Self { past_limit: false, path: path.into(), message: message.to_string() }
    }

    /// `what` names the things counted, and `mend` says how to have fewer.
    pub fn unless_within(count: usize, limit: usize, path: &str, what: &str, mend: &str) -> Result<(), Self> {
        if count <= limit {
            return Ok(());
        }
        Err(Self {
            past_limit: true,
            path: path.into(),
            message: format!("{count} {what} is past the limit of {limit}; {mend}"),
        })
    }

    /// Places the fault inside one item of a list.
    pub fn inside(self, list: &str, index: usize) -> Self {
        Self { path: format!("{list}[{index}].{}", self.path), ..self }
    }
}

/// Mandarin words, set to a line's notes.
#[derive(Debug, Clone, Default)]
pub struct Rendering {
    pub text: String,
    pub syllables: Vec<Syllable>,
    pub fits: Vec<Fit>,
    pub log_prob: Option<f32>,
}

impl Rendering {
    pub fn new(text: String, setting: &Setting, log_prob: Option<f32>) -> Self {
        let syllables = mandarin::read(&text);
        let fits = align::fits(&setting.slots, &syllables).collect();
        Self { text, syllables, fits, log_prob }
    }

    pub fn scores(&self) -> Scores {
        self.fits.iter().copied().collect()
    }
}

#[derive(Debug, Clone, Default)]
pub struct Translation {
    pub english: String,
    pub setting: Setting,
    pub best: Rendering,
    pub alternatives: Vec<Rendering>,
    pub warnings: Vec<String>,
}

impl Translation {
    /// The same Mandarin, scored against another melody of the same length.
    pub fn set_to(
        self,
        english: String,
        melody: Vec<Group>,
        assignment: Assignment,
        limits: &Limits,
    ) -> Result<Self, Refusal> {
        let setting = Setting::of(melody, assignment, limits)?;
        let reset = |rendering: Rendering| Rendering::new(rendering.text, &setting, rendering.log_prob);
        let (best, alternatives) = (reset(self.best), self.alternatives.into_iter().map(reset).collect());
        Ok(Self { english, setting, best, alternatives, warnings: self.warnings })
    }

    /// Scores Mandarin that the user wrote.
    pub fn scored(
        english: String,
        mandarin: String,
        melody: Vec<Group>,
        assignment: Assignment,
        limits: &Limits,
    ) -> Result<Self, Refusal> {
        line::check_characters(&english, "text", limits)?;
        line::check_characters(&mandarin, "translation", limits)?;
        let setting = Setting::of(melody, assignment, limits)?;
        let best = Rendering::new(mandarin, &setting, None);
        let mut warnings = Vec::new();
        if best.syllables.len() != setting.slots.len() {
            warnings.push(format!(
                "the line has {} characters for {} syllables",
                best.syllables.len(),
                setting.slots.len()
            ));
        }
        if best.text.chars().any(|character| character.is_alphanumeric() && !mandarin::is_han(character)) {
            warnings.push("only Han characters take a syllable, so letters and digits are not scored".into());
        }
        Ok(Self { english, setting, best, alternatives: Vec::new(), warnings })
    }
}

pub struct Translator {
    pub model: Arc<Model>,
    pub engine: Engine,
    pub limits: Limits,
    pub metrics: Arc<Metrics>,
}

/// Lines that have been checked, and are ready to search.
pub struct Prepared {
    plans: Vec<Plan>,
    options: Options,
}

/// The searches' results, not yet read or scored.
pub struct Searched {
    prepared: Prepared,
    found: Vec<Vec<Hypothesis>>,
}

impl Prepared {
    /// The room that the lines need in the queue.
    pub fn searches(&self) -> usize {
        self.plans.iter().filter(|plan| !plan.is_blank()).count()
    }
}

/// A translation has three stages, so that a server can keep the first and last off its async threads.
impl Translator {
    pub fn prepare(&self, lines: Vec<Line>, options: Options) -> Result<Prepared, Refusal> {
        options.check(&self.limits)?;
        let plan = |(index, line)| {
            Plan::new(line, options.assignment, &self.model, &self.limits)
                .map_err(|refusal| refusal.inside("lines", index))
        };
        Ok(Prepared { plans: lines.into_iter().enumerate().map(plan).collect::<Result<_, _>>()?, options })
    }

    pub async fn search(&self, prepared: Prepared, admission: &Admission) -> Result<Searched, EngineError> {
        let options = &prepared.options;
        let breadth = match options.alternatives {
            0 => Breadth { width: options.beam(&self.limits), margin: knob("MARGIN", 4.5) },
            wanted => Breadth { width: options.beam(&self.limits).max(wanted + 1), margin: f32::INFINITY },
        };
        let job = |plan: &Plan| {
            let steering = LineSteering::new(plan, options.penalties(), self.model.clone());
            Job { source: plan.source.clone(), beam: Beam::new(Box::new(steering), breadth) }
        };
        let jobs = prepared.plans.iter().filter(|plan| !plan.is_blank()).map(job).collect();
        Ok(Searched { found: self.engine.search(jobs, admission).await?, prepared })
    }

    pub fn finish(&self, Searched { prepared, found }: Searched) -> Vec<Translation> {
        let mut found = found.into_iter();
        let translation = |plan: Plan| {
            let hypotheses = if plan.is_blank() { Vec::new() } else { found.next().unwrap_or_default() };
            let mut renderings = hypotheses.iter().take(1 + prepared.options.alternatives).map(|hypothesis| {
                let text = steering::text_of(&hypothesis.tokens, &plan.fixed, &self.model);
                Rendering::new(text, &plan.setting, Some(hypothesis.log_prob))
            });
            let best = renderings.next().inspect(|best| self.record(best.scores())).unwrap_or_default();
            let alternatives = renderings.collect();
            Translation { english: plan.english, setting: plan.setting, best, alternatives, warnings: plan.warnings }
        };
        prepared.plans.into_iter().map(translation).collect()
    }

    fn record(&self, scores: Scores) {
        self.metrics.lines_translated.inc();
        let Scores { inter, inter_in_words, intra, rest } = scores;
        for (fit, tally) in [("inter", inter), ("inter_in_words", inter_in_words), ("intra", intra), ("rest", rest)] {
            if let Some(share) = tally.share() {
                self.metrics.alignment_score.with_label_values(&[fit]).observe(share);
            }
        }
    }
}
