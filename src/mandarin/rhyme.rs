//! The thirteen traditional rhyme classes, 十三辙.

use super::Reading;

/// Each class's name, and the endings of pinyin that belong to it. The first ending that matches decides.
const CLASSES: [(&str, &[&str]); 13] = [
    ("江阳", &["ang"]),
    ("中东", &["eng", "ing", "ong"]),
    ("言前", &["an"]),
    ("人辰", &["en", "in", "un", "ün"]),
    ("怀来", &["ai"]),
    ("灰堆", &["ei", "ui"]),
    ("遥条", &["ao"]),
    ("由求", &["ou", "iu"]),
    ("乜斜", &["ie", "ue", "üe", "ye"]),
    ("一七", &["i", "ü", "er", "ju", "qu", "xu", "yu"]),
    ("姑苏", &["u"]),
    ("发花", &["a"]),
    ("梭坡", &["o", "e"]),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RhymeClass(usize);

impl RhymeClass {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..CLASSES.len()).map(Self)
    }

    /// A syllable with no vowel has none.
    pub fn of(reading: Reading) -> Option<Self> {
        CLASSES.iter().position(|(_, endings)| endings.iter().any(|ending| reading.letters.ends_with(ending))).map(Self)
    }

    pub fn name(self) -> &'static str {
        CLASSES[self.0].0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mandarin::read;

    #[test]
    fn each_final_is_in_its_class() {
        let members = [
            "光想长",
            "梦情中雄",
            "天远晚",
            "心门云春",
            "爱怀",
            "泪回",
            "笑高",
            "走久",
            "夜月别略",
            "你雨去儿是绿",
            "路哭",
            "家花",
            "我歌波",
        ];
        for (class, members) in RhymeClass::all().zip(members) {
            for member in members.chars() {
                assert_eq!(RhymeClass::of(read(&member.to_string())[0].reading), Some(class), "{member}");
            }
        }
    }
}
