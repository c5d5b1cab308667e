use std::fmt;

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

impl Reading {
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
