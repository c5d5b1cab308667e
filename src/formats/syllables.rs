//! Gives each syllable of a verse its notes, and joins the syllables into words.

use super::song::Sung;
use super::voice::{INSTANT, Lyric, Piece, TimedNote, Voice};
use crate::config::Limits;
use crate::english;
use crate::melody::{Group, Note};

pub fn gather(voice: &Voice, row: usize, limits: &Limits) -> Vec<Sung> {
    let lyrics = &voice.verses[row].lyrics;
    let mut pieces = lyrics.iter().filter_map(|(&note, lyric)| Some((note, lyric.piece()?))).peekable();
    let (mut sung, mut marks, mut last_end) = (Vec::new(), Vec::new(), 0.0);
    while let Some((first, piece)) = pieces.next() {
        let (mut piece, mut main) = (piece.clone(), first);
        // Words on grace notes are sung with the note that they lead to.
        while voice.notes[main].duration <= 0.0 && main + 1 < voice.notes.len() {
            main += 1;
            if let Some((_, next)) = pieces.next_if(|(note, _)| *note == main) {
                piece.text += &format!("{}{}", if next.continues == Some(false) { " " } else { "" }, next.text);
                piece.extended = next.extended;
            }
        }
        let next = pieces.peek().copied();
        let mid_word = next.is_some_and(|(_, next)| next.continues == Some(true));
        let held = held_notes(voice, row, main, next.map(|(note, _)| note), piece.extended || mid_word);

        let mut notes: Vec<(usize, bool)> = (first..main).map(|grace| (grace, false)).collect();
        let mut melody: Vec<Note> = Vec::new();
        let rest_before = voice.notes[main].start - last_end;
        for index in held.take(limits.line_notes) {
            let TimedNote { duration, pitch, tied, .. } = voice.notes[index];
            if let Some(Lyric::Hold(letters)) = lyrics.get(&index) {
                piece.text += letters;
            }
            let prolonged = melody.last_mut().filter(|last| duration <= 0.0 || (tied && last.pitch == pitch));
            notes.push((index, prolonged.is_none()));
            match prolonged {
                Some(last) => last.duration += duration,
                None => melody.push(Note { pitch, duration }),
            }
            last_end = voice.notes[index].end();
        }
        // Only a grace note that leads to nothing fails here, and it has no time to be sung in.
        let Ok(group) = Group::new(melody, if rest_before > INSTANT { rest_before } else { 0.0 }) else { continue };
        let Piece { text, continues, starts_line, .. } = piece;
        let (label, lyric) = split_label(&text);
        marks.push(continues);
        sung.push(Sung {
            lyric,
            label,
            group: group.spoken(voice.notes[main].spoken),
            continues: false,
            starts_line,
            notes,
        });
    }
    let lyrics: Vec<&str> = sung.iter().map(|sung| sung.lyric.as_str()).collect();
    for (continues, sung) in english::join_syllables(&lyrics, &marks).into_iter().zip(&mut sung) {
        sung.continues = continues;
    }
    sung
}

/// The syllable's own note, and those after it that have no words and no rest before them.
fn held_notes(voice: &Voice, row: usize, first: usize, next: Option<usize>, marked: bool) -> std::ops::Range<usize> {
    let lyrics = &voice.verses[row].lyrics;
    let limit = next.unwrap_or(voice.notes.len());
    let joined =
        |note: &usize| lyrics.contains_key(note) || voice.notes[*note].start < voice.notes[note - 1].end() + INSTANT;
    let end = (first + 1..limit).find(|note| !joined(note)).unwrap_or(limit);

    // Where other verses sing several syllables and this one is silent, the passage is theirs, as a refrain is.
    let is_theirs = |note: &usize| {
        !lyrics.contains_key(note)
            && voice.verses.iter().any(|other| other.lyrics.get(note).and_then(Lyric::piece).is_some())
    };
    let too_many = if marked {
        4
    } else if next.is_none() {
        1
    } else {
        3
    };
    let theirs: Vec<usize> = (first + 1..limit).filter(is_theirs).take(too_many).collect();
    first..if theirs.len() == too_many { end.min(theirs[0]) } else { end }
}

/// Takes a verse number such as "2." or "1.-3." off the front, and tidies the white space of the rest.
fn split_label(text: &str) -> (String, String) {
    let text = text
        .split(|space: char| space.is_whitespace() || space.is_control() || space == '‿')
        .filter(|word| !word.is_empty());
    let text = text.collect::<Vec<_>>().join(" ");
    let number =
        text.len() - text.trim_start_matches(|mark: char| mark.is_ascii_digit() || "().,-& ".contains(mark)).len();
    let end = text[..number].rfind(['.', ')']).map_or(0, |at| at + 1);
    if end == text.len()
        || !text[..end].contains(|digit: char| digit.is_ascii_digit())
        || text[end..].starts_with(|digit: char| digit.is_ascii_digit())
    {
        return (String::new(), text);
    }
    (format!("{} ", &text[..end]), text[end..].trim_start().to_owned())
}
