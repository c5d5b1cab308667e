//! Finds each cue's text in a file, and reports a malformed cue by its line.

use std::ops::Range;

use crate::formats::{FileError, text};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Srt,
    WebVtt,
}

impl Kind {
    pub(super) fn of(file: &str) -> Self {
        if text::after(file.trim_start(), "WEBVTT").is_some() { Self::WebVtt } else { Self::Srt }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Srt => "srt",
            Self::WebVtt => "vtt",
        }
    }
}

fn milliseconds(stamp: &str) -> Option<u64> {
    let number = |digits: &str| digits.parse::<u32>().ok().filter(|_| !digits.starts_with('+')).map(u64::from);
    let (clock, fraction) = stamp.split_once([',', '.']).unwrap_or((stamp, "0"));
    let (hours, minutes, seconds) = match clock.splitn(4, ':').map(number).collect::<Option<Vec<_>>>()?[..] {
        [minutes, seconds] => (0, minutes, seconds),
        [hours, minutes, seconds] => (hours, minutes, seconds),
        _ => return None,
    };
    let whole = ((hours * 60 + minutes) * 60 + seconds) * 1000;
    (minutes < 60 && seconds < 60 && fraction.len() <= 3).then_some(whole + number(fraction)?)
}

pub(super) fn timing(row: &str) -> Option<Range<u64>> {
    let (start, rest) = row.split_once("-->")?;
    Some(milliseconds(start.trim())?..milliseconds(rest.split_whitespace().next()?)?)
}

fn is_number(row: &str) -> bool {
    !row.is_empty() && row.bytes().all(|byte| byte.is_ascii_digit())
}

/// What the rows since the last blank one belong to.
#[derive(PartialEq)]
enum Block {
    None,
    /// WebVTT's header, notes, styles and regions.
    Other,
    /// A cue's number or name, which its timing must follow.
    Label,
    Text,
}

/// Each cue's line, and the place of its text.
pub(super) fn find(file: &str, kind: Kind, most: usize) -> Result<Vec<(usize, Range<usize>)>, FileError> {
    let example = if kind == Kind::Srt { "00:01:02,500 --> 00:01:04,000" } else { "01:02.500 --> 01:04.000" };
    let untimed = |line| {
        FileError::Unreadable(format!("line {line}: a cue's timing is missing or malformed; write it as {example}"))
    };
    let (mut cues, mut block) = (Vec::<(usize, Range<usize>)>::new(), Block::None);
    let mut rows = (1..).zip(text::lines(file)).peekable();
    while let Some((line, (start, whole))) = rows.next() {
        let (row, end) = (whole.trim(), start + whole.len());
        let is_timing_next = rows.peek().is_some_and(|(_, (_, next))| timing(next).is_some());
        let opens = |word: &&str| row.split_whitespace().next().is_some_and(|first| first.eq_ignore_ascii_case(word));
        let is_full = cues.len() == most;
        block = match (timing(row), block, cues.last_mut()) {
            (Some(time), ..) if time.end < time.start => {
                return Err(FileError::Invalid(format!("line {line}: the cue ends before it starts")));
            }
            (Some(_), ..) if is_full => {
                return Err(FileError::TooLarge(format!("the file is past the limit of {most} cues; split it")));
            }
            (Some(_), ..) => {
                cues.push((line, end..end));
                Block::Text
            }
            (None, Block::Label, _) if row.is_empty() => Block::Label,
            (None, Block::Label, _) => return Err(untimed(line)),
            (None, ..) if row.is_empty() => Block::None,
            (None, Block::Other, _) => Block::Other,
            // The blank row before a cue is often forgotten.
            (None, Block::Text, _) if is_number(row) && is_timing_next => Block::Label,
            (None, Block::None, _)
                if kind == Kind::WebVtt && ["WEBVTT", "NOTE", "STYLE", "REGION"].iter().any(opens) =>
            {
                Block::Other
            }
            _ if row.contains("-->") && row.starts_with(|first: char| first.is_ascii_digit()) => {
                return Err(untimed(line));
            }
            (None, Block::None, _) if is_number(row) || (kind == Kind::WebVtt && is_timing_next) => Block::Label,
            (None, block, Some((_, text))) if block == Block::Text || text.start == text.end => {
                *text = if text.start == text.end { start..end } else { text.start..end };
                Block::Text
            }
            _ => return Err(untimed(line)),
        };
        if block == Block::Label && rows.peek().is_none() {
            return Err(untimed(line));
        }
    }
    if cues.is_empty() {
        return Err(FileError::Unreadable("the file has no cues; give SRT or WebVTT".into()));
    }
    Ok(cues)
}
