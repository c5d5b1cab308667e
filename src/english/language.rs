//! Tells a line of English from one in Latin or another language.

use super::{entry, is_latin, sing_vocables, spoken, words};

/// Common in sung Latin, German, French, Spanish and Italian. Many are in the English word list too, as names or loans.
const FOREIGN: &str = "agnus amor ave benedictus christe corazon cum das dei dein del deo der des deus dich dominus domine \
    dona du ein el eleison es est et excelsis gloria gratia ich il ist je kyrie la las le les los mein mi mir mit moi mon \
    nicht nobis non nous pas pacem por que qui sanctus se sie te tu un una und une vous y zu";

pub fn is_english(line: &str) -> bool {
    let letters = || line.chars().filter(|letter| letter.is_alphabetic());
    if letters().filter(|&letter| !is_latin(letter)).count() * 2 > letters().count() {
        return false;
    }
    let mut words = words(&spoken(line));
    words.retain(|word| sing_vocables(std::slice::from_ref(word), 1).is_none());
    words.sort();
    words.dedup();
    let listed = words.iter().filter(|word| FOREIGN.split_whitespace().any(|foreign| foreign == *word)).count();
    let unknown = words
        .iter()
        .filter(|word| entry(word).is_none() && !FOREIGN.split_whitespace().any(|foreign| foreign == *word))
        .count();
    let accented = letters().filter(|letter| !letter.is_ascii()).count().min(words.len() / 2);
    // A name or two in a short line is still English.
    let share = (listed + unknown.max(accented)) as f32 / words.len().max(1) as f32;
    !(listed + unknown.max(accented) >= 2 && (share > 0.67 || (listed + accented > 0 && share >= 0.5)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_and_untidy_english_is_english_and_latin_is_not() {
        for line in [
            "Hallelujah!",
            "O'er the hills He reigneth",
            "Bachelor dandies, drinkers of brandies",
            "la la la",
            "Gloria, I need you",
        ] {
            assert!(is_english(line), "{line}");
        }
        for line in [
            "Gloria in excelsis Deo",
            "Du bist die Ruh, der Friede mild",
            "どれみふぁ",
            "月亮代表我的心",
            "Je ne regrette rien",
        ] {
            assert!(!is_english(line), "{line}");
        }
    }
}
