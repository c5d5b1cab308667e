//! Finds the voices of a part that have words, and sorts their lyrics into verses.

use std::collections::{BTreeMap, HashMap};

use roxmltree::Node;

use super::part::Chord;
use super::write::{LyricPlace, Places};
use super::{child, child_text};
use crate::formats::FileError;
use crate::formats::song::{MOST_VERSES, MOST_VOICES};
use crate::formats::voice::{INSTANT, Lyric, LyricRow, Piece, Voice};

type Chords<'a, 'input> = Vec<Chord<'a, 'input>>;

fn syllable_count(chords: &[Chord]) -> usize {
    chords.iter().filter(|chord| !chord.lyrics.is_empty()).count()
}

pub fn sung_voices(chords: Chords, part: &str) -> Result<Vec<(Voice, Places)>, FileError> {
    let lyrics = chords.iter().flat_map(|chord| &chord.lyrics);
    let highest_number = lyrics.map(|lyric| key_of(*lyric).1.unwrap_or(1)).max().unwrap_or(1);
    let mut by_number: BTreeMap<_, Chords> = BTreeMap::new();
    for chord in chords {
        by_number.entry((chord.voice.len(), chord.voice)).or_default().push(chord);
    }
    let mut voices: Vec<Chords> = by_number.into_values().filter(|chords| syllable_count(chords) > 0).collect();
    FileError::unless_within(voices.len(), MOST_VOICES, "sung parts")?;
    // A few bars of ossia or echo come after the main voice, whichever staff they are on.
    let most = voices.iter().map(|chords| syllable_count(chords)).max().unwrap_or_default();
    voices.sort_by_key(|chords| syllable_count(chords) * 4 < most);

    let mut separate: Vec<Chords> = Vec::new();
    for chords in voices {
        match separate.first_mut().filter(|main| takes_turns(main, &chords)) {
            Some(main) => merge(main, chords),
            None => separate.push(chords),
        }
    }
    let voice = |(index, chords): (usize, Chords)| {
        let name = if index == 0 { part.to_owned() } else { format!("{part} (voice {})", chords[0].voice) };
        read_voice(name, &chords, highest_number)
    };
    separate.into_iter().enumerate().map(voice).collect()
}

fn overlapping<'a, 'b, 'c>(chords: &'a [Chord<'b, 'c>], other: &Chord) -> &'a [Chord<'b, 'c>] {
    let later = &chords[chords.partition_point(|chord| chord.note.end() < other.note.start + INSTANT)..];
    &later[..later.partition_point(|chord| chord.note.start < other.note.end() - INSTANT)]
}

/// Engravers move one melody between voices for a bar or two. Its words then fall where the main voice has none.
fn takes_turns(main: &[Chord], other: &[Chord]) -> bool {
    let is_busy = |chord: &Chord| !chord.lyrics.is_empty() || chord.note.tied;
    other.iter().filter(|chord| !chord.lyrics.is_empty()).all(|chord| !overlapping(main, chord).iter().any(is_busy))
}

fn merge<'a, 'input>(main: &mut Chords<'a, 'input>, mut other: Chords<'a, 'input>) {
    let mut sung_measure = None;
    other.retain(|chord| {
        sung_measure = if chord.lyrics.is_empty() { sung_measure } else { Some(chord.measure) };
        (sung_measure == Some(chord.measure) || chord.note.tied) && syllable_count(overlapping(main, chord)) == 0
    });
    main.retain(|chord| overlapping(&other, chord).is_empty());
    main.extend(other);
    main.sort_by(|a, b| a.note.start.total_cmp(&b.note.start));
}

/// The lyric line's name in lower case, and the number that it ends in.
fn key_of(lyric: Node<'_, '_>) -> (String, Option<u32>) {
    let key = lyric.attribute("number").or(lyric.attribute("name")).unwrap_or("1").to_ascii_lowercase();
    let number = key[key.trim_end_matches(|digit: char| digit.is_ascii_digit()).len()..].parse().ok();
    (key, number)
}

fn read_voice(name: String, chords: &[Chord], highest_number: u32) -> Result<(Voice, Places), FileError> {
    // Rows sort by whether they are a chorus, then by number and name, and then by their order under one note.
    let mut rows: BTreeMap<_, Vec<(usize, Node)>> = BTreeMap::new();
    for (note, chord) in chords.iter().enumerate() {
        let mut stacked = HashMap::<String, usize>::new();
        for &lyric in &chord.lyrics {
            let (key, number) = key_of(lyric);
            if !key.contains("translation") && lyric.attribute("name") != Some(super::write::PINYIN) {
                let depth = stacked.entry(key.clone()).and_modify(|depth| *depth += 1).or_default();
                let is_chorus = key.contains("chorus") || key.contains("refrain");
                rows.entry((is_chorus, number, key, *depth)).or_default().push((note, lyric));
            }
        }
        FileError::unless_within(rows.len(), MOST_VERSES, "verses in a part")?;
    }

    let mut voice = Voice { name, notes: chords.iter().map(|chord| chord.note).collect(), ..Voice::default() };
    for (note, before) in voice.notes.iter_mut().skip(1).zip(chords) {
        note.tied |= before.starts_tie && before.note.duration > 0.0;
    }
    let mut places = Places::new(chords.iter().map(|chord| chord.element), highest_number);
    for ((is_chorus, number, key, _), lyrics) in rows {
        let is_free = |first: &LyricRow| lyrics.iter().all(|(note, _)| !first.lyrics.contains_key(note));
        let joins_first_verse = is_chorus && voice.verses.first().is_some_and(is_free);
        if !joins_first_verse {
            let label = number.filter(|_| !is_chorus).map_or(key, |number| number.to_string());
            let is_taken = voice.verses.iter().any(|verse| verse.label.as_ref() == Some(&label));
            voice.verses.push(LyricRow { label: (!is_taken).then_some(label), lyrics: BTreeMap::new() });
            places.numbers.push(lyrics[0].1.attribute("number").unwrap_or("1").to_owned());
            places.lyrics.push(BTreeMap::new());
        }
        let row = if joins_first_verse { 0 } else { voice.verses.len() - 1 };
        voice.verses[row].lyrics.extend(read_row(&lyrics, chords));
        places.lyrics[row].extend(lyrics.iter().map(|&(note, lyric)| (note, LyricPlace::of(lyric))));
    }
    Ok((voice, places))
}

fn read_row(lyrics: &[(usize, Node<'_, '_>)], chords: &[Chord]) -> BTreeMap<usize, Lyric> {
    let marks_words = lyrics.iter().any(|(_, lyric)| child(*lyric, "syllabic").is_some());
    let (mut row, mut word_is_open, mut line_ended) = (BTreeMap::new(), false, false);
    for &(note, lyric) in lyrics {
        let (mut text, mut syllabic) = (String::new(), "");
        for element in lyric.children() {
            match element.tag_name().name() {
                "text" => text.extend(element.children().filter(Node::is_text).filter_map(|piece| piece.text())),
                "elision" => text.push(' '),
                "syllabic" => syllabic = element.text().unwrap_or_default().trim(),
                _ => {}
            }
        }
        let text = text.trim();
        let bare = text.trim_matches(['-', '_', '–', '—', ' ']);
        let extended = child(lyric, "extend").is_some() || text.ends_with('_');
        if bare.is_empty() {
            row.extend((extended || !text.is_empty()).then(|| (note, Lyric::Hold(String::new()))));
            continue;
        }
        let claims_to_continue =
            text.starts_with('-') || matches!(child_text(lyric, "syllabic"), Some("middle" | "end"));
        let continues = match (word_is_open, claims_to_continue) {
            (true, true) => Some(true),
            (false, false) if marks_words => Some(false),
            (true, false) if !marks_words || syllabic.is_empty() => Some(true),
            // The two syllables disagree, or nothing is marked.
            _ => None,
        };
        let text_kept = if text.ends_with('—') { text.trim_start_matches('-') } else { bare };
        let starts_line = line_ended || (chords[note].after_jump && !word_is_open && row.len() > 1);
        row.insert(note, Lyric::Syllable(Piece { text: text_kept.to_owned(), continues, starts_line, extended }));
        word_is_open = text.ends_with('-') || matches!(syllabic, "begin" | "middle");
        line_ended = child(lyric, "end-line").or(child(lyric, "end-paragraph")).is_some();
    }
    row
}
