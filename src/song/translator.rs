//! Takes lines through their searches: to choose rhymes, to find the words, and to find alternatives.

use super::line::{Clause, Plan};
use super::steering::{Candidate, LineSteering};
use super::{Line, Options, Rendering, Rhyme, Script, Translation, rhyme};
use crate::align::Scores;
use crate::dialogue::{self, Conversation};
use crate::engine::{Admission, EngineError, Job, Progress, Task};
use crate::mandarin;
use crate::refusal::Refusal;
use crate::search::{Beam, Breadth, Hypothesis};
use crate::translator::Translator;

/// How many of a line's endings are tried before its group's rhyme is chosen.
const SURVEYED_ENDINGS: usize = 16;
const SURVEY_MARGIN: f32 = 10.0;

#[derive(Debug, thiserror::Error)]
pub enum SongError {
    #[error(transparent)]
    Engine(#[from] EngineError),
    #[error(transparent)]
    Refused(#[from] Refusal),
}

/// Lines that have been checked, and are ready to search.
pub struct Prepared {
    plans: Vec<Plan>,
    rhyme_groups: Vec<Vec<usize>>,
    options: Options,
}

/// Each line's chosen candidates, best first, not yet read or scored.
pub struct Searched {
    prepared: Prepared,
    found: Vec<Vec<Candidate>>,
    /// For all the candidates in order, if they were asked for.
    glosses: Vec<String>,
}

impl Prepared {
    fn sung(&self) -> Vec<usize> {
        (0..self.plans.len()).filter(|&line| !self.plans[line].is_blank()).collect()
    }

    /// The lines that need a search.
    pub fn searches(&self) -> usize {
        self.sung().len()
    }
}

#[derive(Clone, Copy)]
enum Purpose {
    Endings,
    Best,
    Alternatives,
}

/// A translation has three stages, so that a server can keep the first and last off its async threads.
impl Translator {
    /// `rhyming` pairs the lines that are to rhyme.
    pub fn prepare_song(
        &self,
        lines: Vec<Line>,
        rhyming: &[(usize, usize)],
        options: Options,
    ) -> Result<Prepared, Refusal> {
        options.check(&self.limits)?;
        let plan = |(index, line)| {
            Plan::new(line, &options, &self.song, &self.limits).map_err(|refusal| refusal.inside("lines", index))
        };
        let mut plans: Vec<Plan> = lines.into_iter().enumerate().map(plan).collect::<Result<_, _>>()?;
        let rhyming: Vec<_> = rhyming
            .iter()
            .copied()
            .filter(|&(first, second)| !plans[first].is_blank() && !plans[second].is_blank())
            .collect();
        let rhyme_groups = rhyme::groups(&rhyming, plans.len());
        rhyme_groups.iter().flatten().for_each(|&line| plans[line].is_grouped = true);
        Ok(Prepared { rhyme_groups, plans, options })
    }

    pub async fn search_song(
        &self,
        mut prepared: Prepared,
        admission: &Admission,
        progress: Progress<'_>,
    ) -> Result<Searched, SongError> {
        let mut found = vec![Vec::new(); prepared.plans.len()];
        self.run(Purpose::Endings, &prepared.rhyme_groups.concat(), &prepared, &mut found, admission, progress).await?;
        for group in &prepared.rhyme_groups {
            rhyme::choose(group, &mut prepared.plans, &found, prepared.options.rhyme != Rhyme::Auto)?;
        }
        let mut unsettled = prepared.sung();
        while !unsettled.is_empty() {
            self.run(Purpose::Best, &unsettled, &prepared, &mut found, admission, progress).await?;
            unsettled = prepared
                .rhyme_groups
                .iter()
                .flat_map(|group| rhyme::bar_repeats(group, &mut prepared.plans, &found))
                .collect();
        }
        if let Some(&line) = prepared.sung().iter().find(|&&line| found[line].is_empty()) {
            let message = "the line cannot end on that rhyme, because its last character is fixed by a lock, the glossary or a vocable";
            return Err(Refusal::invalid("rhymes_with", message).inside("lines", line).into());
        }
        if prepared.options.alternatives > 0 {
            // Searched apart, so that asking for alternatives never changes the first choice.
            let mut others = vec![Vec::new(); found.len()];
            self.run(Purpose::Alternatives, &prepared.sung(), &prepared, &mut others, admission, progress).await?;
            found.iter_mut().zip(others).for_each(|(found, others)| found.extend(others));
        }
        let count = 1 + prepared.options.alternatives;
        found.iter_mut().for_each(|found| *found = varied(found, count).into_iter().cloned().collect());
        let mut glosses = Vec::new();
        if prepared.options.gloss {
            let spelled = prepared.plans.iter().zip(&found).flat_map(|(plan, candidates)| {
                candidates.iter().map(|candidate| plan.drafts[candidate.draft].spell(candidate.text.chars()))
            });
            let options = dialogue::Options { gloss: true, ..Default::default() };
            let lyrics = Conversation::new(Vec::new(), spelled.collect(), options, self)?;
            let found = lyrics.search(self, admission, progress).await?;
            glosses.extend(lyrics.finish(found).into_iter().map(|line| line.translation));
        }
        Ok(Searched { prepared, found, glosses })
    }

    /// Searches each draft of the lines, and replaces their candidates.
    async fn run(
        &self,
        purpose: Purpose,
        lines: &[usize],
        prepared: &Prepared,
        found: &mut [Vec<Candidate>],
        admission: &Admission,
        progress: Progress<'_>,
    ) -> Result<(), EngineError> {
        let Prepared { plans, options, .. } = prepared;
        let drafts: Vec<(usize, usize)> =
            lines.iter().flat_map(|&line| (0..plans[line].drafts.len()).map(move |draft| (line, draft))).collect();
        let clauses = drafts
            .iter()
            .flat_map(|&(line, draft)| plans[line].clauses.iter().map(move |clause| (&plans[line], draft, clause)));
        let clauses: Vec<(&Plan, usize, &Clause)> = clauses.collect();
        let job = |&(plan, draft, clause): &(&Plan, usize, &Clause)| {
            let steering = LineSteering::new(plan, draft, clause, options.penalties(), self.song.clone());
            let breadth = match purpose {
                Purpose::Endings if clause.slots.end == plan.setting.slots.len() => {
                    Breadth { width: SURVEYED_ENDINGS, margin: SURVEY_MARGIN, distinct: 1 }
                }
                Purpose::Endings => Breadth { width: 1, margin: 0.0, distinct: 0 },
                Purpose::Best => Breadth { width: options.beam(&self.limits), margin: options.margin(), distinct: 0 },
                Purpose::Alternatives => Breadth {
                    width: 8 + 2 * options.alternatives,
                    margin: f32::INFINITY,
                    distinct: steering.steps_to_choose(2),
                },
            };
            Job { task: Task::Song, source: clause.source.clone(), beam: Beam::new(Box::new(steering), breadth) }
        };
        let searched = self.engine.search((&clauses, lines.len()), job, admission, progress).await?;
        lines.iter().for_each(|&line| found[line].clear());
        let mut searched = searched.into_iter();
        for (line, draft) in drafts {
            let by_clause: Vec<Vec<Hypothesis>> = searched.by_ref().take(plans[line].clauses.len()).collect();
            let joined = |rank: usize| {
                by_clause.iter().map(|ranked| ranked.get(rank).or(ranked.first())).collect::<Option<Vec<_>>>()
            };
            let ranks = 0..by_clause.iter().map(Vec::len).max().unwrap_or_default();
            found[line]
                .extend(ranks.filter_map(|rank| Candidate::new(&joined(rank)?, &plans[line], draft, &self.song)));
        }
        lines.iter().for_each(|&line| found[line].sort_by(|a, b| b.score.total_cmp(&a.score)));
        Ok(())
    }

    pub fn finish_song(&self, Searched { prepared, found, glosses }: Searched) -> Vec<Translation> {
        let Prepared { plans, options, .. } = prepared;
        let mut glosses = glosses.into_iter();
        let translation = |(plan, candidates): (Plan, Vec<Candidate>)| {
            let mut renderings = candidates
                .iter()
                .map(|candidate| Rendering { gloss: glosses.next(), ..render(candidate, &plan, &options) });
            let best = renderings.next().inspect(|best| self.record(best.scores())).unwrap_or_default();
            let alternatives = renderings.collect();
            Translation { english: plan.english, setting: plan.setting, best, alternatives, warnings: plan.warnings }
        };
        plans.into_iter().zip(found).map(translation).collect()
    }

    fn record(&self, scores: Scores) {
        self.metrics.lines_translated.with_label_values(&[Task::Song.name()]).inc();
        let Scores { inter, inter_in_words, intra, rest } = scores;
        for (fit, tally) in [("inter", inter), ("inter_in_words", inter_in_words), ("intra", intra), ("rest", rest)] {
            if let Some(share) = tally.share() {
                self.metrics.alignment_score.with_label_values(&[fit]).observe(share);
            }
        }
    }
}

/// The first candidate, then those that score best once likeness to the ones already taken counts against them.
fn varied(candidates: &[Candidate], count: usize) -> Vec<&Candidate> {
    /// In nats, for a text that has all the characters of another.
    const LIKENESS: f32 = 9.0;
    let mut taken: Vec<&Candidate> = candidates.iter().take(1).collect();
    while taken.len() < count {
        let worth = |candidate: &Candidate| {
            let shared =
                |other: &&Candidate| candidate.text.chars().filter(|&character| other.text.contains(character)).count();
            let likeness =
                taken.iter().map(shared).max().unwrap_or_default() as f32 / candidate.text.chars().count() as f32;
            candidate.score - LIKENESS * likeness.powi(2)
        };
        let unused = candidates.iter().filter(|candidate| taken.iter().all(|other| other.text != candidate.text));
        let Some(next) = unused.max_by(|a, b| worth(a).total_cmp(&worth(b))) else { break };
        taken.push(next);
    }
    taken
}

fn render(candidate: &Candidate, plan: &Plan, options: &Options) -> Rendering {
    let draft = &plan.drafts[candidate.draft];
    let converted = match options.script {
        Script::Simplified => candidate.text.clone(),
        Script::Traditional => mandarin::to_traditional(&candidate.text),
    };
    // A character that the user wrote in its traditional form keeps that very form.
    let shown = converted.chars().zip(&draft.fixed).map(|(converted, fixed)| {
        fixed.filter(|fixed| fixed.written != fixed.simplified).map_or(converted, |fixed| fixed.written)
    });
    let simplified = draft.spell(candidate.text.chars());
    let rendering = Rendering::new(draft.spell(shown), &simplified, &options.glossary, &plan.readings, &plan.setting);
    Rendering { log_prob: Some(candidate.log_prob), ..rendering }
}
