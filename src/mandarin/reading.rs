use std::collections::BTreeSet;
use std::fmt;
use std::sync::LazyLock;

use pinyin::ToPinyin;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    High = 1,
    Rising,
    Dipping,
    Falling,
    Neutral,
}

impl Tone {
    pub const ALL: [Self; 5] = [Self::High, Self::Rising, Self::Dipping, Self::Falling, Self::Neutral];
}

/// A pinyin syllable. It displays with its tone mark.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Reading {
    pub letters: &'static str,
    pub tone: Tone,
}

/// The letters of every syllable. The listed ones are no character's usual reading.
static SYLLABLES: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
    let usual = ('\u{4e00}'..='\u{9fff}')
        .filter_map(|character| Some(Reading::numbered(character.to_pinyin()?.with_tone_num_end()).letters));
    usual.chain(["dei", "shei", "zhei", "lo", "ei", "tei", "en"]).collect()
});

impl Reading {
    /// From a user's `chang2`, `cháng` or `lv4`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_lowercase().replace("u:", "ü").replace('v', "ü");
        let (letters, number) = text.split_at(text.trim_end_matches(['0', '1', '2', '3', '4', '5']).len());
        let spelled = |letters: &&'static str| Tone::ALL.map(|tone| Self { letters, tone });
        if number.is_empty() {
            return SYLLABLES.iter().flat_map(spelled).rev().find(|reading| reading.to_string() == text);
        }
        let index = number.parse::<usize>().ok()?.checked_sub(1).unwrap_or(4);
        spelled(SYLLABLES.get(letters)?).get(index).copied()
    }

    /// From the form `chang2`. With no number, or 5, the tone is neutral.
    pub(super) fn numbered(text: &'static str) -> Self {
        let tone = match text.as_bytes().last() {
            Some(b'1') => Tone::High,
            Some(b'2') => Tone::Rising,
            Some(b'3') => Tone::Dipping,
            Some(b'4') => Tone::Falling,
            _ => Tone::Neutral,
        };
        Self { letters: text.trim_end_matches(|last: char| last.is_ascii_digit()), tone }
    }
}

const MARKED: [(char, [char; 4]); 8] = [
    ('a', ['ā', 'á', 'ǎ', 'à']),
    ('e', ['ē', 'é', 'ě', 'è']),
    ('o', ['ō', 'ó', 'ǒ', 'ò']),
    ('i', ['ī', 'í', 'ǐ', 'ì']),
    ('u', ['ū', 'ú', 'ǔ', 'ù']),
    ('ü', ['ǖ', 'ǘ', 'ǚ', 'ǜ']),
    ('n', ['n', 'ń', 'ň', 'ǹ']),
    ('m', ['m', 'ḿ', 'm', 'm']),
];

impl fmt::Display for Reading {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The mark goes on the first letter of MARKED that is there, but in "iu" on the u.
        let carries = |letter: char| self.letters.contains(letter) && !(letter == 'i' && self.letters.ends_with("iu"));
        let marked = MARKED.iter().find(|(letter, _)| carries(*letter)).and_then(|&(letter, marks)| {
            let (before, after) = self.letters.split_once(letter)?;
            Some((before, *marks.get(self.tone as usize - 1)?, after))
        });
        match marked {
            Some((before, mark, after)) => write!(formatter, "{before}{mark}{after}"),
            None => formatter.write_str(self.letters),
        }
    }
}
