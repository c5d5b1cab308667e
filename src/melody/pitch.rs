use std::str::FromStr;

/// A MIDI note number: 60 is middle C, C4.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pitch(u8);

impl Pitch {
    pub fn new(midi: i64) -> Option<Self> {
        (0..=127).contains(&midi).then_some(Self(midi as u8))
    }

    /// `alter` is in semitones, so 1 is a sharp.
    pub fn spelled(letter: char, alter: i64, octave: i64) -> Option<Self> {
        let step = [9, 11, 0, 2, 4, 5, 7]["ABCDEFG".find(letter.to_ascii_uppercase())?];
        Self::new(octave.checked_add(1)?.checked_mul(12)?.checked_add(step)?.checked_add(alter)?)
    }

    pub fn midi(self) -> u8 {
        self.0
    }
}

impl FromStr for Pitch {
    type Err = ();

    /// Reads names such as `F#4`, `Bb3` and `E♭5`.
    fn from_str(name: &str) -> Result<Self, ()> {
        let mut characters = name.trim().chars();
        let letter = characters.next().ok_or(())?;
        let marks = characters.as_str();
        let octave = marks.trim_start_matches(['#', '♯', 'b', '♭']);
        let accidentals = marks[..marks.len() - octave.len()].chars();
        let alter = accidentals.map(|mark| if matches!(mark, '#' | '♯') { 1 } else { -1 }).sum();
        Self::spelled(letter, alter, octave.parse().map_err(drop)?).ok_or(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_as_midi_numbers() {
        for (name, midi) in [("C4", 60), ("F#4", 66), ("bb3", 58), ("E♭5", 75), ("Cb4", 59), ("C-1", 0), ("G9", 127)]
        {
            assert_eq!(name.parse::<Pitch>().map(Pitch::midi), Ok(midi), "{name}");
        }
        for name in ["", "H4", "C", "G#9", "C4x", "音4", "C9223372036854775807"] {
            assert!(name.parse::<Pitch>().is_err(), "{name}");
        }
    }
}
