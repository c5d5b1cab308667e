//! The user's own wording: a glossary of terms, and readings.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::config::Limits;
use crate::english;
use crate::mandarin::{self, FOREIGN, Reading};
use crate::refusal::Refusal;

/// By syllable index, from 0.
pub type Readings = Vec<(usize, Reading)>;

pub fn parse_readings(given: BTreeMap<String, String>) -> Result<Readings, Refusal> {
    let parse = |(index, pinyin): (String, String)| {
        let invalid = |message| Refusal::invalid(format!("readings.{index}"), message);
        let at = index.parse().map_err(|_| invalid("a key of readings is the index of a syllable, from 0"))?;
        Ok((
            at,
            Reading::parse(&pinyin)
                .ok_or_else(|| invalid("this is not a pinyin syllable; write it as chang2 or cháng"))?,
        ))
    };
    given.into_iter().map(parse).collect()
}

#[derive(Debug, Clone)]
pub struct Term {
    pub english: String,
    words: Vec<String>,
    /// What is sung, a character a syllable. A term that is kept has [`FOREIGN`] for each.
    pub sung: Vec<char>,
}

impl Term {
    pub fn is_kept(&self) -> bool {
        self.sung[0] == FOREIGN
    }

    pub fn is_name(&self) -> bool {
        self.english.starts_with(char::is_uppercase)
    }

    /// "Grace" is a name, and "grace" in a line is not it. A term in lower case matches any.
    fn matches(&self, words: &[&str]) -> bool {
        let is_same = |(own, other): (&String, &&str)| {
            own.eq_ignore_ascii_case(other.strip_suffix("'s").filter(|_| !own.ends_with("'s")).unwrap_or(other))
        };
        words.len() >= self.words.len()
            && self.words.iter().zip(words).all(is_same)
            && (!self.is_name() || words[0].starts_with(char::is_uppercase))
    }
}

/// Longest terms first.
#[derive(Debug, Clone, Default)]
pub struct Glossary(Vec<Term>);

impl Glossary {
    pub fn new(given: BTreeMap<String, String>, limits: &Limits) -> Result<Self, Refusal> {
        Refusal::unless_within(
            given.len(),
            limits.glossary_terms,
            "glossary",
            "glossary terms",
            "give only those that the song uses",
        )?;
        let mut terms = Vec::new();
        for (english, mandarin) in given {
            let (path, english, mandarin) = (format!("glossary.{english}"), english.trim(), mandarin.trim());
            Refusal::unless_within(
                english.len().max(mandarin.chars().count()),
                limits.line_characters,
                "glossary",
                "characters in a term",
                "shorten it",
            )?;
            let words = english::words(&english::spoken(english));
            if words.is_empty()
                || !english
                    .chars()
                    .all(|letter| english::is_latin(letter) || letter.is_ascii_digit() || " '’.-".contains(letter))
            {
                return Err(Refusal::invalid(path, "a term is one or more English words"));
            }
            let sung: Vec<char> = if mandarin == english {
                vec![FOREIGN; words.iter().map(|word| english::syllables(word)).sum()]
            } else {
                mandarin.chars().filter(|&character| !matches!(character, '·' | '・' | ' ')).collect()
            };
            if sung.is_empty() || (mandarin != english && !sung.iter().all(|&character| mandarin::is_han(character))) {
                return Err(Refusal::invalid(
                    path,
                    "a term stands for Han characters, or for itself to be kept in English",
                ));
            }
            terms.push(Term { english: english.to_owned(), words, sung });
        }
        terms.sort_by_key(|term| std::cmp::Reverse((term.words.len(), term.english.len())));
        Ok(Self(terms))
    }

    /// Each term in a [`english::spoken`] line, in order, with where it stands.
    pub(super) fn find(&self, spoken: &str) -> Vec<(Range<usize>, &Term)> {
        let (places, words): (Vec<usize>, Vec<&str>) = english::word_places(spoken).unzip();
        let (mut found, mut at) = (Vec::new(), 0);
        while at < words.len() {
            let term = self.0.iter().find(|term| term.matches(&words[at..]));
            let count = term.map_or(1, |term| term.words.len());
            found.extend(term.map(|term| (places[at]..places[at + count - 1] + term.words[count - 1].len(), term)));
            at += count;
        }
        found
    }

    /// The text with [`FOREIGN`] for each syllable of a kept term, and each syllable as it is written.
    pub(super) fn split(&self, text: &str) -> (String, Vec<String>) {
        let (mut readable, mut pieces, mut unread) = (String::new(), Vec::new(), text);
        while let Some(character) = unread.chars().next() {
            let ends_word = |term: &&Term| {
                unread.strip_prefix(&term.english).is_some_and(|rest| !rest.starts_with(english::is_latin))
            };
            if let Some(term) =
                self.0.iter().filter(|term| term.is_kept() && !readable.ends_with(english::is_latin)).find(ends_word)
            {
                readable.extend(&term.sung);
                pieces.push(term.english.clone());
                pieces.resize(pieces.len() + term.sung.len() - 1, String::new());
                unread = &unread[term.english.len()..];
            } else {
                readable.push(if character == FOREIGN { ' ' } else { character });
                pieces.extend(mandarin::is_han(character).then(|| character.to_string()));
                unread = &unread[character.len_utf8()..];
            }
        }
        (readable, pieces)
    }
}
