//! The notes of one voice, read from lines of music.

use super::key::{Alterations, accidental};
use crate::formats::voice::TimedNote;
use crate::melody::Pitch;

/// What fields set, and each new voice inherits from the tune's header.
#[derive(Debug, Clone, Copy, Default)]
pub struct Setting {
    pub key: Alterations,
    /// In quarter notes.
    pub unit: Option<f64>,
    pub meter: Option<(u32, u32)>,
    pub octaves: i64,
}

impl Setting {
    fn bar(&self) -> f64 {
        self.meter.map_or(4.0, |(beats, unit)| 4.0 * f64::from(beats) / f64::from(unit))
    }

    pub fn unit(&self) -> f64 {
        self.unit.unwrap_or(if self.bar() < 3.0 { 0.25 } else { 0.5 })
    }
}

#[derive(Default)]
pub struct Staff {
    pub setting: Setting,
    pub notes: Vec<TimedNote>,
    /// For each barline, the number of notes before it.
    pub bars: Vec<usize>,
    pub first_bar: Option<f64>,
    /// The key, with this bar's accidentals. `None` until the bar has a note.
    accidentals: Option<Alterations>,
    now: f64,
    /// The last note or rest, which a broken rhythm may still change: its length, and whether it is a note.
    last: (f64, bool),
    /// The letter and octave of the last note, and whether a tie leaves it.
    last_name: (char, i64),
    tied: bool,
    broken: Option<f64>,
    /// How many notes are left in a tuplet, and their share of their written length.
    tuplet: (u32, f64),
    /// After `&`, the rest of the bar is another voice, which takes no words.
    overlaid: bool,
}

fn digits(text: &mut &str) -> Option<u32> {
    let (number, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    *text = rest;
    number.parse().ok()
}

fn skip(text: &mut &str, mark: char) -> bool {
    text.strip_prefix(mark).map(|rest| *text = rest).is_some()
}

/// A length such as `3/2` or `//`, as a multiple of the unit.
fn length(text: &mut &str) -> f64 {
    let mut length = f64::from(digits(text).unwrap_or(1));
    while skip(text, '/') {
        length /= f64::from(digits(text).unwrap_or(2).max(1));
    }
    length
}

struct Written {
    pitch: Pitch,
    name: (char, i64),
    length: f64,
}

impl Staff {
    pub fn forget_accidentals(&mut self) {
        self.accidentals = None;
    }

    /// Reads up to the end of the line or the next inline field, whose content it returns. It stops past `most_notes`.
    pub fn read<'a>(&mut self, text: &mut &'a str, most_notes: usize) -> Result<Option<&'a str>, &'static str> {
        while let Some(first) = text.chars().next().filter(|_| self.notes.len() <= most_notes) {
            if matches!(accidental(text).1.chars().next(), Some('A'..='G' | 'a'..='g')) {
                let note = self.note(text)?;
                self.add(note.length * self.setting.unit(), Some(note));
                continue;
            }
            *text = &text[first.len_utf8()..];
            let mut enclosed = |close: char| text.split_once(close).map(|(inside, rest)| (*text = rest, inside).1);
            match first {
                '"' => drop(enclosed('"').ok_or("a quotation is not closed")?),
                '{' => drop(enclosed('}').ok_or("grace notes are not closed")?),
                // A lone ! is an old line break.
                '!' | '+' if text.split_once(first).is_some_and(|(name, _)| !name.contains(['|', ' '])) => {
                    *text = text.split_once(first).map_or("", |split| split.1)
                }
                '[' if matches!(text.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', ..]) => {
                    let (inside, rest) = text.split_once(']').ok_or("an inline field is not closed")?;
                    *text = rest;
                    return Ok(Some(inside));
                }
                '[' if !text.starts_with(|next: char| next == '|' || next.is_ascii_digit()) => self.chord(text)?,
                '|' => self.barline(text),
                ':' if text.starts_with(':') => self.barline(text),
                'z' | 'x' => self.add(length(text) * self.setting.unit(), None),
                'Z' | 'X' => self.add(f64::from(digits(text).unwrap_or(1)) * self.setting.bar(), None),
                '(' => self.start_tuplet(text),
                '-' => self.tied = true,
                '>' | '<' => self.break_rhythm(first, text),
                '&' => self.overlaid = true,
                _ => {}
            }
        }
        Ok(None)
    }

    fn note(&mut self, text: &mut &str) -> Result<Written, &'static str> {
        let (explicit, rest) = accidental(text);
        let letter = rest.chars().next().unwrap_or_default();
        *text = rest[1..].trim_start_matches([',', '\'']);
        let marks = rest[1..rest.len() - text.len()].chars().map(|mark| if mark == ',' { -1 } else { 1 });
        let name = (letter.to_ascii_uppercase(), 4 + i64::from(letter.is_lowercase()) + marks.sum::<i64>());
        let alteration = self.accidentals.get_or_insert(self.setting.key).of(letter);
        *alteration = explicit.unwrap_or(*alteration);
        // A tie carries its accidental over the barline.
        let carried = self
            .notes
            .last()
            .filter(|_| self.tied && explicit.is_none() && name == self.last_name)
            .map(|last| last.pitch);
        let pitch = carried
            .or(Pitch::spelled(letter, *alteration, name.1 + self.setting.octaves))
            .ok_or("a note is out of range")?;
        Ok(Written { pitch, name, length: length(text) })
    }

    /// The top note, with the first note's length.
    fn chord(&mut self, text: &mut &str) -> Result<(), &'static str> {
        let (mut inside, rest) = text.split_once(']').ok_or("a chord is not closed")?;
        let (mut top, mut first_length, mut tied) = (None::<Written>, None, false);
        while let Some(next) = inside.chars().next() {
            if matches!(accidental(inside).1.chars().next(), Some('A'..='G' | 'a'..='g')) {
                let note = self.note(&mut inside)?;
                first_length.get_or_insert(note.length);
                if top.as_ref().is_none_or(|top| note.pitch > top.pitch) {
                    (top, tied) = (Some(note), inside.starts_with('-'));
                }
            } else {
                inside = &inside[next.len_utf8()..];
                if matches!(next, '!' | '"') {
                    inside = inside.split_once(next).map_or(inside, |split| split.1);
                }
            }
        }
        *text = rest;
        if let Some(first_length) = first_length {
            self.add(first_length * length(text) * self.setting.unit(), top);
            self.tied = tied;
        }
        Ok(())
    }

    fn add(&mut self, written_length: f64, note: Option<Written>) {
        if self.overlaid {
            return;
        }
        let mut duration = written_length * self.broken.take().unwrap_or(1.0);
        if self.tuplet.0 > 0 {
            self.tuplet.0 -= 1;
            duration *= self.tuplet.1;
        }
        self.last = (duration, note.is_some());
        if let Some(Written { pitch, name, .. }) = note {
            self.notes.push(TimedNote { tied: self.tied, ..TimedNote::new(self.now, duration, pitch) });
            self.last_name = name;
        }
        (self.now, self.tied) = (self.now + duration, false);
    }

    fn barline(&mut self, text: &mut &str) {
        // The numbers of an ending, such as 1,3 or 1-2, are not ties.
        *text = text.trim_start_matches(['|', ':', ']']);
        if text.starts_with(|next: char| next.is_ascii_digit()) {
            *text = text.trim_start_matches(|next: char| next.is_ascii_digit() || next == ',' || next == '-');
        }
        (self.accidentals, self.overlaid) = (None, false);
        if self.now > 0.0 {
            self.first_bar.get_or_insert(self.now);
            self.bars.push(self.notes.len());
        }
    }

    /// `(p:q:r` puts p notes into the time of q, for the next r notes. A `(` alone starts a slur.
    fn start_tuplet(&mut self, text: &mut &str) {
        let Some(notes) = digits(text).filter(|notes| *notes > 0) else { return };
        let is_compound = self.setting.meter.is_some_and(|(beats, _)| beats > 3 && beats % 3 == 0);
        let usual_time = if matches!(notes, 2 | 4 | 8) || (is_compound && !matches!(notes, 3 | 6)) { 3 } else { 2 };
        let mut next = || skip(text, ':').then(|| digits(text)).flatten();
        let time = next().unwrap_or(usual_time);
        self.tuplet = (next().unwrap_or(notes), f64::from(time) / f64::from(notes));
    }

    /// `a>b` dots the first note and halves the second.
    fn break_rhythm(&mut self, mark: char, text: &mut &str) {
        let mut shortened = 0.5;
        while skip(text, mark) {
            shortened /= 2.0;
        }
        if self.overlaid {
            return;
        }
        let (first, second) = if mark == '>' { (2.0 - shortened, shortened) } else { (shortened, 2.0 - shortened) };
        let change = self.last.0 * (first - 1.0);
        if let Some(note) = self.notes.last_mut().filter(|_| self.last.1) {
            note.duration += change;
        }
        (self.now, self.broken, self.last.0) = (self.now + change, Some(second), 0.0);
    }
}
