//! The characters of a line that are settled before its search: locks, glossary terms and vocables.

use std::ops::Range;

use super::wording::Term;
use crate::mandarin::{self, FOREIGN};
use crate::refusal::Refusal;

/// A name that the model knows, for each length. It reads and writes this in place of a name that it does not know.
const STAND_INS: [(&str, &str); 4] = [("Joe", "乔"), ("Mary", "玛丽"), ("Maria", "玛丽亚"), ("Elizabeth", "伊丽莎白")];
/// How many ways of placing a line's terms are searched, and how many steps may be spent on finding them.
const SEARCHED_PLACINGS: usize = 10;
const PLACING_STEPS: usize = 5000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fixed {
    /// As the user wrote it.
    pub written: char,
    pub simplified: char,
    /// What the model is told that it wrote.
    pub told: char,
}

/// One way to place what is settled. The search fills the slots that are `None`.
#[derive(Debug, Clone, Default)]
pub struct Draft {
    pub fixed: Vec<Option<Fixed>>,
    /// The first slot of each term that is kept in English, and the term.
    pub kept: Vec<(usize, String)>,
}

fn fix(written: &str) -> Vec<Fixed> {
    let simplified = mandarin::to_simplified(written);
    written
        .chars()
        .zip(simplified.chars())
        .map(|(written, simplified)| Fixed { written, simplified, told: simplified })
        .collect()
}

impl Draft {
    /// `locked` has a character for each slot, with `_` where the search may choose. Punctuation takes no slot.
    pub fn locked(locked: Option<&str>, length: usize) -> Result<Self, Refusal> {
        let Some(locked) = locked else { return Ok(Self { fixed: vec![None; length], kept: Vec::new() }) };
        let slots: String = locked
            .replace('＿', "_")
            .chars()
            .filter(|&character| character.is_alphanumeric() || character == '_')
            .collect();
        if !slots.chars().all(|character| mandarin::is_han(character) || character == '_') {
            return Err(Refusal::invalid(
                "locked",
                "only Han characters can be locked; write _ where the service may choose",
            ));
        }
        let fixed: Vec<_> = fix(&slots).into_iter().map(|fixed| (fixed.written != '_').then_some(fixed)).collect();
        if fixed.len() != length {
            let message = format!(
                "locked has {} places and the line has {length} syllables; give a character or _ for each",
                fixed.len()
            );
            return Err(Refusal::invalid("locked", message));
        }
        Ok(Self { fixed, kept: Vec::new() })
    }

    pub fn fill(&mut self, sounds: Vec<char>) {
        for (slot, sound) in self.fixed.iter_mut().zip(sounds) {
            slot.get_or_insert(Fixed { written: sound, simplified: sound, told: sound });
        }
    }

    /// `characters` has one for each slot. Kept terms are spelled out, with a space between two of them.
    pub fn spell(&self, characters: impl Iterator<Item = char>) -> String {
        let mut text = String::new();
        for (slot, character) in characters.enumerate() {
            match self.kept.iter().find(|(first, _)| *first == slot) {
                Some((_, term)) => {
                    text.extend([if text.ends_with(|last| !mandarin::is_han(last)) { " " } else { "" }, term])
                }
                None => text.extend((character != FOREIGN).then_some(character)),
            }
        }
        text
    }

    /// The English for the model to read, and the likeliest ways to place its terms among the locks.
    pub fn with_terms(self, spoken: &str, found: &[(Range<usize>, &Term)]) -> Result<(String, Vec<Self>), Refusal> {
        let (mut english, mut copied, mut wanted) = (String::new(), 0, Vec::new());
        for (place, term) in found {
            let mut sung = fix(&String::from_iter(&term.sung));
            if term.is_name() || term.is_kept() {
                let (name, characters) = STAND_INS[sung.len().min(STAND_INS.len()) - 1];
                english.extend([&spoken[copied..place.start], name]);
                copied = place.end;
                sung.iter_mut().zip(characters.chars().cycle()).for_each(|(fixed, told)| fixed.told = told);
            }
            let share = place.start as f32 / (spoken.len() - place.len()).max(1) as f32;
            wanted.push(Wanted { likeliest: share * self.fixed.len().saturating_sub(sung.len()) as f32, sung, term });
        }
        let (length, mut placings) = (self.fixed.len(), Vec::new());
        let needed: usize = wanted.iter().map(|wanted| wanted.sung.len()).sum();
        if needed <= length {
            self.place(&wanted, &mut vec![false; length], 0.0, &mut PLACING_STEPS.clone(), &mut placings);
        }
        if placings.is_empty() {
            let terms = found.iter().map(|(_, term)| term.english.as_str()).collect::<Vec<_>>().join(", ");
            let cause = if needed > length {
                format!("it needs {needed} syllables and the line has {length}")
            } else {
                "the locked characters leave no room".into()
            };
            return Err(Refusal::invalid("text", format!("the glossary's wording of {terms} cannot fit: {cause}")));
        }
        placings.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok((
            english + &spoken[copied..],
            placings.into_iter().take(SEARCHED_PLACINGS).map(|(_, draft)| draft).collect(),
        ))
    }

    /// Adds each placing of the terms to `placings`, with how far it moves them from where the English has them.
    fn place(
        &self,
        wanted: &[Wanted],
        taken: &mut [bool],
        moved: f32,
        steps: &mut usize,
        placings: &mut Vec<(f32, Self)>,
    ) {
        let Some((next, rest)) = wanted.split_first() else { return placings.push((moved, self.clone())) };
        let distance = |start: usize| (start as f32 - next.likeliest).abs();
        let mut starts: Vec<usize> = (0..=self.fixed.len() - next.sung.len()).collect();
        // With little room to spare, only terms that are packed together fit.
        let is_tight = taken.iter().filter(|taken| !**taken).count()
            < wanted.iter().map(|wanted| wanted.sung.len()).sum::<usize>() + wanted.len();
        if !is_tight {
            starts.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        }
        for start in starts {
            let slots = start..start + next.sung.len();
            let agrees = |(slot, sung): (usize, &Fixed)| {
                !taken[slot] && self.fixed[slot].is_none_or(|locked| locked.simplified == sung.simplified)
            };
            if *steps == 0 || !slots.clone().zip(&next.sung).all(agrees) {
                continue;
            }
            *steps -= 1;
            let mut draft = self.clone();
            // Locks that already spell the term are where it belongs.
            let is_locked = self.fixed[slots.clone()].iter().all(Option::is_some);
            draft.fixed[slots.clone()].iter_mut().zip(&next.sung).for_each(|(slot, sung)| *slot = Some(*sung));
            draft.kept.extend(next.term.is_kept().then(|| (start, next.term.english.clone())));
            taken[slots.clone()].fill(true);
            draft.place(rest, taken, moved + if is_locked { 0.0 } else { distance(start) }, steps, placings);
            taken[slots].fill(false);
        }
    }
}

struct Wanted<'a> {
    term: &'a Term,
    sung: Vec<Fixed>,
    /// The slot that matches its place in the English.
    likeliest: f32,
}
