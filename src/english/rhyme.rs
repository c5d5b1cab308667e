//! Where English lines rhyme.

use super::{WORDS, in_full, spoken, words};

pub fn last_word(line: &str) -> Option<String> {
    words(&in_full(&spoken(line))).pop()
}

/// Whether two lower-case words sound alike from their last stressed vowel on.
pub fn rhymes(first: &str, second: &str) -> bool {
    let sound =
        |word: &str| WORDS.get(word).or_else(|| WORDS.get(format!("{word}g").as_str())).map(|entry| entry.rhyme);
    first == second || sound(first).is_some_and(|first| sound(second) == Some(first))
}
