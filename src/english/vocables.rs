//! Lines such as "la la la", which have a sound to keep and no meaning to translate.

/// Spellings have their doubled letters collapsed, so "oh" also stands for "ooohhh".
const VOCABLES: [(&str, char); 22] = [
    ("la lah", '啦'),
    ("na nah", '呐'),
    ("oh o", '哦'),
    ("ah a", '啊'),
    ("woah whoa woh wo", '喔'),
    ("yeah yea yeh yay", '耶'),
    ("hey", '嘿'),
    ("ha hah", '哈'),
    ("ho", '嗬'),
    ("da dah", '哒'),
    ("ba bah", '吧'),
    ("fa", '发'),
    ("sha", '沙'),
    ("tra ta", '嗒'),
    ("pa", '啪'),
    ("dum", '咚'),
    ("m hm mhm", '嗯'),
    ("uh", '呃'),
    ("huh", '哼'),
    ("eh ay", '哎'),
    ("yo", '哟'),
    ("wah", '哇'),
];

fn vocable(word: &str) -> Option<char> {
    // Collapsing would turn these into other words.
    match word {
        "ooh" | "oo" | "oooh" | "ooo" | "woo" | "whoo" => return Some('呜'),
        "doo" => return Some('嘟'),
        _ => {}
    }
    let mut letters: Vec<char> = word.chars().collect();
    letters.dedup();
    let collapsed = String::from_iter(letters);
    VOCABLES.iter().find(|(spellings, _)| spellings.split(' ').any(|known| known == collapsed)).map(|found| found.1)
}

/// The line's sounds spread over `length` syllables, if it is nothing but vocables. A line of no words is hummed.
pub fn sing_vocables(words: &[String], length: usize) -> Option<Vec<char>> {
    let sounds: Vec<char> = words.iter().map(|word| vocable(word)).collect::<Option<_>>()?;
    Some((0..length).map(|at| sounds.get(at * sounds.len() / length).copied().unwrap_or('啦')).collect())
}
