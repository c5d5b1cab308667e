//! Small song files, made in each format from one description.

use std::io::{Cursor, Write};

use midly::{Format, Header, MetaMessage, MidiMessage, Smf, Timing, TrackEvent, TrackEventKind};

pub const EXAMPLE: &str = include_str!("../../examples/twinkle.abc");

/// A one-note word for each syllable: its text, its pitch from C4 to B4 as a step of the scale, and its quarter notes.
pub type Tune = [(&'static str, usize, u32)];

pub const MOON: &Tune = &[("the", 0, 1), ("moon", 2, 2), ("is", 4, 1), ("bright", 5, 2), ("to", 4, 1), ("me", 1, 4)];
pub const SCALE: [u8; 7] = [60, 62, 64, 65, 67, 69, 71];

pub fn lyric(number: &str, syllabic: &str, text: &str) -> String {
    format!("<lyric number=\"{number}\"><syllabic>{syllabic}</syllabic><text>{text}</text></lyric>")
}

pub fn word(text: &str) -> String {
    lyric("1", "single", text)
}

/// `before` goes before the pitch, and `after` after the duration.
pub fn marked_note(before: &str, step: char, quarters: u32, after: &str) -> String {
    format!(
        "<note>{before}<pitch><step>{step}</step><octave>4</octave></pitch><duration>{quarters}</duration>{after}</note>"
    )
}

pub fn note(step: char, after: &str) -> String {
    marked_note("", step, 1, after)
}

pub fn score(parts: &[&[String]]) -> String {
    let listed: String = (0..parts.len())
        .map(|id| format!("<score-part id=\"P{id}\"><part-name>Voice {id}</part-name></score-part>"))
        .collect();
    let part = |(id, notes): (usize, &&[String])| {
        format!(
            "<part id=\"P{id}\"><measure number=\"1\"><attributes><divisions>1</divisions></attributes>\n{}</measure></part>",
            notes.join("\n")
        )
    };
    let parts: String = parts.iter().enumerate().map(part).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<score-partwise><part-list>{listed}</part-list>{parts}</score-partwise>\n"
    )
}

pub fn notes_of(tune: &Tune) -> Vec<String> {
    tune.iter().map(|&(text, step, quarters)| marked_note("", b"CDEFGAB"[step].into(), quarters, &word(text))).collect()
}

pub fn zipped(score: &[u8]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("score.xml", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(score).unwrap();
    zip.finish().unwrap().into_inner()
}

/// Each track is its events at their ticks, of which there are 96 to a quarter note.
pub fn midi(tracks: Vec<Vec<(u32, TrackEventKind)>>) -> Vec<u8> {
    let mut file = Smf::new(Header::new(Format::Parallel, Timing::Metrical(96.into())));
    for mut events in tracks {
        events.sort_by_key(|(tick, _)| *tick);
        events.push((events.last().unwrap().0, TrackEventKind::Meta(MetaMessage::EndOfTrack)));
        let mut last = 0;
        file.tracks.push(
            events
                .into_iter()
                .map(|(tick, kind)| TrackEvent { delta: (tick - std::mem::replace(&mut last, tick)).into(), kind })
                .collect(),
        );
    }
    let mut bytes = Vec::new();
    file.write_std(&mut bytes).unwrap();
    bytes
}

/// Each note is released a little early, as a player would.
pub fn played(tick: u32, quarters: u32, key: u8) -> [(u32, TrackEventKind<'static>); 2] {
    let event = |vel: u8| TrackEventKind::Midi {
        channel: 0.into(),
        message: MidiMessage::NoteOn { key: key.into(), vel: vel.into() },
    };
    [(tick, event(90)), (tick + 96 * quarters - 1, event(0))]
}

/// A quarter note on each step of the scale, with one Lyric event each.
pub fn midi_with_lyrics(lyrics: &[&[u8]]) -> Vec<u8> {
    let sung = (0..).zip(lyrics).flat_map(|(at, text)| {
        [(96 * at, TrackEventKind::Meta(MetaMessage::Lyric(text)))].into_iter().chain(played(
            96 * at,
            1,
            SCALE[at as usize],
        ))
    });
    midi(vec![sung.collect()])
}

pub fn ustx(notes: impl Iterator<Item = (String, u8, u32, u32)>) -> String {
    let note = |(lyric, tone, start, quarters)| {
        format!(
            "  - position: {}\n    duration: {}\n    tone: {tone}\n    lyric: {lyric}\n",
            start * 480,
            quarters * 480
        )
    };
    format!(
        "name: Song\nustx_version: \"0.6\"\nvoice_parts:\n- track_no: 0\n  position: 0\n  notes:\n{}",
        notes.map(note).collect::<String>()
    )
}

/// The tune in every format that is read, by file extension.
pub fn in_every_format(tune: &Tune) -> Vec<(&'static str, Vec<u8>)> {
    let timed = || {
        tune.iter().scan(0, |now, &(text, step, quarters)| {
            Some((text, SCALE[step], std::mem::replace(now, *now + quarters), quarters))
        })
    };
    let xml = score(&[&notes_of(tune)]);
    let abc_notes: String =
        tune.iter().map(|&(_, step, quarters)| format!("{}{quarters} ", &"CDEFGAB"[step..=step])).collect();
    let abc_words: String = tune.iter().map(|(text, ..)| format!(" {text}")).collect();
    let ultrastar: String = timed()
        .map(|(text, key, start, quarters)| format!(": {} {} {}  {text}\n", start * 4, quarters * 4, key - 60))
        .collect();
    let ust: String = timed()
        .enumerate()
        .map(|(at, (text, key, _, quarters))| {
            format!("[#{at:04}]\nLength={}\nLyric={text}\nNoteNum={key}\n", quarters * 480)
        })
        .collect();
    let events = timed().flat_map(|(text, key, start, quarters)| {
        [(start * 96, TrackEventKind::Meta(MetaMessage::Lyric(text.as_bytes())))].into_iter().chain(played(
            start * 96,
            quarters,
            key,
        ))
    });
    vec![
        ("mxl", zipped(xml.as_bytes())),
        ("mid", midi(vec![events.collect()])),
        ("musicxml", xml.into()),
        ("abc", format!("X:1\nL:1/4\nK:C\n{abc_notes}|]\nw:{abc_words}\n").into()),
        ("txt", format!("#TITLE:Song\n#BPM:120\n{ultrastar}E\n").into()),
        ("ust", format!("[#SETTING]\nTempo=120\n{ust}[#TRACKEND]\n").into()),
        ("ustx", ustx(timed().map(|(text, key, start, quarters)| (text.to_owned(), key, start, quarters))).into()),
    ]
}
