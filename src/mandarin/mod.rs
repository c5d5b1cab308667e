//! Mandarin text as syllables: its words, and how each character is read in them.

mod context;
mod dictionary;
mod reading;

use std::sync::LazyLock;

use jieba_rs::Jieba;

pub use reading::{Reading, Tone};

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

/// One syllable for each Han character. Anything else only separates clauses.
pub fn read(text: &str) -> Vec<Syllable> {
    let mut syllables = Vec::with_capacity(text.len() / 3);
    for clause in text.split(|character| !is_han(character)).filter(|clause| !clause.is_empty()) {
        let start = syllables.len();
        let words = JIEBA.cut(clause, true);
        for word in &words {
            dictionary::read_word(word.word, &mut syllables);
        }
        context::adjust(&mut syllables[start..], &words);
    }
    syllables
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
