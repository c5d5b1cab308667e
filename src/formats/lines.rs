//! Cuts a verse into the lines that a singer would breathe between.
//!
//! No one sign is enough: some hymns have no rests, and some songs rest in mid-sentence. So each gap between words gets
//! a score from all the signs, each length of line a cost, and the best cutting overall is taken.

use std::collections::HashSet;

use super::song::{SongLine, Sung};
use crate::config::Limits;
use crate::english;

const LONGEST_LINE: usize = 32;
/// Where the file marks its lines, one up to this long is not cut further.
const LONGEST_MARKED_LINE: usize = 16;
const CUT_COST: f64 = 3.0;
const MARKED: f64 = 1000.0;
const INSIDE_WORD: f64 = -100.0;
/// A chorus, or another part with the same words, is cut as it was before, so that it gets the same Mandarin.
const SEEN_BEFORE: f64 = 2.5;

/// Words that are capitalised in mid-line too.
const ALWAYS_CAPITAL: &str = "i i'm i'll i've i'd god god's lord christ jesus thee thy thou thine he him his king o";
const LEANS_FORWARD: &str = "a an the and but or of to in on at by for with from my your our their thy i i'm we";
const OPENS_CLAUSE: &str = "and but or when where while that if as though till for because cause so";

/// `known` holds the [`english::plain`] text of the lines cut so far.
pub fn cut(
    sung: Vec<Sung>,
    row: (usize, usize),
    shortest_rest: f64,
    known: &mut HashSet<String>,
    limits: &Limits,
) -> Vec<SongLine> {
    let gaps = gap_scores(&sung, shortest_rest);
    let plain: Vec<String> = sung.iter().map(|sung| english::plain(&sung.lyric)).collect();
    // For each end, the best score of the syllables before it, and where their last line starts.
    let mut best = vec![(0.0, 0); sung.len() + 1];
    for end in 1..=sung.len() {
        let (mut notes, mut text) = (0, String::new());
        best[end].0 = f64::NEG_INFINITY;
        for start in (end.saturating_sub(LONGEST_LINE.min(limits.line_syllables))..end).rev() {
            notes += sung[start].group.notes().len();
            text.insert_str(0, &plain[start]);
            // With a character on every note, a line's notes are its syllables.
            if start + 1 < end
                && (notes > limits.line_syllables.min(limits.line_notes) || text.len() > limits.line_characters / 2)
            {
                break;
            }
            let seen = if end - start >= 4 && known.contains(&text) { SEEN_BEFORE } else { 0.0 };
            let score = best[start].0 + gaps[start] + seen - length_cost(end - start);
            if score > best[end].0 {
                best[end] = (score, start);
            }
        }
    }
    let (mut uncut, mut lines) = (sung, Vec::new());
    while !uncut.is_empty() {
        let mut syllables = uncut.split_off(best[uncut.len()].1);
        for sung in syllables.iter_mut().skip(1).filter(|sung| sung.group.rest_before() < shortest_rest) {
            sung.group.drop_rest();
        }
        let text = text_of(&syllables);
        known.insert(english::plain(&text));
        lines.push(SongLine { text, syllables, is_english: true, row });
    }
    lines.reverse();
    lines
}

fn text_of(syllables: &[Sung]) -> String {
    let text: String = syllables.iter().flat_map(|sung| [if sung.continues { "" } else { " " }, &sung.lyric]).collect();
    text.trim().to_owned()
}

fn length_cost(syllables: usize) -> f64 {
    match syllables {
        1..=5 => [5.0, 4.0, 2.8, 1.7, 0.6][syllables - 1],
        6..=8 => 0.0,
        _ => 0.12 * (syllables as f64 - 8.0).powf(1.8),
    }
}

/// What a cut before each syllable is worth.
fn gap_scores(sung: &[Sung], shortest_rest: f64) -> Vec<f64> {
    let length = |sung: &Sung| sung.group.notes().iter().map(|note| note.duration).sum::<f64>();
    let mut lengths: Vec<f64> = sung.iter().map(length).collect();
    lengths.sort_by(f64::total_cmp);
    let usual = lengths.get(lengths.len() / 2).copied().unwrap_or(1.0);
    let words: Vec<&[Sung]> = sung.chunk_by(|_, next| next.continues).collect();
    let texts: Vec<String> = words.iter().map(|word| text_of(word)).collect();
    let is_capital = |word: &str| word.chars().find(|letter| letter.is_alphabetic()).is_some_and(char::is_uppercase);
    let capitals_tell = texts.iter().filter(|word| is_capital(word)).count() * 3 < texts.len() * 2;
    let is_among = |word: &str, list: &str| {
        english::words(&english::spoken(word)).first().is_some_and(|word| list.split(' ').any(|listed| listed == word))
    };

    let mut scores = vec![INSIDE_WORD; sung.len()];
    let mut at = 0;
    for (index, pair) in texts.windows(2).enumerate() {
        at += words[index].len();
        let (before, after, rest) = (&pair[0], &pair[1], sung[at].group.rest_before());
        let punctuation = match before.trim_end_matches(['"', '”', '’', '\'', ')']).chars().last() {
            Some('.' | '!' | '?' | ';' | ':' | '…') => 3.2,
            Some(',' | '—' | '–') => 2.0,
            _ if is_among(before, LEANS_FORWARD) => -2.5,
            _ => 0.0,
        };
        let capital = match capitals_tell && is_capital(after) {
            true if is_among(after, ALWAYS_CAPITAL) || before.ends_with(['.', '!', '?']) => 0.9,
            true => 2.6,
            false => 0.0,
        };
        let silence = if rest > 0.0 && rest >= shortest_rest {
            1.0 + 0.8 * (rest / usual).min(3.0) + rest.min(16.0) / 3.0
        } else {
            0.0
        };
        let held = ((length(&sung[at - 1]) + rest) / usual).log2().clamp(-1.0, 1.6);
        let clause = if is_among(after, OPENS_CLAUSE) { 0.6 } else { 0.0 };
        scores[at] = punctuation + capital + silence + held + clause - CUT_COST;
    }

    let starts_line = |sung: &Sung| sung.starts_line || !sung.label.is_empty();
    let has_marks = sung.iter().skip(1).any(|sung| sung.starts_line);
    let mut at = 0;
    for marked in sung.chunk_by(|_, next| !starts_line(next)) {
        if has_marks && marked.len() <= LONGEST_MARKED_LINE {
            scores[at..at + marked.len()].fill(INSIDE_WORD);
        }
        scores[at] = MARKED;
        at += marked.len();
    }
    scores
}
