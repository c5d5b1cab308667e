//! Finds the melody that a stream of words is sung to, and undoes a performance's small liberties with time.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use midly::{MidiMessage, TrackEvent, TrackEventKind};

use super::lyrics::Stream;
use super::timed;
use crate::formats::voice::TimedNote;
use crate::melody::Pitch;

const DRUMS: u8 = 9;
/// In quarter notes.
const REACH: f64 = 0.2;
/// Times are rounded to this many parts of a quarter note, which thirty-seconds and triplets both fit.
const GRID: f64 = 24.0;
const MELODY_NAMES: [&str; 7] = ["melod", "vocal", "voice", "vox", "lead", "solo", "sop"];

/// One channel of one track: at each tick where notes start, the highest.
pub struct Channel {
    track: usize,
    pub name: String,
    starts: Vec<u64>,
    tops: Vec<(Pitch, u64)>,
    ticks_per_quarter: f64,
}

pub fn channels(
    tracks: &[Vec<TrackEvent>],
    ticks_per_quarter: f64,
    name_of: impl Fn(usize) -> Option<String>,
) -> Vec<Channel> {
    let mut all = Vec::new();
    for (track, events) in tracks.iter().enumerate() {
        let mut sounding = HashMap::<(u8, u8), VecDeque<u64>>::new();
        let mut tops = BTreeMap::<u8, BTreeMap<u64, (u8, u64)>>::new();
        let mut add = |(channel, key), start, end: u64| {
            let top = tops.entry(channel).or_default().entry(start).or_default();
            *top = (key, end.max(start + 1)).max(*top);
        };
        let mut now = 0;
        for (tick, kind) in timed(events) {
            now = tick;
            let TrackEventKind::Midi { channel, message } = kind else { continue };
            match message {
                MidiMessage::NoteOn { key, vel } if vel > 0 => {
                    sounding.entry((channel.into(), key.into())).or_default().push_back(tick)
                }
                MidiMessage::NoteOn { key, .. } | MidiMessage::NoteOff { key, .. } => {
                    let note = (channel.into(), key.into());
                    sounding
                        .get_mut(&note)
                        .and_then(VecDeque::pop_front)
                        .into_iter()
                        .for_each(|start| add(note, start, tick));
                }
                _ => {}
            }
        }
        sounding.into_iter().for_each(|(note, starts)| starts.into_iter().for_each(|start| add(note, start, now)));
        let name = name_of(track).unwrap_or_else(|| format!("Track {}", track + 1));
        for (_, notes) in tops.into_iter().filter(|(channel, _)| *channel != DRUMS) {
            let (starts, tops) = notes
                .into_iter()
                .filter_map(|(start, (key, end))| Some((start, (Pitch::new(key.into())?, end))))
                .unzip();
            all.push(Channel { track, name: name.clone(), starts, tops, ticks_per_quarter });
        }
    }
    all
}

/// The index of the tick nearest to `tick`, if it is within reach.
pub fn nearest(ticks: &[u64], tick: u64, reach: u64) -> Option<usize> {
    let after = ticks.partition_point(|&other| other < tick);
    let around = after.saturating_sub(1)..ticks.len().min(after + 1);
    around.min_by_key(|&index| ticks[index].abs_diff(tick)).filter(|&index| ticks[index].abs_diff(tick) <= reach)
}

/// The channel whose notes start where the syllables do, and seldom elsewhere.
pub fn sung_by(stream: &Stream, channels: &[Channel]) -> Option<usize> {
    const SAMPLE: usize = 400;
    let syllables: Vec<u64> = stream.sung().map(|event| event.tick).take(SAMPLE).collect();
    let (first, last) = (*syllables.first()?, *syllables.last()?);
    let track_above = channels.iter().map(|channel| channel.track).filter(|&track| track < stream.track).max();
    let score = |channel: &Channel| {
        let reach = channel.reach();
        let hits = syllables.iter().filter(|&&tick| nearest(&channel.starts, tick, reach).is_some()).count() as f64;
        let before = |tick: u64| channel.starts.partition_point(|&start| start < tick);
        let during = before(last + reach + 1) - before(first.saturating_sub(reach));
        let (recall, precision) = (hits / syllables.len() as f64, (hits / during.max(1) as f64).min(1.0));
        // Sequencers put words in the melody's own track, and engravers in a track just below it.
        let place =
            if channel.track == stream.track { 0.25 } else { 0.08 * f64::from(Some(channel.track) == track_above) };
        let name = 0.1 * f64::from(MELODY_NAMES.iter().any(|name| channel.name.to_lowercase().contains(name)));
        let height = f64::from(channel.tops[0].0.midi()) / 1000.0;
        (recall >= 0.5).then_some(recall + 0.4 * precision + place + name + height)
    };
    let scored = channels.iter().enumerate().filter_map(|(index, channel)| Some((index, score(channel)?)));
    scored.reduce(|best, other| if other.1 > best.1 { other } else { best }).map(|(index, _)| index)
}

impl Channel {
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    pub fn reach(&self) -> u64 {
        (REACH * self.ticks_per_quarter) as u64
    }

    fn quarters(&self, tick: u64) -> f64 {
        (tick as f64 / self.ticks_per_quarter * GRID).round() / GRID
    }

    /// The melody's notes, and the tick of each. A note that starts under a held one is another voice's, unless it has words.
    pub fn top_voice(&self, streams: &[Stream]) -> (Vec<u64>, Vec<TimedNote>) {
        let sung = streams.iter().flat_map(Stream::sung);
        let worded: HashSet<usize> = sung.filter_map(|event| nearest(&self.starts, event.tick, self.reach())).collect();
        let (mut ticks, mut notes) = (Vec::new(), Vec::<TimedNote>::new());
        for (index, (&tick, &(pitch, end))) in self.starts.iter().zip(&self.tops).enumerate() {
            let start = self.quarters(tick);
            if let Some(last) = notes.last_mut() {
                let (interval, gap) = (start - last.start, start - last.end());
                if interval <= 0.0 || (gap < -REACH && pitch <= last.pitch && !worded.contains(&index)) {
                    continue;
                }
                // Players release each note early, by a moment or by a share of its length.
                if gap < 0.24 || (gap < 0.49 && gap < 0.21 * interval) || (gap < 1.0 && gap < 0.11 * interval) {
                    last.duration = interval;
                }
            }
            ticks.push(tick);
            notes.push(TimedNote::new(start, (self.quarters(end) - start).max(1.0 / GRID), pitch));
        }
        (ticks, notes)
    }
}
