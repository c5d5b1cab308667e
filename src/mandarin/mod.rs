//! Mandarin text as syllables: its words, and how each character is read in them.

mod context;
mod dictionary;
mod grammar;
mod reading;
mod rhyme;
mod script;

use std::sync::LazyLock;

use jieba_rs::{Jieba, Token};

pub use reading::{Reading, Tone};
pub use rhyme::RhymeClass;
pub use script::{to_simplified, to_traditional};

/// Stands for a syllable that is sung in English. Unicode keeps this code for a program's own use.
pub const FOREIGN: char = '\u{fdd0}';

static JIEBA: LazyLock<Jieba> = LazyLock::new(Jieba::new);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Syllable {
    pub character: char,
    /// After the sandhi of 一 and 不, and before that of third tones.
    pub reading: Reading,
    pub starts_word: bool,
}

pub fn is_han(character: char) -> bool {
    matches!(character, '〇' | '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// One syllable for each Han character or [`FOREIGN`]. Anything else only separates clauses.
pub fn read(text: &str) -> Vec<Syllable> {
    read_with(text, std::iter::empty())
}

/// `given` overrides the readings of some syllables, by index.
pub fn read_with(text: &str, given: impl Iterator<Item = (usize, Reading)> + Clone) -> Vec<Syllable> {
    let insist = |syllables: &mut [Syllable]| {
        given.clone().for_each(|(at, reading)| {
            syllables.get_mut(at).into_iter().for_each(|syllable| syllable.reading = reading)
        });
    };
    let mut syllables = Vec::with_capacity(text.len() / 3);
    let mut boundary = 0;
    for piece in text.split_inclusive(|character| !is_han(character)) {
        let start = syllables.len();
        let words = JIEBA.cut(piece.trim_end_matches(|character| !is_han(character)), true);
        // From the sign before the clause, since a digit there tells a measure word.
        let around = &text[text.floor_char_boundary(boundary.max(1) - 1)..boundary + piece.len()];
        read_words(&words, around, around.len() - piece.len(), &mut syllables);
        boundary += piece.len();
        // Before, so that a given tone causes its sandhi; and after, so that nothing changes it.
        insist(&mut syllables);
        context::adjust(&mut syllables[start..], &words);
        insist(&mut syllables);
        if piece.ends_with(FOREIGN) {
            syllables.push(Syllable { character: FOREIGN, reading: Reading::numbered(""), starts_word: true });
        }
    }
    syllables
}

/// The words are one clause, which begins at `at` in `text`.
fn read_words(words: &[Token<'_>], text: &str, mut at: usize, syllables: &mut Vec<Syllable>) {
    let (start, is_lone) = (syllables.len(), |word: &Token<'_>| word.end - word.start == 1);
    // jieba leaves apart many characters that the dictionary knows together, such as 着了迷.
    for run in words.chunk_by(|first, second| is_lone(first) && is_lone(second)) {
        let length: usize = run.iter().map(|word| word.word.len()).sum();
        dictionary::read_word(&text[at..at + length], syllables);
        for word in run {
            syllables[start + word.start].starts_word = true;
            let loose = (word.word.char_indices().zip(start + word.start..))
                .filter(|((_, character), _)| grammar::covers(*character));
            for ((offset, character), index) in loose.filter(|_| !dictionary::is_listed(word.word)) {
                let (before, after) = (&text[..at + offset], &text[at + offset + character.len_utf8()..]);
                if let Some(reading) = grammar::reading(character, before, after) {
                    syllables[index].reading = Reading::numbered(reading);
                }
            }
            at += word.word.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_read(cases: &[(&str, &str)]) {
        for (text, expected) in cases {
            let readings: Vec<_> = read(text).iter().map(|syllable| syllable.reading.to_string()).collect();
            assert_eq!(readings.join(" "), *expected, "{text}");
        }
    }

    #[test]
    fn readings_come_from_words() {
        assert_read(&[
            ("音乐", "yīn yuè"),
            ("快乐", "kuài lè"),
            ("重逢", "chóng féng"),
            ("沉重", "chén zhòng"),
            ("长夜里长大", "cháng yè lǐ zhǎng dà"),
            ("绿色的女儿", "lǜ sè de nǚ ér"),
        ]);
    }

    #[test]
    fn particles_are_told_from_the_words_that_share_their_characters() {
        assert_read(&[
            ("慢慢地走", "màn màn de zǒu"),
            ("温柔地说", "wēn róu de shuō"),
            ("轻轻地唱", "qīng qīng de chàng"),
            ("大地", "dà dì"),
            ("天和地", "tiān hé dì"),
            ("爱得太深", "ài de tài shēn"),
            ("我得走了", "wǒ děi zǒu le"),
            ("得到", "dé dào"),
        ]);
    }

    #[test]
    fn a_lone_polyphone_is_read_by_its_neighbours() {
        assert_read(&[
            ("为你唱", "wèi nǐ chàng"),
            ("钟声为自由敲响", "zhōng shēng wèi zì yóu qiāo xiǎng"),
            ("只为一个人", "zhǐ wèi yí gè rén"),
            ("他得了奖", "tā dé le jiǎng"),
            ("以梦为马", "yǐ mèng wéi mǎ"),
            ("总数为12", "zǒng shù wéi"),
            ("3只鸟", "zhī niǎo"),
            ("种在心里", "zhòng zài xīn lǐ"),
            ("路很长", "lù hěn cháng"),
        ]);
    }

    #[test]
    fn yi_and_bu_change_before_the_next_tone() {
        assert_read(&[
            ("一生", "yì shēng"),
            ("一夜", "yí yè"),
            ("唯一", "wéi yī"),
            ("唯一的爱", "wéi yī de ài"),
            ("第一次", "dì yī cì"),
            ("每一天", "měi yì tiān"),
            ("一二三", "yī èr sān"),
            ("不见", "bú jiàn"),
            ("不一样", "bù yí yàng"),
            ("不，再见", "bù zài jiàn"),
        ]);
    }

    #[test]
    fn punctuation_ends_a_word_and_takes_no_syllable() {
        let starts = |text| read(text).iter().map(|syllable| syllable.starts_word).collect::<Vec<_>>();
        assert_eq!(starts("月光"), [true, false]);
        assert_eq!(starts("“月，光！”"), [true, true]);
    }
}
