//! Joins sung syllables into words, where a file does not mark their ends.

use super::{entry, is_latin};

const LONGEST_WORD: usize = 6;
/// By Zipf's law a word's probability is about a tenth of one over its rank.
const COST_OF_A_WORD: f32 = 2.3;
/// Added where only the stem is known, so that "decay in" does not become "decayin'".
const COST_OF_A_RELATED_WORD: f32 = 5.5;
const COST_OF_AN_UNKNOWN_PIECE: f32 = 16.0;

/// Whether each syllable continues the word before it: as `marks` say, or else as makes the likeliest words.
pub fn join_syllables(syllables: &[&str], marks: &[Option<bool>]) -> Vec<bool> {
    let may_join = |at: usize| {
        let is_capital = |syllable: &str| syllable.starts_with(char::is_uppercase);
        let (before, after) = (syllables[at - 1], syllables[at]);
        let is_shouted = !before.contains(char::is_lowercase) && !after.contains(char::is_lowercase);
        let is_open = before.ends_with(|last| is_latin(last) || matches!(last, '\'' | '’'));
        marks[at].unwrap_or(is_open && (is_shouted || !is_capital(after)))
    };
    // Syllables that the file itself joins are one unit.
    let units: Vec<usize> =
        (0..syllables.len()).filter(|&at| at == 0 || marks[at] != Some(true)).chain([syllables.len()]).collect();
    let mut best = vec![(0.0, 0); units.len()];
    for end in 1..units.len() {
        best[end] = (f32::INFINITY, end - 1);
        for start in (end.saturating_sub(LONGEST_WORD)..end).rev() {
            let cost = word_cost(&syllables[units[start]..units[end]], start + 1 == end) + best[start].0;
            if cost < best[end].0 {
                best[end] = (cost, start);
            }
            if start == 0 || !may_join(units[start]) {
                break;
            }
        }
    }
    let (mut continues, mut end) = (vec![true; syllables.len()], units.len() - 1);
    while end > 0 {
        end = best[end].1;
        continues[units[end]] = false;
    }
    continues
}

fn rarity(rank: usize) -> f32 {
    // Past the common words, frequency falls faster than Zipf's law says.
    (rank as f32 + 3.0).ln() + 0.8 * (rank as f32 / 3000.0).ln().max(0.0)
}

fn word_cost(syllables: &[&str], is_one_unit: bool) -> f32 {
    let word = syllables.concat().to_lowercase().replace('’', "'");
    let word = word.trim_matches(|edge: char| !edge.is_alphabetic());
    // "A" and "re" do not make "are", which has one syllable. A singer may drop one, as in "ev-'ry".
    let known = entry(word)
        .filter(|(entry, is_exact)| is_one_unit || entry.syllables + usize::from(!is_exact) >= syllables.len());
    match known {
        Some((entry, is_exact)) => {
            COST_OF_A_WORD + rarity(entry.rank) + if is_exact { 0.0 } else { COST_OF_A_RELATED_WORD }
        }
        None if is_one_unit => COST_OF_AN_UNKNOWN_PIECE,
        None => f32::INFINITY,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unmarked_syllables_become_the_likeliest_words() {
        for (sung, expected) in [
            ("A bide with me: fast falls the dark ness", "Abide with me: fast falls the darkness"),
            ("an gels we have heard on high sweet ly sing ing", "angels we have heard on high sweetly singing"),
            ("ev 'ry pass ing hour to me", "ev'ry passing hour to me"),
            ("he reign eth for ev er", "he reigneth forever"),
            ("a light, house", "a light, house"),
        ] {
            let syllables: Vec<&str> = sung.split(' ').collect();
            let joins = join_syllables(&syllables, &vec![None; syllables.len()]);
            let text: String =
                syllables.iter().zip(joins).flat_map(|(text, joins)| [if joins { "" } else { " " }, text]).collect();
            assert_eq!(text.trim(), expected);
        }
    }
}
