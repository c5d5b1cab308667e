//! Song files, to and from one [`Song`].
//!
//! Each format's reader gives voices: notes, and what is written under them. Joining those into syllables, words
//! and lines is shared. A writer changes only the lyrics of the user's own file, so it keeps where each one stood.

mod abc;
mod lines;
mod midi;
mod musicxml;
mod song;
mod syllables;
pub mod text;
mod ultrastar;
mod utau;
mod voice;
mod words;

use serde::{Deserialize, Serialize};

use crate::config::Limits;
pub use song::{Part, Song, SongLine, Sung, Verse};
use voice::Score;
pub use words::{Layout, Words};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, utoipa::ToSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[serde(alias = "xml")]
    Musicxml,
    /// Compressed MusicXML
    Mxl,
    #[serde(alias = "mid", alias = "kar")]
    Midi,
    Abc,
    Ultrastar,
    Ustx,
    Ust,
    /// A lyric sheet
    #[serde(alias = "txt")]
    Text,
    Json,
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::Musicxml | Self::Mxl => "MusicXML",
            Self::Midi => "MIDI",
            Self::Abc => "ABC",
            Self::Ultrastar => "UltraStar",
            Self::Ustx => "USTX",
            Self::Ust => "UST",
            Self::Text => "text",
            Self::Json => "JSON",
        }
    }

    /// The usual one first.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Musicxml => &["musicxml", "xml"],
            Self::Mxl => &["mxl"],
            Self::Midi => &["mid", "midi", "kar"],
            Self::Abc => &["abc"],
            Self::Ultrastar | Self::Text => &["txt"],
            Self::Ustx => &["ustx"],
            Self::Ust => &["ust"],
            Self::Json => &["json"],
        }
    }

    /// Whether pinyin or the English can stand beside the Mandarin.
    pub fn holds_extra_lines(self) -> bool {
        !matches!(self, Self::Midi | Self::Ultrastar | Self::Ustx | Self::Ust)
    }

    /// Compressed or not, MusicXML is one format to read.
    pub fn uncompressed(self) -> Self {
        if self == Self::Mxl { Self::Musicxml } else { self }
    }
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum FileError {
    #[error("{0}")]
    Unreadable(String),
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    TooLarge(String),
}

impl FileError {
    fn damaged(format: Format, cause: impl std::fmt::Display) -> Self {
        Self::Unreadable(format!("this {} file is damaged or cut short: {cause}", format.name()))
    }

    fn unless_within(count: usize, limit: usize, what: &str) -> Result<(), Self> {
        if count <= limit {
            Ok(())
        } else {
            Err(Self::TooLarge(format!("the file is past the limit of {limit} {what}; split it")))
        }
    }
}

/// A user's file, which knows where its lyrics stand.
trait Original: Send + Sync {
    fn with_words(&self, words: &Words, layout: Layout) -> Vec<u8>;
}

type Reading = Result<(Score, Box<dyn Original>), FileError>;

pub struct SongFile {
    pub format: Format,
    pub song: Song,
    original: Box<dyn Original>,
    archive: Option<musicxml::Archive>,
}

impl SongFile {
    /// The format comes from the content. `tune` is the `X:` number of a tune in an ABC book.
    pub fn read(bytes: &[u8], tune: Option<u32>, limits: &Limits) -> Result<Self, FileError> {
        let mut archive = None;
        let (format, reading) = if bytes.starts_with(b"MThd") || bytes.get(8..12) == Some(b"RMID") {
            (Format::Midi, midi::read(bytes, limits))
        } else if bytes.starts_with(b"PK\x03\x04") {
            let (opened, score) = musicxml::Archive::open(bytes, limits)?;
            archive = Some(opened);
            (Format::Mxl, musicxml::read(text::decode(&score), limits))
        } else {
            read_text(text::decode(bytes), tune, limits)?
        };
        let (score, original) = reading?;
        Ok(Self { format, song: Song::assemble(score, limits)?, original, archive })
    }

    /// The user's own file with new words or, in another format, a new file of the sung parts.
    pub fn write(&self, format: Format, words: &Words, layout: Layout) -> Result<Vec<u8>, FileError> {
        let bytes = match format.uncompressed() {
            own if own == self.format.uncompressed() => self.original.with_words(words, layout),
            Format::Musicxml => musicxml::export(&self.song, words, layout).into_bytes(),
            Format::Ustx => utau::export(&self.song, words).into_bytes(),
            other => return Err(self.cannot_become(other)),
        };
        if format == Format::Mxl { musicxml::Archive::pack(self.archive.as_ref(), &bytes) } else { Ok(bytes) }
    }

    pub fn check_output(&self, format: Format) -> Result<(), FileError> {
        let own_only = matches!(format, Format::Midi | Format::Abc | Format::Ultrastar | Format::Ust);
        if own_only && format != self.format { Err(self.cannot_become(format)) } else { Ok(()) }
    }

    fn cannot_become(&self, format: Format) -> FileError {
        let (from, to) = (self.format.name(), format.name());
        FileError::Invalid(format!(
            "{from} cannot be written as {to}; choose the file's own format, musicxml, mxl, ustx, text or json"
        ))
    }
}

fn read_text(text: String, tune: Option<u32>, limits: &Limits) -> Result<(Format, Reading), FileError> {
    let has_line = |starts: &[&str]| {
        text::lines(&text).any(|(_, line)| starts.iter().any(|start| text::after(line.trim_start(), start).is_some()))
    };
    Ok(if text.trim_start().starts_with('<') {
        (Format::Musicxml, musicxml::read(text, limits))
    } else if has_line(&["[#SETTING]", "[#VERSION]", "[#0000]"]) {
        (Format::Ust, utau::read_ust(text))
    } else if has_line(&["ustx_version:", "voice_parts:"]) {
        (Format::Ustx, utau::read_ustx(text))
    } else if has_line(&["#TITLE:", "#BPM:", "#ARTIST:"]) {
        (Format::Ultrastar, ultrastar::read(text))
    } else if has_line(&["X:", "%abc", "K:"]) {
        (Format::Abc, abc::read(text, tune, limits))
    } else if text.trim().is_empty() {
        return Err(FileError::Unreadable("the file is empty".into()));
    } else {
        return Err(FileError::Unreadable(
            "the file's format is unknown; give MusicXML, MIDI, ABC, UltraStar, USTX or UST".into(),
        ));
    })
}
