//! Walks through one part's measures, and gives each note its time.

use roxmltree::Node;

use super::{child, child_text, children};
use crate::formats::voice::{TimedNote, Timing};
use crate::formats::{FileError, Format};
use crate::melody::Pitch;

/// A note, or a chord as its top note.
pub struct Chord<'a, 'input> {
    pub note: TimedNote,
    pub voice: &'a str,
    pub measure: usize,
    pub starts_tie: bool,
    /// It is the first sung note of a second or later ending, so it does not follow the note written before it.
    pub after_jump: bool,
    pub element: Node<'a, 'input>,
    pub lyrics: Vec<Node<'a, 'input>>,
}

fn number(node: Node<'_, '_>, name: &'static str) -> Result<Option<f64>, FileError> {
    let parse = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
    child_text(node, name)
        .map(|text| parse(text).ok_or_else(|| damaged(node, &format!("<{name}> is not a number"))))
        .transpose()
}

fn damaged(node: Node<'_, '_>, cause: &str) -> FileError {
    FileError::damaged(
        Format::Musicxml,
        format!("line {}: {cause}", node.document().text_pos_at(node.range().start).row),
    )
}

/// The pitch, and whether the note is only spoken. `None` for a rest.
fn pitch_of(note: Node<'_, '_>) -> Result<Option<(Pitch, bool)>, FileError> {
    let (place, step, octave, spoken) = match (child(note, "pitch"), child(note, "unpitched")) {
        (Some(pitch), _) => (pitch, child_text(pitch, "step"), number(pitch, "octave")?, false),
        (_, Some(shown)) => (
            shown,
            child_text(shown, "display-step").or(Some("B")),
            number(shown, "display-octave")?.or(Some(4.0)),
            true,
        ),
        _ => return Ok(None),
    };
    let alter = number(place, "alter")?.unwrap_or_default().round() as i64;
    let pitch = step.and_then(|step| Pitch::spelled(step.parse().ok()?, alter, octave? as i64));
    Ok(Some((pitch.ok_or_else(|| damaged(note, "the note has no valid pitch"))?, spoken)))
}

fn has_tie(note: Node<'_, '_>, kind: &str) -> bool {
    let drawn = children(note, "notations").flat_map(|notations| children(notations, "tied"));
    children(note, "tie").chain(drawn).any(|tie| tie.attribute("type") == Some(kind))
}

pub fn read_notes<'a, 'input>(
    measures: &[Node<'a, 'input>],
    timing: &mut Timing,
) -> Result<Vec<Chord<'a, 'input>>, FileError> {
    let (mut chords, mut divisions, mut bar_start) = (Vec::<Chord>::new(), 1.0, 0.0_f64);
    let mut after_jump = false;
    for (measure, elements) in measures.iter().enumerate() {
        let mut endings = children(*elements, "barline").filter_map(|barline| child(barline, "ending"));
        let is_later = |ending: Node| ending.attribute("number").is_some_and(|number| !number.starts_with('1'));
        after_jump |= endings.any(|ending| ending.attribute("type") == Some("start") && is_later(ending));
        let (mut now, mut bar_end, mut in_chord) = (bar_start, bar_start, false);
        for element in elements.children().filter(Node::is_element) {
            let duration = number(element, "duration")?.unwrap_or_default().max(0.0) / divisions;
            match element.tag_name().name() {
                "attributes" => {
                    divisions = number(element, "divisions")?.filter(|&divisions| divisions > 0.0).unwrap_or(divisions);
                    let count = |name| child_text(child(element, "time")?, name)?.parse().ok();
                    timing.meter = timing.meter.or(count("beats").zip(count("beat-type")));
                }
                "direction" | "sound" => {
                    timing.tempo = timing
                        .tempo
                        .or_else(|| child(element, "sound").unwrap_or(element).attribute("tempo")?.parse().ok());
                }
                "backup" => now = (now - duration).max(bar_start),
                "forward" => now += duration,
                "note" => {
                    let stacked = child(element, "chord").is_some();
                    let lyrics: Vec<_> = children(element, "lyric").collect();
                    // A cue shows another part's notes.
                    let sounding = pitch_of(element)?.filter(|_| !lyrics.is_empty() || child(element, "cue").is_none());
                    if let Some((pitch, spoken)) = sounding {
                        let note = TimedNote {
                            tied: has_tie(element, "stop"),
                            spoken,
                            ..TimedNote::new(now, duration, pitch)
                        };
                        let (voice, starts_tie) =
                            (child_text(element, "voice").unwrap_or("1"), has_tie(element, "start"));
                        let after_jump = !lyrics.is_empty() && std::mem::take(&mut after_jump);
                        let chord = Chord { note, voice, measure, starts_tie, after_jump, element, lyrics };
                        match chords.last_mut().filter(|_| stacked && in_chord) {
                            Some(below) => below.absorb(chord),
                            None => chords.push(chord),
                        }
                    }
                    in_chord = sounding.is_some() || (stacked && in_chord);
                    now += if stacked { 0.0 } else { duration };
                }
                _ => {}
            }
            bar_end = bar_end.max(now);
        }
        bar_start = bar_end;
        timing.first_bar.get_or_insert(bar_end);
    }
    Ok(chords)
}

impl Chord<'_, '_> {
    fn absorb(&mut self, other: Self) {
        if other.note.pitch > self.note.pitch {
            (self.note.pitch, self.note.tied, self.starts_tie) = (other.note.pitch, other.note.tied, other.starts_tie);
        }
        self.lyrics.extend(other.lyrics);
    }
}
