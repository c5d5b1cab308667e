//! Writes a song from another format as a new OpenUtau project: a track for each verse of each part.

use super::{TICKS_PER_QUARTER, sung_character};
use crate::formats::words::Written;
use crate::formats::{Part, Song, Verse, Words};

const HOLD: &str = "+~";
const PITCH_AND_VIBRATO: &str =
    "    pitch: {data: [{x: -40, y: 0, shape: io}, {x: 40, y: 0, shape: io}], snap_first: true}
    vibrato: {length: 0, period: 175, depth: 25, in: 10, out: 10, shift: 0, drift: 0}\n";

/// A JSON string is also a YAML one.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text.replace(char::is_control, " ")).to_string()
}

pub fn export(song: &Song, words: &Words) -> String {
    let (beats, unit) =
        song.timing.meter.filter(|&(beats, unit)| beats > 0 && unit.is_power_of_two()).unwrap_or((4, 4));
    let tempo = song.timing.tempo.filter(|tempo| tempo.is_normal() && *tempo > 0.0).unwrap_or(120.0);
    // A project has no pickup bar, so the music starts late in a full one.
    let bar = 4.0 * f64::from(beats) / f64::from(unit);
    let earliest = song.parts.iter().flat_map(|part| &part.notes).map(|note| note.start).fold(0.0, f64::min);
    let delay =
        song.timing.first_bar.filter(|&first| first > 0.0 && first < bar).map_or(0.0, |first| bar - first) - earliest;
    let (mut tracks, mut parts) = (String::new(), String::new());
    let verses = song.parts.iter().flat_map(|part| part.verses.iter().enumerate().map(move |verse| (part, verse)));
    for (number, (part, (index, verse))) in verses.enumerate() {
        let name = quoted(&if part.verses.len() > 1 {
            format!("{}, verse {}", part.name, verse.label)
        } else {
            part.name.clone()
        });
        // Verses lie over the same bars, so only the first sounds.
        tracks +=
            &format!("- track_name: {name}\n  phonemizer: OpenUtau.Core.DefaultPhonemizer\n  mute: {}\n", index > 0);
        parts += &format!(
            "- name: {name}\n  track_no: {number}\n  position: 0\n  notes:\n{}",
            notes(part, verse, words, delay)
        );
    }
    format!(
        "name: {}\nustx_version: \"0.6\"\nresolution: {TICKS_PER_QUARTER}\nexpressions: {{}}\n\
         time_signatures:\n- {{bar_position: 0, beat_per_bar: {beats}, beat_unit: {unit}}}\ntempos:\n- {{position: 0, bpm: {tempo:.2}}}\n\
         tracks:\n{tracks}voice_parts:\n{parts}wave_parts: []\n",
        quoted(song.title.as_deref().unwrap_or("Song"))
    )
}

fn notes(part: &Part, verse: &Verse, words: &Words, delay: f64) -> String {
    let mut yaml = String::new();
    for (line, sung) in verse.lines.iter().flat_map(|line| line.syllables.iter().map(move |sung| (line, sung))) {
        let begun = sung.notes.iter().filter(|(_, begins)| *begins);
        for (position, (&(index, _), note)) in begun.zip(sung.group.notes()).enumerate() {
            let lyric = match words.get(line.row, index) {
                Some(Written::Character { text, .. }) => sung_character(text),
                None if position == 0 => sung.lyric.clone(),
                _ => HOLD.to_owned(),
            };
            let start = part.notes[index].start + delay;
            let [start, end] =
                [start, start + note.duration].map(|quarters| (quarters * TICKS_PER_QUARTER).round() as i64);
            let (duration, tone, lyric) = ((end - start).max(1), note.pitch.midi(), quoted(&lyric));
            yaml += &format!(
                "  - position: {start}\n    duration: {duration}\n    tone: {tone}\n    lyric: {lyric}\n{PITCH_AND_VIBRATO}"
            );
        }
    }
    yaml
}
