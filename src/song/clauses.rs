//! Divides a long line into clauses that are searched apart. The model learnt from short lines, and loses its way in a long one.

use std::ops::Range;

use crate::align::Slot;
use crate::english;

/// In English syllables: the length past which a line is divided at punctuation, before a conjunction, and anywhere.
const AT_PUNCTUATION: usize = 12;
const AT_CONJUNCTION: usize = 16;
const ANYWHERE: usize = 22;
const SHORTEST: usize = 4;
const CONJUNCTIONS: [&str; 12] =
    ["and", "but", "or", "when", "while", "if", "so", "because", "cause", "till", "though", "where"];

/// Each clause of a [`english::spoken`] line, and the slots that it gets.
pub(super) fn divide<'a>(spoken: &'a str, slots: &[Slot], within: Range<usize>) -> Vec<(&'a str, Range<usize>)> {
    let words: Vec<(usize, String)> =
        english::word_places(spoken).map(|(at, word)| (at, word.to_ascii_lowercase())).collect();
    let total: usize = words.iter().map(|(_, word)| english::syllables(word)).sum();
    let mut before = 0;
    let gaps = words.windows(2).filter_map(|pair| {
        before += english::syllables(&pair[0].1);
        let (at, next) = &pair[1];
        let is_punctuated = spoken[pair[0].0..*at].contains([',', ';', ':', '.', '!', '?']);
        let needed = if is_punctuated {
            AT_PUNCTUATION
        } else if CONJUNCTIONS.contains(&next.as_str()) {
            AT_CONJUNCTION
        } else {
            ANYWHERE
        };
        let share = (within.len() * before + total / 2) / total;
        let is_roomy = before.min(total - before) >= SHORTEST && share.min(within.len() - share) >= SHORTEST;
        (total > needed && is_roomy).then_some((needed, before.abs_diff(total / 2), *at, within.start + share))
    });
    let Some((_, _, at, slot)) = gaps.min() else { return vec![(spoken, within)] };
    let slot = [slot, slot - 1, slot + 1].into_iter().find(|&slot| slots[slot].after_rest).unwrap_or(slot);
    [divide(&spoken[..at], slots, within.start..slot), divide(&spoken[at..], slots, slot..within.end)].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn divided(line: &str, length: usize) -> Vec<(&str, Range<usize>)> {
        divide(line, &vec![Slot::default(); length], 0..length)
    }

    #[test]
    fn only_a_long_line_with_room_is_divided() {
        let long = "Give me a boat that can carry two, and both shall row, my love and I";
        assert_eq!(divided(long, 17), [(&long[..35], 0..9), (&long[35..], 9..17)]);
        assert_eq!(divided(long, 6).len(), 1);
        assert_eq!(divided("I once was lost, but now am found", 8).len(), 1);
    }
}
