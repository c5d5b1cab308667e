//! Finds the English pronouns that have no counterpart in the Chinese.

/// English forms, and the Chinese that would account for them.
const FAMILIES: [(&str, &[&str]); 7] = [
    ("i me my mine myself", &["我", "俺", "咱", "本人", "人家", "老子"]),
    ("we us our ours ourselves", &["我们", "咱", "俺们", "我俩", "大家"]),
    ("you your yours yourself yourselves", &["你", "您", "妳", "各位", "大家"]),
    ("he him his himself", &["他"]),
    ("she her hers herself", &["她"]),
    ("it its itself", &["它", "牠", "这", "那"]),
    ("they them their theirs themselves", &["他们", "她们", "它们", "他俩", "她俩", "这些", "那些"]),
];
/// These hold a pronoun's character, and are not that pronoun.
const LOOK_ALIKES: [&str; 13] =
    ["我们", "他们", "她们", "它们", "其他", "其它", "吉他", "迷你", "自我", "这里", "那里", "这么", "那么"];

/// As the English spells them, in its order.
pub fn restored(chinese: &str, english: &str) -> Vec<String> {
    let singular = LOOK_ALIKES.iter().fold(chinese.to_owned(), |text, word| text.replace(word, " "));
    let is_said =
        |form: &&str| if form.chars().count() == 1 { singular.contains(form) } else { chinese.contains(form) };
    let copied = Vec::from_iter(chinese.split(|letter: char| !letter.is_ascii_alphabetic()));
    let is_restored = |word: &&str| {
        let family = FAMILIES.iter().find(|(forms, _)| forms.split(' ').any(|form| form.eq_ignore_ascii_case(word)));
        let is_reflexive = word.contains("sel") && chinese.contains("自己");
        family.is_some_and(|(_, forms)| !forms.iter().any(is_said)) && !copied.contains(word) && !is_reflexive
    };
    english.split(|letter: char| !letter.is_alphabetic()).filter(is_restored).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_pronoun_with_no_counterpart_is_restored() {
        assert_eq!(restored("给你倒了杯水", "I've poured you some water."), ["I"]);
        assert_eq!(restored("我们弹了吉他", "We played his guitar for me."), ["his", "me"]);
        assert_eq!(restored("在IT部", "She works in IT."), ["She"]);
    }
}
