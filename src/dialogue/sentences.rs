//! Divides a turn into sentences that are searched apart. The model learnt from short ones, and drops half of a long one.

use super::literals::Unit;
use crate::mandarin;

/// In units: the length past which a sentence is divided at a pause, and between any two words.
const AT_PAUSE: usize = 14;
const ANYWHERE: usize = 22;
const SHORTEST: usize = 3;
/// Of numbers, and of names: the model has this many marks to stand for them.
pub const MOST_LITERALS: usize = 4;

fn is_one_of(unit: &Unit, signs: &str) -> bool {
    matches!(unit, Unit::Sign(sign) if signs.contains(*sign))
}

pub fn divide(turn: &[Unit]) -> Vec<&[Unit]> {
    let (mut sentences, mut start, mut has_ended) = (Vec::new(), 0, false);
    for (at, unit) in turn.iter().enumerate() {
        let trails = matches!(unit, Unit::Sign(_) | Unit::Symbol(_)) && !is_one_of(unit, "“「『（(《");
        if has_ended && !trails {
            sentences.extend(shortened(&turn[start..at]));
            (start, has_ended) = (at, false);
        }
        has_ended |= is_one_of(unit, "。！？；!?;\n");
    }
    sentences.extend(shortened(&turn[start..]));
    sentences
}

fn shortened(sentence: &[Unit]) -> Vec<&[Unit]> {
    let count = |is_kind: fn(&&Unit) -> bool| sentence.iter().filter(is_kind).count();
    let literals = count(|unit| matches!(unit, Unit::Number(_))).max(count(|unit| matches!(unit, Unit::Name(_))));
    let must = sentence.len() > ANYWHERE || literals > MOST_LITERALS;
    if sentence.len() <= AT_PAUSE && !must {
        return vec![sentence];
    }
    let from_middle = |at: &usize| at.abs_diff(sentence.len() / 2);
    let gaps = SHORTEST..=sentence.len() - SHORTEST.min(sentence.len());
    let follows_pause =
        |at: &usize| is_one_of(&sentence[at - 1], " \u{3000}，,.…") && !matches!(sentence[*at], Unit::Sign(_));
    let at = gaps.filter(follows_pause).min_by_key(from_middle);
    match at.or_else(|| word_starts(sentence).filter(|_| must).min_by_key(from_middle)) {
        Some(at) => [shortened(&sentence[..at]), shortened(&sentence[at..])].concat(),
        None => vec![sentence],
    }
}

fn word_starts(sentence: &[Unit]) -> impl Iterator<Item = usize> {
    let character = |unit: &Unit| if let Unit::Han(character) = unit { *character } else { mandarin::FOREIGN };
    let syllables = mandarin::read(&String::from_iter(sentence.iter().map(character)));
    syllables.into_iter().enumerate().skip(1).filter(|(_, syllable)| syllable.starts_word).map(|(at, _)| at)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::literals::units;
    use super::*;

    #[test]
    fn a_turn_is_divided_after_each_sentence_and_its_closing_marks() {
        let lengths = |turn| Vec::from_iter(divide(&units(turn)).iter().map(|sentence| sentence.len()));
        assert_eq!(lengths("真的?! 没有。“走吧。”好 走"), [5, 3, 5, 3]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_unit_is_lost_and_every_sentence_suits_the_model(turn in "(我们|吃饭|去|，| |。|7|万|月|-|Al|😂){0,120}") {
            let units = units(&turn);
            let sentences = divide(&units);
            prop_assert_eq!(sentences.concat(), &units[..]);
            for sentence in sentences {
                prop_assert!(sentence.len() <= ANYWHERE);
                prop_assert!(sentence.iter().filter(|unit| matches!(unit, Unit::Number(_))).count() <= MOST_LITERALS);
            }
        }
    }
}
