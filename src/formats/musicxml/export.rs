//! Engraves a song from another format as a new score: a staff for each sung part.

use std::collections::BTreeMap;

use super::escape;
use super::write::{lyric, lyric_body, pinyin_lyric};
use crate::formats::words::Written;
use crate::formats::{Layout, Part, Song, Words};

const DIVISIONS: i64 = 24;
const PLAIN_VALUES: [(i64, &str, bool); 11] = [
    (144, "whole", true),
    (96, "whole", false),
    (72, "half", true),
    (48, "half", false),
    (36, "quarter", true),
    (24, "quarter", false),
    (18, "eighth", true),
    (12, "eighth", false),
    (9, "16th", true),
    (6, "16th", false),
    (3, "32nd", false),
];
const TRIPLET_VALUES: [(i64, &str); 6] =
    [(32, "half"), (16, "quarter"), (8, "eighth"), (4, "16th"), (2, "32nd"), (1, "64th")];
/// The circle of fifths, from F.
const FIFTHS: [char; 7] = ['F', 'C', 'G', 'D', 'A', 'E', 'B'];

pub fn export(song: &Song, words: &Words, layout: Layout) -> String {
    let meter = song
        .timing
        .meter
        .filter(|&(beats, unit)| beats <= 32 && [1, 2, 4, 8, 16].contains(&unit) && beats * 4 >= unit)
        .unwrap_or((4, 4));
    let bar = DIVISIONS * 4 * i64::from(meter.0) / i64::from(meter.1);
    let first_bar = song.timing.first_bar.map(ticks).filter(|length| (1..bar).contains(length)).unwrap_or(bar);
    let notes = || song.parts.iter().flat_map(|part| &part.notes);
    let last_end = notes().map(|note| ticks(note.end())).max().unwrap_or_default();
    // The key that needs the fewest accidentals.
    let outside =
        |key: i64| notes().filter(|note| (i64::from(note.pitch.midi()) * 7 + 1 - key).rem_euclid(12) > 6).count();
    let key = (-6..=6).min_by_key(|&key| (outside(key), key.abs())).unwrap_or_default();

    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<score-partwise version=\"4.0\">\n");
    xml.extend(song.title.iter().map(|title| format!("<work><work-title>{}</work-title></work>\n", escape(title))));
    xml += "<part-list>\n";
    for (number, part) in (1..).zip(&song.parts) {
        xml += &format!("<score-part id=\"P{number}\"><part-name>{}</part-name></score-part>\n", escape(&part.name));
    }
    xml += "</part-list>\n";
    for (number, part) in (1..).zip(&song.parts) {
        let is_low = part.notes.iter().filter(|note| note.pitch.midi() < 58).count() * 2 > part.notes.len();
        let clef = if is_low { "<sign>F</sign><line>4</line>" } else { "<sign>G</sign><line>2</line>" };
        let (measure, implicit) = if first_bar < bar { (0, " implicit=\"yes\"") } else { (1, "") };
        xml += &format!(
            "<part id=\"P{number}\">\n<measure number=\"{measure}\"{implicit}>\n<attributes><divisions>{DIVISIONS}</divisions>\
             <key><fifths>{key}</fifths></key><time><beats>{}</beats><beat-type>{}</beat-type></time><clef>{clef}</clef></attributes>\n",
            meter.0, meter.1
        );
        xml.extend(
            song.timing
                .tempo
                .filter(|tempo| tempo.is_normal() && *tempo > 0.0)
                .map(|tempo| format!("<sound tempo=\"{tempo:.1}\"/>\n")),
        );
        let mut staff = Staff { xml: &mut xml, key, bar, bar_end: first_bar, measure, now: 0 };
        staff.write_part(part, lyrics_by_note(part, words, layout), last_end);
        xml += "</measure>\n</part>\n";
    }
    xml + "</score-partwise>\n"
}

/// The nearest time that thirty-second notes or triplet sixteenths can reach.
fn ticks(quarters: f64) -> i64 {
    let exact = quarters * DIVISIONS as f64;
    let [plain, triplet] = [3.0, 4.0].map(|grid| (exact / grid).round() * grid);
    (if (exact - triplet).abs() < 0.3 { triplet } else { plain }) as i64
}

/// The `<lyric>` elements under each note. A line that was not translated keeps its own words.
fn lyrics_by_note(part: &Part, words: &Words, layout: Layout) -> BTreeMap<usize, String> {
    let mut lyrics = BTreeMap::<usize, String>::new();
    let per_verse = 1 + usize::from(layout.pinyin) + usize::from(layout.keep_original);
    for (first, verse) in (1..).step_by(per_verse).zip(&part.verses) {
        for line in &verse.lines {
            for (index, sung) in line.syllables.iter().enumerate() {
                let Some(&(main, _)) = sung.notes.iter().find(|(_, begins)| *begins) else { continue };
                for &(note, _) in &sung.notes {
                    if let Some(Written::Character { text, pinyin, held }) = words.get(line.row, note) {
                        let under = lyrics.entry(note).or_default();
                        *under += &lyric(first, &lyric_body(text, "single", "", *held));
                        under.extend(layout.pinyin.then(|| pinyin_lyric(first + 1, pinyin)));
                    }
                }
                let is_translated = words.get(line.row, main).is_some();
                if !is_translated || layout.keep_original {
                    let goes_on = line.syllables.get(index + 1).is_some_and(|next| next.continues);
                    let syllabic =
                        [["single", "begin"], ["end", "middle"]][usize::from(sung.continues)][usize::from(goes_on)];
                    let body = lyric_body(
                        &format!("{}{}", sung.label, sung.lyric),
                        syllabic,
                        "",
                        !goes_on && sung.notes.len() > 1,
                    );
                    *lyrics.entry(main).or_default() +=
                        &lyric(if is_translated { first + per_verse - 1 } else { first }, &body);
                }
            }
        }
    }
    lyrics
}

struct Staff<'a> {
    xml: &'a mut String,
    key: i64,
    bar: i64,
    bar_end: i64,
    measure: usize,
    now: i64,
}

impl Staff<'_> {
    fn write_part(&mut self, part: &Part, lyrics: BTreeMap<usize, String>, last_end: i64) {
        let mut notes = part.notes.iter().enumerate().filter(|(_, note)| note.duration > 0.0).peekable();
        let mut tied_from_before = false;
        while let Some((index, note)) = notes.next() {
            self.write_until(ticks(note.start), None, (false, false), "");
            let next = notes.peek().map(|(_, next)| next);
            let tied_on = next
                .is_some_and(|next| next.tied && next.pitch == note.pitch && ticks(next.start) <= ticks(note.end()));
            let end = ticks(note.end().min(next.map_or(f64::MAX, |next| next.start))).max(self.now + 3);
            self.write_until(
                end,
                Some(note.pitch.midi()),
                (tied_from_before, tied_on),
                lyrics.get(&index).map_or("", String::as_str),
            );
            tied_from_before = tied_on;
        }
        self.write_until(last_end, None, (false, false), "");
        self.write_until(self.bar_end, None, (false, false), "");
    }

    /// A note or rest, as tied pieces where it crosses a barline or has no single value.
    fn write_until(
        &mut self,
        end: i64,
        pitch: Option<u8>,
        (mut tied_from_before, tied_on): (bool, bool),
        mut lyrics: &str,
    ) {
        while self.now < end {
            if self.now == self.bar_end {
                (self.measure, self.bar_end) = (self.measure + 1, self.bar_end + self.bar);
                *self.xml += &format!("</measure>\n<measure number=\"{}\">\n", self.measure);
            }
            let (length, value) = value_within(end.min(self.bar_end) - self.now);
            self.now += length;
            let ties = [("stop", tied_from_before), ("start", self.now < end || tied_on)]
                .into_iter()
                .filter(|tie| tie.1 && pitch.is_some());
            let [tie, tied] = ["tie", "tied"]
                .map(|name| ties.clone().map(|(kind, _)| format!("<{name} type=\"{kind}\"/>")).collect::<String>());
            let notations = if tied.is_empty() { tied } else { format!("<notations>{tied}</notations>") };
            let sound = pitch.map_or("<rest/>".to_owned(), |midi| spell(midi.into(), self.key));
            *self.xml += &format!("<note>{sound}<duration>{length}</duration>{tie}{value}{notations}{lyrics}</note>\n");
            (tied_from_before, lyrics) = (true, "");
        }
    }
}

/// The longest note value that fits, and its elements.
fn value_within(length: i64) -> (i64, String) {
    let triplet = TRIPLET_VALUES.iter().find(|(value, _)| *value <= length && (length - value) % 3 == 0);
    if let Some((value, name)) = triplet {
        let ratio =
            "<time-modification><actual-notes>3</actual-notes><normal-notes>2</normal-notes></time-modification>";
        return (*value, format!("<type>{name}</type>{ratio}"));
    }
    let (value, name, dotted) =
        PLAIN_VALUES.into_iter().find(|(value, ..)| *value <= length).unwrap_or(PLAIN_VALUES[10]);
    (value, format!("<type>{name}</type>{}", if dotted { "<dot/>" } else { "" }))
}

/// Spelled with the twelve names nearest the key on the circle of fifths.
fn spell(midi: i64, key: i64) -> String {
    let from_f = (midi * 7 + 3 - key).rem_euclid(12) + key - 2;
    let (step, alter) = (FIFTHS[from_f.rem_euclid(7) as usize], from_f.div_euclid(7));
    let altered = if alter == 0 { String::new() } else { format!("<alter>{alter}</alter>") };
    format!("<pitch><step>{step}</step>{altered}<octave>{}</octave></pitch>", (midi - alter).div_euclid(12) - 1)
}
