//! Looks up how the characters of one word are read.

use std::collections::HashMap;
use std::sync::LazyLock;

use pinyin::ToPinyin;

use super::{JIEBA, Reading, Syllable};

#[derive(Default)]
struct Dictionary {
    /// Readings, separated by spaces.
    phrases: HashMap<&'static str, &'static str>,
    usual: HashMap<char, Reading>,
    alone: HashMap<char, Reading>,
}

static DICTIONARY: LazyLock<Dictionary> = LazyLock::new(|| {
    let mut dictionary = Dictionary::default();
    let rows = include_str!("phrases.txt").lines().chain(include_str!("corrections.txt").lines());
    for (word, readings) in rows.filter(|row| !row.starts_with('#')).filter_map(|row| row.split_once(' ')) {
        let mut characters = word.chars();
        match (characters.next(), characters.next()) {
            (Some('*'), Some(character)) => drop(dictionary.usual.insert(character, Reading::numbered(readings))),
            (Some(character), None) => drop(dictionary.alone.insert(character, Reading::numbered(readings))),
            _ => drop(dictionary.phrases.insert(word, readings)),
        }
    }
    dictionary
});

/// jieba also guesses words, and a character in one of those is read as if it stood alone.
pub(super) fn is_listed(word: &str) -> bool {
    word.chars().nth(1).is_some() && JIEBA.has_word(word)
}

pub(super) fn has_phrase(word: &str) -> bool {
    DICTIONARY.phrases.contains_key(word)
}

fn read_character(character: char, word: &str) -> Reading {
    let alone = DICTIONARY.alone.get(&character).filter(|_| !is_listed(word));
    let corrected = alone.or_else(|| DICTIONARY.usual.get(&character)).copied();
    corrected.unwrap_or_else(|| Reading::numbered(character.to_pinyin().map_or("", |found| found.with_tone_num_end())))
}

/// Takes the longest known phrases in the word, and else each character's usual reading.
pub(super) fn read_word(word: &str, syllables: &mut Vec<Syllable>) {
    let mut unread = word;
    while let Some(first) = unread.chars().next() {
        let ends = unread.char_indices().rev().map(|(at, character)| at + character.len_utf8());
        let phrase = ends.filter(|&end| end > first.len_utf8()).find_map(|end| DICTIONARY.phrases.get(&unread[..end]));
        let mut push = |reading| {
            let starts_word = unread.len() == word.len();
            let mut characters = unread.chars();
            syllables.extend(characters.next().map(|character| Syllable { character, reading, starts_word }));
            unread = characters.as_str();
        };
        match phrase {
            Some(readings) => readings.split(' ').map(Reading::numbered).for_each(push),
            None => push(read_character(first, word)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_phrase_has_a_reading_for_each_character() {
        for (word, readings) in &DICTIONARY.phrases {
            assert_eq!(word.chars().count(), readings.split(' ').count(), "{word}");
        }
    }
}
