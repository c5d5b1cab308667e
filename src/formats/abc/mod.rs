//! ABC notation, after version 2.1 of its standard.

mod key;
mod music;
mod tune;
mod words;

use super::{FileError, Reading, text};
use crate::config::Limits;
use tune::Tune;

const LISTED_TUNES: usize = 30;

/// A line's number, and its text.
type Line<'a> = (usize, &'a str);

/// The letter and value of a line such as `K: G % comment`.
fn field(line: &str) -> Option<(char, &str)> {
    let letter = line.chars().next().filter(|letter| letter.is_ascii_alphabetic() || *letter == '+')?;
    Some((letter, without_comment(line[1..].strip_prefix(':')?)))
}

fn without_comment(line: &str) -> &str {
    let comment = line.match_indices('%').find(|(at, _)| !line[..*at].ends_with('\\'));
    comment.map_or(line, |(at, _)| &line[..at])
}

pub fn read(file: String, chosen: Option<u32>, limits: &Limits) -> Reading {
    let lines: Vec<Line> = (1..).zip(text::lines(&file).map(|(_, line)| line.trim_start())).collect();
    let value = |lines: &[Line<'_>], letter| {
        lines
            .iter()
            .filter_map(|(_, line)| field(line))
            .find(|field| field.0 == letter)
            .map(|field| field.1.trim().to_owned())
    };
    let is_start = |line: &Line| line.1.starts_with("X:");
    let (book_header, tunes) = lines.split_at(lines.iter().position(is_start).unwrap_or(0));
    let tunes: Vec<&[Line]> = tunes.chunk_by(|_, next| !is_start(next)).collect();
    let numbered =
        |number| tunes.iter().find(|tune| value(tune, 'X').and_then(|written| written.parse().ok()) == Some(number));
    let found = match chosen {
        Some(number) => numbered(number),
        None => tunes.first().filter(|_| tunes.len() == 1),
    };
    let Some(found) = found else {
        let name = |tune: &&[Line]| {
            format!("{} ({})", value(tune, 'X').unwrap_or_default(), value(tune, 'T').unwrap_or_default())
        };
        let listed = tunes.iter().take(LISTED_TUNES).map(name).collect::<Vec<_>>().join(", ");
        let problem = chosen
            .map_or(format!("this is a book of {} tunes", tunes.len()), |number| format!("there is no tune {number}"));
        return Err(FileError::Invalid(format!(
            "{problem}; choose one by its X: number with the option `tune`: {listed}"
        )));
    };

    let mut tune = Tune::new(limits.file_notes);
    let defaults = book_header.iter().filter(|(_, line)| matches!(field(line), Some(('L' | 'M', _))));
    for &(number, line) in defaults.chain(*found) {
        tune.read_line(line, number, &file)?;
    }
    let (score, rows) = tune.finish()?;
    // The output is UTF-8, whatever the input said that it was.
    let declared = lines.iter().filter(|(_, line)| line.starts_with("%%") || line.starts_with("I:"));
    let charsets =
        declared.filter_map(|(_, line)| Some(text::range_of(line.split_once("abc-charset")?.1, &file))).collect();
    Ok((score, Box::new(words::Source { file, rows, charsets })))
}
