//! The `K:` field, and the accidentals that it and the bar imply.

const FIFTHS: &str = "FCGDAEB";
const MODES: [(&str, i64); 9] =
    [("maj", 0), ("ion", 0), ("min", -3), ("aeo", -3), ("mix", -1), ("dor", -2), ("phr", -4), ("lyd", 1), ("loc", -5)];

/// Semitones to add to each letter, in the order of FIFTHS.
#[derive(Debug, Clone, Copy, Default)]
pub struct Alterations([i64; 7]);

impl Alterations {
    pub fn of(&mut self, letter: char) -> &mut i64 {
        &mut self.0[FIFTHS.find(letter.to_ascii_uppercase()).unwrap_or_default()]
    }

    fn signature(sharps: i64) -> Self {
        Self(std::array::from_fn(|letter| (sharps + 6 - letter as i64).div_euclid(7)))
    }

    /// A field that only sets a clef leaves the key as it was.
    pub fn change_key(&mut self, field: &str) {
        let field = field.trim();
        let mut rest = field;
        if field.starts_with("none") || field.starts_with("HP") {
            *self = Self::default();
        } else if field.starts_with("Hp") {
            *self = Self::signature(2);
        } else if let Some(place) = field.chars().next().and_then(|tonic| FIFTHS.find(tonic)) {
            rest = field[1..].trim_start_matches(['#', 'b', '♯', '♭']);
            let marks = field[1..field.len() - rest.len()].chars().take(1);
            let shift: i64 = marks.map(|mark| if matches!(mark, '#' | '♯') { 7 } else { -7 }).sum();
            let word = rest.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
            let mode = MODES
                .iter()
                .find(|(name, _)| word.starts_with(name))
                .map_or(if word == "m" { -3 } else { 0 }, |mode| mode.1);
            *self =
                if rest.contains("exp") { Self::default() } else { Self::signature(place as i64 - 1 + shift + mode) };
        }
        for word in rest.split_whitespace() {
            if let (Some(alteration), letter) = accidental(word)
                && let Ok(letter @ ('a'..='g' | 'A'..='G')) = letter.parse()
            {
                *self.of(letter) = alteration;
            }
        }
    }
}

/// The accidental that `text` starts with, and what follows it.
pub fn accidental(text: &str) -> (Option<i64>, &str) {
    let marks = [("^^", 2), ("__", -2), ("^", 1), ("_", -1), ("=", 0)];
    marks
        .iter()
        .find_map(|(mark, alteration)| Some((Some(*alteration), text.strip_prefix(mark)?)))
        .unwrap_or((None, text))
}
