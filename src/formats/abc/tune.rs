//! Reads a tune line by line: its fields, its voices, and the words under each.

use super::music::{Setting, Staff};
use super::words::{self, Verses, WordLine};
use super::{field, without_comment};
use crate::formats::song::{MOST_VERSES, MOST_VOICES};
use crate::formats::voice::{Score, Voice};
use crate::formats::{FileError, Format, text};

#[derive(Default)]
struct TuneVoice {
    id: String,
    name: Option<String>,
    staff: Staff,
    /// Where each line of music that has no words yet begins, as an index of a note.
    wordless_lines: Vec<usize>,
    /// The first note of the music that the latest `w:` lines belong to, and how many of them there are.
    worded: (usize, usize),
    rows: Verses,
}

pub struct Tune {
    score: Score,
    header: Setting,
    in_body: bool,
    /// The last field was `w:`, and it ended with a backslash, or neither.
    in_words: Option<bool>,
    in_text: bool,
    /// A blank line ends a tune, but hand-written files also have stray ones.
    after_blank: bool,
    voices: Vec<TuneVoice>,
    current: usize,
    most_notes: usize,
}

fn fraction(text: &str) -> Option<(u32, u32)> {
    let (above, below) = text.trim().split_once('/').unwrap_or((text, "1"));
    let above = above
        .trim_matches(['(', ')', ' '])
        .split('+')
        .try_fold(0_u32, |sum, term| sum.checked_add(term.parse().ok()?))?;
    Some((above, below.trim().parse().ok()?)).filter(|&(above, below)| above > 0 && below > 0)
}

fn quarters(text: &str) -> Option<f64> {
    fraction(text).map(|(above, below)| 4.0 * f64::from(above) / f64::from(below))
}

/// The value of `name=` among a field's properties.
fn property<'a>(field: &'a str, name: &str) -> Option<&'a str> {
    let (_, value) = field.split_once(&format!(" {name}="))?;
    value.strip_prefix('"').map_or(value.split_whitespace().next(), |quoted| quoted.split('"').next())
}

impl Tune {
    pub fn new(most_notes: usize) -> Self {
        let (score, header) = Default::default();
        Self {
            score,
            header,
            in_body: false,
            in_words: None,
            in_text: false,
            after_blank: false,
            voices: Vec::new(),
            current: 0,
            most_notes,
        }
    }

    /// `line` is a slice of `file`.
    pub fn read_line(&mut self, line: &str, number: usize, file: &str) -> Result<(), FileError> {
        self.in_text = (self.in_text || line.starts_with("%%begin")) && !line.starts_with("%%end");
        self.after_blank |= self.in_body && line.trim().is_empty();
        let is_prose = self.after_blank && !line.contains('|') && line.contains(|letter| matches!(letter, 'h'..='t'));
        match field(line) {
            _ if self.in_text => Ok(()),
            Some(('w', words)) if self.in_body => {
                self.read_words(words, self.in_words == Some(true), text::range_of(line, file))
            }
            Some(('+', words)) if self.in_words.is_some() => self.read_words(words, true, text::range_of(line, file)),
            // `A:|` and `d:|` are a note and a repeat sign.
            Some((letter, value)) if !(self.in_body && value.starts_with(['|', ':'])) => {
                self.in_words = None;
                self.read_field(letter, value)
            }
            _ if self.in_body && !is_prose => self.read_music(without_comment(line), number),
            _ => Ok(()),
        }
    }

    fn voice(&mut self) -> &mut TuneVoice {
        if self.voices.is_empty() {
            self.voices.push(TuneVoice::default());
            self.voices[0].staff.setting = self.header;
        }
        &mut self.voices[self.current]
    }

    fn read_field(&mut self, letter: char, value: &str) -> Result<(), FileError> {
        match letter {
            'T' if self.score.title.is_none() => self.score.title = Some(words::unescape(value)),
            'V' => return self.choose_voice(value),
            'Q' => {
                let unquoted: String = value.split('"').step_by(2).collect();
                let (beat, rate) = unquoted.split_once('=').unwrap_or(("", &unquoted));
                let tempo =
                    rate.trim().parse().ok().map(|rate: f64| rate * quarters(beat).unwrap_or(self.header.unit()));
                self.score.timing.tempo = self.score.timing.tempo.or(tempo);
            }
            'K' | 'L' | 'M' => self.change_setting(letter, value),
            _ => {}
        }
        Ok(())
    }

    fn change_setting(&mut self, letter: char, value: &str) {
        let setting = if self.in_body { &mut self.voice().staff.setting } else { &mut self.header };
        match (letter, value.trim()) {
            ('L', unit) => setting.unit = quarters(unit).or(setting.unit),
            ('M', "C") => setting.meter = Some((4, 4)),
            ('M', "C|") => setting.meter = Some((2, 2)),
            ('M', meter) => setting.meter = fraction(meter),
            _ => {
                setting.key.change_key(value);
                setting.octaves = property(value, "octave")
                    .and_then(|shift| shift.parse::<i8>().ok())
                    .map_or(setting.octaves, i64::from);
            }
        }
        if letter == 'K' && self.in_body {
            self.voice().staff.forget_accidentals();
        } else if letter == 'K' {
            // The key ends the header. A later change of meter does not change the unit.
            self.header.unit = Some(self.header.unit());
            for voice in &mut self.voices {
                voice.staff.setting =
                    Setting { octaves: voice.staff.setting.octaves + self.header.octaves, ..self.header };
            }
            (self.in_body, self.current) = (true, 0);
        }
    }

    fn choose_voice(&mut self, value: &str) -> Result<(), FileError> {
        let id = value.split_whitespace().next().unwrap_or_default();
        self.current = self.voices.iter().position(|voice| voice.id == id).unwrap_or(self.voices.len());
        if self.current == self.voices.len() {
            FileError::unless_within(self.current + 1, MOST_VOICES, "voices")?;
            self.voices.push(TuneVoice { id: id.to_owned(), ..TuneVoice::default() });
            self.voices[self.current].staff.setting = self.header;
        }
        let voice = self.voice();
        voice.name = property(value, "name").or(property(value, "nm")).map(words::unescape).or(voice.name.take());
        if let Some(shift) = property(value, "octave").and_then(|shift| shift.parse::<i8>().ok()) {
            voice.staff.setting.octaves = shift.into();
        }
        Ok(())
    }

    fn read_music(&mut self, mut music: &str, number: usize) -> Result<(), FileError> {
        let mut begun = Vec::new();
        while !music.trim().is_empty() {
            self.in_words = None;
            let (current, most_notes) = (self.current, self.most_notes);
            let voice = self.voice();
            let first_note = voice.staff.notes.len();
            let inline = voice
                .staff
                .read(&mut music, most_notes)
                .map_err(|cause| FileError::damaged(Format::Abc, format!("line {number}: {cause}")))?;
            if voice.staff.notes.len() > first_note && !begun.contains(&current) {
                voice.wordless_lines.push(first_note);
                begun.push(current);
            }
            FileError::unless_within(
                self.voices.iter().map(|voice| voice.staff.notes.len()).sum(),
                self.most_notes,
                "notes",
            )?;
            if let Some((letter, value)) = inline.and_then(field) {
                self.read_field(letter, value)?;
            }
        }
        Ok(())
    }

    fn read_words(&mut self, words: &str, continues: bool, place: std::ops::Range<usize>) -> Result<(), FileError> {
        let unfinished = words.trim_end().strip_suffix('\\');
        self.in_words = Some(unfinished.is_some());
        let (tokens, most_notes) = (words::tokens(unfinished.unwrap_or(words)), self.most_notes);
        FileError::unless_within(tokens.len(), most_notes, "notes")?;
        let voice = self.voice();
        if let Some(&earliest) = voice.wordless_lines.first() {
            // Words go under the line just above, or under as many lines as they need.
            let fitting = voice
                .wordless_lines
                .iter()
                .rev()
                .find(|&&start| voice.staff.notes.len() - start >= words::notes_taken(&tokens));
            voice.worded = (fitting.copied().unwrap_or(earliest), 0);
            voice.wordless_lines.clear();
        }
        let (first_note, count) = voice.worded;
        if continues && let Some(line) = count.checked_sub(1).and_then(|row| voice.rows[row].last_mut()) {
            line.place.end = place.end;
            line.tokens.extend(tokens);
            return Ok(());
        }
        FileError::unless_within(count + 1, MOST_VERSES, "verses in a part")?;
        voice.rows.resize_with(voice.rows.len().max(count + 1), Vec::new);
        voice.rows[count].push(WordLine { place, notes: first_note..voice.staff.notes.len(), tokens });
        voice.worded.1 += 1;
        Ok(())
    }

    /// The score, and the `w:` lines of each verse of each voice.
    pub fn finish(mut self) -> Result<(Score, Vec<Verses>), FileError> {
        if !self.in_body {
            return Err(FileError::damaged(Format::Abc, "the tune has no K: line, which must end its header"));
        }
        self.score.timing.meter = self.header.meter;
        self.score.timing.first_bar = self.voices.iter().find_map(|voice| voice.staff.first_bar);
        let mut all_rows = Vec::new();
        for mut voice in self.voices {
            let name = voice.name.unwrap_or(if voice.id.is_empty() { "Voice".into() } else { voice.id });
            voice.rows.iter_mut().flatten().for_each(|line| line.align(&voice.staff.bars));
            if voice.rows.iter().flatten().any(WordLine::overflows) {
                self.score.warnings.push(format!(
                    "{name}: a w: line has more syllables than notes, and the extra ones are left as they are"
                ));
            }
            let verses = voice.rows.iter().map(|lines| words::row(lines)).collect();
            self.score.voices.push(Voice { name, notes: voice.staff.notes, verses, shortest_rest: 0.0 });
            all_rows.push(voice.rows);
        }
        Ok((self.score, all_rows))
    }
}
