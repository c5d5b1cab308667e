//! SRT and WebVTT: the Chinese of each cue is replaced, and all else in the file stays as it is.

mod cues;
mod speech;

use std::ops::Range;

use encoding_rs::{Encoding, UTF_8};
use serde::Deserialize;

use crate::config::Limits;
use crate::dialogue::{self, Conversation, Interpreted};
use crate::formats::{FileError, text};
use crate::refusal::Refusal;
use crate::translator::Translator;
pub use cues::Kind;
use speech::Speech;

/// The same options serve as a query and as flags.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, utoipa::IntoParams, clap::Args)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct SubtitleOptions {
    /// Keep the Chinese, with the English under it
    #[arg(long)]
    #[serde(default, alias = "keep_original")]
    pub bilingual: bool,
    /// How many earlier turns each one sees; the default is 2
    #[arg(long, value_name = "TURNS")]
    pub context_window: Option<usize>,
    /// The file's encoding, such as gbk or big5, if it is too short to tell
    #[arg(long)]
    pub encoding: Option<String>,
    /// How many candidates the search keeps; the default is 5
    #[arg(skip)]
    #[param(minimum = 1)]
    pub beam: Option<usize>,
    /// `json` answers each turn as `/translate` does, with the file's text in `file`
    #[arg(skip)]
    #[param(inline)]
    pub format: Option<Report>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Report {
    Json,
}

struct Cue {
    /// The line of its timing, from 1.
    line: usize,
    text: Range<usize>,
    speeches: Vec<Speech>,
}

pub struct Subtitles {
    pub kind: Kind,
    text: String,
    cues: Vec<Cue>,
    pub options: SubtitleOptions,
}

/// Whether the bytes begin as subtitles do.
pub fn are_subtitles(bytes: &[u8]) -> bool {
    let start = UTF_8.decode(&bytes[..bytes.len().min(400)]).0;
    let mut rows = text::lines(&start).map(|(_, row)| row.trim()).filter(|row| !row.is_empty()).take(2);
    Kind::of(&start) == Kind::WebVtt || rows.any(|row| cues::timing(row).is_some())
}

fn decode(bytes: &[u8], named: Option<&str>) -> Result<String, FileError> {
    let unknown = |name| FileError::Invalid(format!("there is no encoding {name:?}; give utf-8, utf-16, gbk or big5"));
    let named = named.map(|name| Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| unknown(name)));
    let (text, encoding, is_malformed) =
        named.transpose()?.unwrap_or_else(|| text::chinese_encoding(bytes)).decode(bytes);
    if is_malformed || text.contains('\0') {
        let line = text::lines(&text).position(|(_, row)| row.contains(['\0', '\u{fffd}'])).unwrap_or_default() + 1;
        let remedy = "save the file as UTF-8, or name its `encoding`";
        return Err(FileError::Unreadable(format!("line {line} is not {} text; {remedy}", encoding.name())));
    }
    Ok(text.into_owned())
}

impl Subtitles {
    pub fn read(bytes: &[u8], options: SubtitleOptions, limits: &Limits) -> Result<Self, FileError> {
        let text = decode(bytes, options.encoding.as_deref())?;
        let kind = Kind::of(&text);
        let cue = |(line, place): (usize, Range<usize>)| {
            // Markup can be most of a cue, so this only bounds the work. Its words have a limit of their own.
            if place.len() > 16 * limits.line_characters {
                return Err(FileError::TooLarge(format!("line {line}: the cue is far too long; split it")));
            }
            Ok(Cue { line, speeches: speech::read(&text[place.clone()], kind), text: place })
        };
        let cues = cues::find(&text, kind, limits.cues)?.into_iter().map(cue).collect::<Result<_, _>>()?;
        Ok(Self { kind, text, cues, options })
    }

    pub fn conversation(&self, translator: &Translator) -> Result<Conversation, Refusal> {
        let spoken = || self.cues.iter().flat_map(|cue| cue.speeches.iter().map(move |speech| (cue.line, speech)));
        let mend = "split the file";
        Refusal::unless_within(spoken().count(), 4 * translator.limits.cues, "", "rows of cues", mend)?;
        let options =
            dialogue::Options { beam: self.options.beam, context_window: self.options.context_window, gloss: false };
        let lines = spoken().map(|(_, speech)| speech.words.clone()).collect();
        let place = |index| format!("line {}", spoken().nth(index).map_or(0, |(line, _)| line));
        Conversation::new(Vec::new(), lines, options, translator).map_err(|refusal| refusal.placed(place))
    }

    /// The file, and its warnings.
    pub fn write(&self, turns: &[Interpreted]) -> (String, Vec<String>) {
        let (ending, mut unwritten) = (text::line_ending(&self.text), turns);
        let (mut edits, mut warnings) = (Vec::new(), Vec::new());
        for cue in &self.cues {
            let turns = unwritten.split_off(..cue.speeches.len()).unwrap_or_default();
            let mut rows = Vec::from_iter(self.options.bilingual.then(|| self.text[cue.text.clone()].to_owned()));
            for (speech, turn) in cue.speeches.iter().zip(turns) {
                if turn.translation != turn.text {
                    // A row under the Chinese is not wrapped, since four rows would cover the picture.
                    let breaks = (cue.speeches.len() == 1 && !self.options.bilingual).then_some(ending);
                    rows.push(speech.reworded(&turn.translation, self.kind, breaks));
                } else if !self.options.bilingual {
                    rows.push(speech.original.clone());
                }
                warnings.extend(turn.warnings.iter().map(|warning| format!("line {}: {warning}", cue.line)));
            }
            edits.push((cue.text.clone(), rows.join(ending)));
        }
        if turns.iter().all(|turn| turn.translation == turn.text) {
            warnings.push("no cue has any Chinese, so the file is unchanged".into());
        }
        (text::splice(&self.text, edits), warnings)
    }
}
