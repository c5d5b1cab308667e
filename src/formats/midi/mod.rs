//! Standard MIDI files, with words as Lyric events or, as in `.kar` files, as Text events.

mod lyrics;
mod melody;

use std::collections::BTreeMap;

use midly::{MetaMessage, Smf, Timing, TrackEvent, TrackEventKind};

use super::voice::{Score, Voice};
use super::words::Written;
use super::{FileError, Format, Layout, Original, Reading, Words, text};
use crate::config::Limits;
use lyrics::Stream;
use melody::Channel;

const MOST_TRACKS: usize = 256;

/// A track's events, each with its tick.
fn timed<'a, 'b>(track: &'a [TrackEvent<'b>]) -> impl Iterator<Item = (u64, TrackEventKind<'b>)> + 'a {
    track.iter().scan(0, |tick, event| {
        *tick += u64::from(event.delta.as_int());
        Some((*tick, event.kind))
    })
}

fn parse(bytes: &[u8]) -> Result<Smf<'_>, FileError> {
    let damaged = |cause: &dyn std::fmt::Display| FileError::damaged(Format::Midi, cause);
    let file = Smf::parse(bytes).map_err(|cause| damaged(&cause))?;
    // The parser stops at the first bad byte and says nothing, which would lose the rest of the music.
    let header = bytes.windows(4).position(|magic| magic == b"MThd").unwrap_or_default();
    let declared =
        bytes.get(header + 10..).and_then(|rest| rest.first_chunk()).map_or(0, |count| u16::from_be_bytes(*count));
    let is_whole =
        |track: &Vec<TrackEvent>| track.iter().any(|event| event.kind == TrackEventKind::Meta(MetaMessage::EndOfTrack));
    let whole = file.tracks.iter().take_while(|track| is_whole(track)).count();
    if whole < file.tracks.len().max(declared.into()) {
        return Err(damaged(&format!("track {} has no end", whole + 1)));
    }
    Ok(file)
}

pub fn read(bytes: &[u8], limits: &Limits) -> Reading {
    let file = parse(bytes)?;
    FileError::unless_within(file.tracks.len(), MOST_TRACKS, "tracks")?;
    let ticks_per_quarter = match file.header.timing {
        Timing::Metrical(ticks) => f64::from(ticks.as_int()),
        // Such a file has no beats, so half a second stands for one.
        Timing::Timecode(frames, ticks) => f64::from(frames.as_f32()) * f64::from(ticks) / 2.0,
    };
    if ticks_per_quarter == 0.0 {
        return Err(FileError::damaged(Format::Midi, "a quarter note has 0 ticks"));
    }
    let metas = || {
        file.tracks
            .iter()
            .flatten()
            .filter_map(|event| if let TrackEventKind::Meta(meta) = event.kind { Some(meta) } else { None })
    };
    let encoding = text::encoding_of(metas().filter_map(|meta| match meta {
        MetaMessage::Lyric(bytes) | MetaMessage::Text(bytes) => Some(bytes),
        _ => None,
    }));
    let decode = |bytes: &[u8]| encoding.decode(bytes).0.replace('\0', "");
    let name_of = |track: usize| {
        let name = file.tracks[track].iter().find_map(|event| {
            if let TrackEventKind::Meta(MetaMessage::TrackName(name)) = event.kind { Some(name) } else { None }
        });
        name.map(|name| text::decode(name).replace('\0', "").trim().to_owned()).filter(|name| !name.is_empty())
    };

    let mut score = Score::default();
    for meta in metas() {
        match meta {
            MetaMessage::Text([b'@', b'T', title @ ..]) if score.title.is_none() => score.title = Some(decode(title)),
            MetaMessage::Tempo(micros) => {
                score.timing.tempo = score.timing.tempo.or(Some(6e7 / f64::from(micros.as_int())))
            }
            MetaMessage::TimeSignature(beats, power @ ..8, ..) => {
                score.timing.meter = score.timing.meter.or(Some((beats.into(), 1 << power)))
            }
            _ => {}
        }
    }
    score.title = score.title.or_else(|| (0..file.tracks.len().min(1)).find_map(name_of));

    let channels = melody::channels(&file.tracks, ticks_per_quarter, name_of);
    FileError::unless_within(channels.iter().map(Channel::len).sum(), limits.file_notes, "notes")?;
    let (streams, copies) = lyrics::streams(&file.tracks, decode);
    FileError::unless_within(
        streams.iter().map(|stream| stream.events.len()).sum(),
        limits.file_notes,
        "lyric events",
    )?;
    let mut by_channel = BTreeMap::<usize, Vec<Stream>>::new();
    for stream in streams {
        match melody::sung_by(&stream, &channels) {
            Some(channel) => by_channel.entry(channel).or_default().push(stream),
            None if stream.is_lyric => score
                .warnings
                .push(format!("the words in track {} fall on no melody, and are left as they are", stream.track + 1)),
            None => {}
        }
    }
    let mut source = Source { bytes: bytes.to_vec(), voices: Vec::new(), copies };
    for (channel, streams) in by_channel {
        let (ticks, notes) = channels[channel].top_voice(&streams);
        let (verses, rows) =
            streams.into_iter().map(|stream| stream.into_row(&ticks, channels[channel].reach())).unzip();
        score.voices.push(Voice { name: channels[channel].name.clone(), notes, verses, shortest_rest: 0.0 });
        source.voices.push((ticks, rows));
    }
    Ok((score, Box::new(source)))
}

struct Source {
    bytes: Vec<u8>,
    /// For each voice, the tick of each note and the places of each verse.
    voices: Vec<(Vec<u64>, Vec<lyrics::Places>)>,
    /// Streams that repeat another's words for other players, and the track of that other.
    copies: Vec<(Stream, usize)>,
}

impl Original for Source {
    fn with_words(&self, words: &Words, _: Layout) -> Vec<u8> {
        let mut changes = BTreeMap::<usize, Vec<lyrics::Change>>::new();
        for (voice, (ticks, rows)) in self.voices.iter().enumerate() {
            for (row, places) in rows.iter().enumerate() {
                let characters: BTreeMap<usize, &str> = (0..ticks.len())
                    .filter_map(|note| match words.get((voice, row), note)? {
                        Written::Character { text, .. } => Some((note, text.as_str())),
                        Written::Nothing => Some((note, "")),
                    })
                    .collect();
                let copies =
                    self.copies.iter().filter(|(_, track)| *track == places.stream.track).map(|(copy, _)| copy);
                for stream in copies.chain([&places.stream]) {
                    changes.entry(stream.track).or_default().extend(stream.changes(&characters, ticks, places.reach));
                }
            }
        }
        let mut file = Smf::parse(&self.bytes).expect("the same bytes were parsed before");
        for (&track, changes) in &changes {
            let mut events: Vec<_> = timed(&file.tracks[track]).collect();
            for change in changes {
                let meta = if change.is_lyric { MetaMessage::Lyric } else { MetaMessage::Text };
                let event = (change.tick, TrackEventKind::Meta(meta(change.text.as_bytes())));
                match change.replaces {
                    Some(index) => events[index] = event,
                    None => events.push(event),
                }
            }
            let end = TrackEventKind::Meta(MetaMessage::EndOfTrack);
            let last_tick = events.iter().map(|(tick, _)| *tick).max().unwrap_or_default();
            events.retain(|(_, kind)| *kind != end);
            events.sort_by_key(|(tick, _)| *tick);
            events.push((last_tick, end));
            let mut last = 0;
            file.tracks[track] = events
                .into_iter()
                .map(|(tick, kind)| TrackEvent {
                    delta: ((tick - std::mem::replace(&mut last, tick)) as u32).into(),
                    kind,
                })
                .collect();
        }
        let mut bytes = Vec::with_capacity(self.bytes.len());
        file.write_std(&mut bytes).expect("events that were read can be written to memory");
        bytes
    }
}
