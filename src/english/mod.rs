//! English lyrics: their words, their syllables, and the form in which the model reads them.

mod joining;
mod language;
mod numbers;
mod rhyme;
mod vocables;

use std::collections::HashMap;
use std::sync::LazyLock;

pub use joining::join_syllables;
pub use language::is_english;
pub use rhyme::{last_word, rhymes};
pub use vocables::sing_vocables;

struct Entry {
    syllables: usize,
    /// 0 for the commonest word.
    rank: usize,
    /// The same for words that rhyme.
    rhyme: &'static str,
}

static WORDS: LazyLock<HashMap<&str, Entry>> = LazyLock::new(|| {
    let entry = |(rank, row): (usize, &'static str)| {
        let mut fields = row.split(' ');
        Some((fields.next()?, Entry { syllables: fields.next()?.parse().ok()?, rhyme: fields.next()?, rank }))
    };
    include_str!("words.txt").lines().skip(1).enumerate().filter_map(entry).collect()
});

/// The entry of a lower-case word or, failing that, of its stem or its full spelling; and whether it was the word's own.
fn entry(word: &str) -> Option<(&'static Entry, bool)> {
    const ENDINGS: &str =
        "'s> s> es> ies>y ed> ed>e 'd> 'd>e ing> ing>e in>ing eth> eth>e est> est>e 'st> er> ly> ness> less>";
    let stems = ENDINGS.split(' ').filter_map(|rule| {
        let (ending, restored) = rule.split_once('>')?;
        word.strip_suffix(ending).filter(|stem| stem.len() > 2).map(|stem| format!("{stem}{restored}"))
    });
    let mut related = unelided(word).chain(word.strip_prefix("th'").map(str::to_owned)).chain(stems);
    WORDS
        .get(word)
        .map(|entry| (entry, true))
        .or_else(|| related.find_map(|other| Some((WORDS.get(other.as_str())?, false))))
}

fn unelided(word: &str) -> impl Iterator<Item = String> {
    ["e", "v"].into_iter().map(|dropped| word.replacen('\'', dropped, 1))
}

/// A [`spoken`] line with a poet's elisions spelled in full, as in "heav'n" and "th'angelic", for the model to read.
pub fn in_full(spoken: &str) -> String {
    let spell = |piece: &str| {
        let word = piece.trim_end_matches(|last: char| !last.is_ascii_alphabetic());
        if !word.contains('\'') || word.ends_with("'s") || WORDS.contains_key(word) {
            return piece.to_owned();
        }
        let full = word.strip_prefix("th'").map(|noun| format!("the {noun}"));
        let full = full.or_else(|| unelided(word).find(|full| WORDS.contains_key(full.as_str())));
        full.map_or_else(|| piece.to_owned(), |full| full + &piece[word.len()..])
    };
    spoken.to_ascii_lowercase().split_inclusive(' ').map(spell).collect()
}

/// Only the letters and digits, in lower case, for telling whether two lines have the same words.
pub fn plain(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub fn is_latin(letter: char) -> bool {
    letter.is_alphabetic()
        && matches!(letter, 'A'..='\u{24f}' | '\u{1e00}'..='\u{1eff}' | 'ʼ' | 'ﬀ'..='ﬆ' | 'Ａ'..='ｚ')
}

/// The line in ASCII, with its numbers spelled out. An emoji is named only where the line has no words.
pub fn spoken(text: &str) -> String {
    let has_words = text.chars().any(char::is_alphanumeric);
    let is_kept = |character: char| {
        character.is_ascii() || is_latin(character) || "‘’—…，？０１２３４５６７８９".contains(character)
    };
    // A soft hyphen or a zero-width mark lies inside a word.
    let visible =
        text.chars().filter(|character| !matches!(character, '\u{ad}' | '\u{200b}'..='\u{200d}' | '\u{feff}'));
    let kept: String =
        visible.map(|character| if is_kept(character) || !has_words { character } else { ' ' }).collect();
    numbers::spell_all(&deunicode::deunicode_with_tofu(&kept, " ").replace('&', " and "))
}

/// The words of a [`spoken`] line, each with its offset.
pub fn word_places(spoken: &str) -> impl Iterator<Item = (usize, &str)> {
    let pieces = spoken.split(|character: char| !character.is_ascii_alphabetic() && character != '\'');
    let words = pieces.map(|word| word.trim_matches('\'')).filter(|word| !word.is_empty());
    words.map(move |word| (word.as_ptr() as usize - spoken.as_ptr() as usize, word))
}

/// The lower-case words of a [`spoken`] line.
pub fn words(spoken: &str) -> Vec<String> {
    word_places(spoken).map(|(_, word)| word.to_ascii_lowercase()).collect()
}

pub fn syllables(word: &str) -> usize {
    // "Lovin" and "heav'n" are sung as they are spelled, which is what the guess counts.
    WORDS.get(word).map_or_else(|| guess_syllables(word), |entry| entry.syllables)
}

fn guess_syllables(word: &str) -> usize {
    let is_vowel = |letter: char| "aeiouy".contains(letter);
    let joined = word.replace("e'e", "e").replace("o'e", "o");
    let runs = joined.split(|letter| !is_vowel(letter)).filter(|run| !run.is_empty()).count();
    let sounded = ["ted", "ded", "ses", "ces", "ges", "xes", "zes", "shes", "ches"];
    let ends_in_syllabic_l = |stem: &str| {
        stem.strip_suffix('l').is_some_and(|before| !before.ends_with(|last| is_vowel(last) || last == 'l'))
    };
    let stem = ["e", "es", "ed"].iter().find_map(|ending| word.strip_suffix(ending));
    let silent_e = stem.is_some_and(|stem| !stem.ends_with(is_vowel) && !ends_in_syllabic_l(stem))
        && !sounded.iter().any(|end| word.ends_with(end));
    runs.saturating_sub(usize::from(silent_e)).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn syllables_are_counted_as_sung() {
        for (line, count) in [
            ("Amazing grace, how sweet the sound", 8),
            ("SPINNIN' ROUND", 3),
            ("16 going on 17", 8),
            ("O’er the untraveled café", 7),
            ("rock & roll 🎸", 3),
        ] {
            assert_eq!(words(&spoken(line)).iter().map(|word| syllables(word)).sum::<usize>(), count, "{line}");
        }
    }

    #[test]
    fn elisions_are_spelled_in_full_and_contractions_are_not() {
        assert_eq!(in_full("Th'angelic pow'r, ev'ry star's; we'd"), "the angelic power, every star's; we'd");
    }

    #[test]
    fn an_emoji_is_named_only_when_alone() {
        assert_eq!(words(&spoken("🌹")), ["rose"]);
        assert_eq!(words(&spoken("good night 🌹")), ["good", "night"]);
    }
}
