//! The streams of words in a MIDI file, and the marks written among them.

use std::collections::BTreeMap;

use midly::{MetaMessage, TrackEvent, TrackEventKind};

use super::melody::nearest;
use super::timed;
use crate::english;
use crate::formats::voice::{Lyric, LyricRow, Piece, read_word_marks};

const LINE_MARKS: [char; 4] = ['\\', '/', '\r', '\n'];
/// Editors write one of these where a syllable is held.
const HOLD_MARKS: [char; 5] = ['*', '_', '-', '~', '+'];

/// One track's Lyric events, or its Text events.
pub struct Stream {
    pub track: usize,
    pub is_lyric: bool,
    pub events: Vec<Event>,
}

pub struct Event {
    index: usize,
    pub tick: u64,
    text: String,
}

pub struct Places {
    pub stream: Stream,
    /// How far, in ticks, a lyric may lie from its note.
    pub reach: u64,
}

pub struct Change {
    /// The index of an event in its track. `None` adds one.
    pub replaces: Option<usize>,
    pub tick: u64,
    pub is_lyric: bool,
    pub text: String,
}

impl Event {
    /// The line marks before the words, the words, and the line marks after them.
    fn split(&self) -> (&str, &str, &str) {
        let is_mark = |character| LINE_MARKS.contains(&character);
        let start = self.text.len() - self.text.trim_start_matches(is_mark).len();
        let rest = &self.text[start..];
        let bare = rest.trim_end_matches(|last| is_mark(last) || last == ' ');
        let words = rest[bare.len()..].find(is_mark).map_or(rest, |mark| &rest[..bare.len() + mark]);
        (&self.text[..start], words, &self.text[start + words.len()..])
    }

    pub fn is_sung(&self) -> bool {
        !self.split().1.trim().trim_matches(HOLD_MARKS).is_empty()
    }
}

/// The streams to translate; and those that only repeat one of them, as karaoke files do for other players.
pub fn streams(tracks: &[Vec<TrackEvent>], decode: impl Fn(&[u8]) -> String) -> (Vec<Stream>, Vec<(Stream, usize)>) {
    let stream = |track: usize, is_lyric: bool| {
        let event = |(index, (tick, kind))| match (kind, is_lyric) {
            (TrackEventKind::Meta(MetaMessage::Text([b'@' | b'%', ..])), _) => None,
            (TrackEventKind::Meta(MetaMessage::Lyric(bytes)), true)
            | (TrackEventKind::Meta(MetaMessage::Text(bytes)), false) => {
                Some(Event { index, tick, text: decode(bytes) })
            }
            _ => None,
        };
        let mut events: Vec<Event> = timed(&tracks[track]).enumerate().filter_map(event).collect();
        // Credits and comments stand at the start, as phrases. A syllable there is one word.
        let is_comment = |event: &Event| {
            !is_lyric && event.tick == 0 && (event.text.trim().contains([' ', ':']) || event.text.len() > 20)
        };
        events.retain(|event| !is_comment(event));
        Stream { track, is_lyric, events }
    };
    let all = |is_lyric| {
        (0..tracks.len()).map(move |track| stream(track, is_lyric)).filter(|stream| stream.sung().next().is_some())
    };
    let (mut streams, mut copies): (Vec<Stream>, _) = (all(true).collect(), Vec::new());
    let letters = |stream: &Stream| stream.sung().map(|event| english::plain(&event.text)).collect::<String>();
    let lyrics: Vec<(String, usize)> = streams.iter().map(|stream| (letters(stream), stream.track)).collect();
    // Text events are also markers, such as "Chorus", which are few and far apart.
    let fewest = streams.iter().map(|stream| stream.sung().count() / 2).max().unwrap_or(0).max(2);
    for stream in all(false).filter(|stream| stream.sung().count() >= fewest) {
        let own = letters(&stream);
        match lyrics.iter().find(|(other, _)| *other == own) {
            Some(&(_, track)) => copies.push((stream, track)),
            None => streams.push(stream),
        }
    }
    (streams, copies)
}

impl Stream {
    pub fn sung(&self) -> impl Iterator<Item = &Event> {
        self.events.iter().filter(|event| event.is_sung())
    }

    /// Each event's note. One that is near no note goes with the note that is sounding.
    fn notes<'a>(&'a self, ticks: &'a [u64], reach: u64) -> impl Iterator<Item = (usize, &'a Event)> {
        let sounding = |tick| ticks.partition_point(|&start| start <= tick).saturating_sub(1);
        self.events
            .iter()
            .map(move |event| (nearest(ticks, event.tick, reach).unwrap_or_else(|| sounding(event.tick)), event))
    }

    pub fn into_row(self, ticks: &[u64], reach: u64) -> (LyricRow, Places) {
        let (mut row, mut starts_line, mut last_syllable) = (LyricRow::default(), false, 0);
        for (note, event) in self.notes(ticks, reach) {
            let (before, words, after) = event.split();
            starts_line |= !before.is_empty();
            let last = row.lyrics.get_mut(&last_syllable).and_then(Lyric::piece_mut).filter(|_| !event.is_sung());
            if let Some(last) = last.filter(|_| words.trim().is_empty()) {
                last.text += words;
            } else if !event.is_sung() {
                row.lyrics.entry(note).or_insert(Lyric::Hold(String::new()));
            } else if let Some(Lyric::Syllable(piece)) = row.lyrics.get_mut(&note) {
                piece.text.truncate(piece.text.trim_end_matches('-').len());
                piece.text += words;
            } else {
                let piece = Piece {
                    text: words.replace('_', " "),
                    starts_line: std::mem::take(&mut starts_line),
                    ..Piece::default()
                };
                row.lyrics.insert(note, Lyric::Syllable(piece));
                last_syllable = note;
            }
            starts_line |= !after.is_empty();
        }
        read_word_marks(&mut row);
        (row, Places { stream: self, reach })
    }

    /// `characters` has the new text of each translated note. Other events are written again too, to make all UTF-8.
    pub fn changes(&self, characters: &BTreeMap<usize, &str>, ticks: &[u64], reach: u64) -> Vec<Change> {
        let mut unwritten = characters.clone();
        let mut changes = Vec::new();
        for (note, event) in self.notes(ticks, reach) {
            let (before, words, after) = event.split();
            let takes_character =
                characters.get(&note).is_some_and(|new| event.is_sung() || !(new.is_empty() || words.is_empty()));
            let words = if takes_character { unwritten.remove(&note).unwrap_or_default() } else { words };
            changes.push(Change {
                replaces: Some(event.index),
                tick: event.tick,
                is_lyric: self.is_lyric,
                text: format!("{before}{words}{after}"),
            });
        }
        let added = unwritten.into_iter().filter(|(_, text)| !text.is_empty());
        changes.extend(added.map(|(note, text)| Change {
            replaces: None,
            tick: ticks[note],
            is_lyric: self.is_lyric,
            text: text.to_owned(),
        }));
        changes
    }
}
