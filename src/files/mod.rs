//! A whole song file: which of its lines to translate, and the file that comes back.

mod options;
mod sheet;

use std::collections::HashMap;

use crate::config::Limits;
use crate::engine::EngineError;
use crate::formats::{FileError, Format, Part, SongFile, SongLine, Verse, Words};
use crate::song::{Assignment, Line, Prepared, Refusal, Translation, Translator};
use crate::{english, mandarin, wire};
pub use options::FileOptions;

/// Lines queued at a time. It fills every worker, and leaves most of the queue to other callers.
const PORTION: usize = 128;

#[derive(Debug, thiserror::Error)]
pub enum TaskError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Refused(#[from] Refusal),
}

/// A file that has been read, and what is asked of it.
pub struct Task {
    pub file: SongFile,
    options: FileOptions,
}

/// A line of the file, and its Mandarin if it has any.
pub struct Outcome<'a> {
    pub part: &'a Part,
    pub verse: &'a Verse,
    pub line: &'a SongLine,
    pub translation: Option<&'a Translation>,
}

pub struct Output {
    pub format: Format,
    pub bytes: Vec<u8>,
    pub warnings: Vec<String>,
}

/// For each chosen line of a task, in order.
pub type Translations = Vec<Option<Translation>>;

/// The distinct lines of a file, ready to search.
pub struct Portions {
    portions: Vec<Prepared>,
    /// For each chosen line, the distinct line whose words it gets.
    sources: Vec<Option<usize>>,
}

impl Portions {
    pub fn lines(&self) -> usize {
        self.portions.iter().map(Prepared::searches).sum()
    }
}

/// The Mandarin for each chosen line, not yet scored against that line's own melody.
pub struct Found(Translations);

impl Task {
    pub fn open(bytes: &[u8], options: FileOptions, limits: &Limits) -> Result<Self, TaskError> {
        let mut file = SongFile::read(bytes, options.tune, limits)?;
        file.check_output(options.format.unwrap_or(file.format))?;
        options.narrow(&mut file.song)?;
        Ok(Self { file, options })
    }

    /// Writes `format` unless the options name one.
    pub fn default_to(&mut self, format: Format) -> Result<(), FileError> {
        self.file.check_output(*self.options.format.get_or_insert(format))
    }

    fn lines(&self) -> impl Iterator<Item = (&Part, &Verse, &SongLine)> {
        let verses = self.file.song.parts.iter().flat_map(|part| part.verses.iter().map(move |verse| (part, verse)));
        verses.flat_map(|(part, verse)| verse.lines.iter().map(move |line| (part, verse, line)))
    }

    pub fn outcomes<'a>(&'a self, translations: &'a Translations) -> Vec<Outcome<'a>> {
        let outcome = |((part, verse, line), translation): (_, &'a Option<_>)| Outcome {
            part,
            verse,
            line,
            translation: translation.as_ref(),
        };
        self.lines().zip(translations).map(outcome).collect()
    }

    /// Lines with the same English and length are searched once, so that a chorus and its choir parts agree.
    pub fn prepare(&self, translator: &Translator) -> Result<Portions, Refusal> {
        let options = self.options.for_lines();
        let (mut distinct, mut seen, mut sources) = (Vec::new(), HashMap::new(), Vec::new());
        for (_, _, line) in self.lines() {
            let length = slots(line, options.assignment);
            sources.push((line.is_english && !line.text.is_empty()).then(|| {
                *seen.entry((english::plain(&line.text), length)).or_insert_with(|| {
                    distinct.push(Line { text: line.text.clone(), melody: Some(line.melody()), syllables: None });
                    distinct.len() - 1
                })
            }));
        }
        if distinct.is_empty() {
            return Err(Refusal::invalid("", "the lyrics are not English, so there is nothing to translate"));
        }
        let prepare = |lines: &[Line]| translator.prepare(lines.to_vec(), options.clone());
        let portions = distinct.chunks(PORTION.min(translator.limits.lines)).map(prepare).collect::<Result<_, _>>()?;
        Ok(Portions { portions, sources })
    }

    /// Scores each line's Mandarin against its own melody, which a repeat may vary.
    pub fn finish(&self, Found(found): Found, limits: &Limits) -> Result<Translations, Refusal> {
        let reset = |((_, _, line), translation): ((_, _, &SongLine), Option<Translation>)| {
            translation
                .map(|translation| {
                    translation.set_to(
                        line.text.clone(),
                        line.melody(),
                        self.options.assignment.unwrap_or_default(),
                        limits,
                    )
                })
                .transpose()
        };
        self.lines().zip(found).map(reset).collect()
    }

    /// Takes the user's own Mandarin, one text for each chosen line. A blank one leaves its line as it is.
    pub fn accept(&self, texts: Vec<String>, limits: &Limits) -> Result<Translations, Refusal> {
        let expected = self.lines().count();
        if texts.len() != expected {
            let remedy =
                "give one for each line that /songs/read lists, in order, or choose fewer with `part` and `verse`";
            return Err(Refusal::invalid(
                "lines",
                format!("the file has {expected} lines and {} were given; {remedy}", texts.len()),
            ));
        }
        let accept = |line: &SongLine, text: String| {
            if text.trim().is_empty() || text == line.text {
                return Ok(None);
            }
            let length = text.chars().filter(|&character| mandarin::is_han(character)).count();
            let assignment = [Assignment::Syllable, Assignment::Note]
                .into_iter()
                .find(|&assignment| slots(line, assignment) == length);
            let Some(assignment) = assignment
                .filter(|_| !text.chars().any(|letter| letter.is_alphanumeric() && !mandarin::is_han(letter)))
            else {
                let message = format!(
                    "“{}” needs {} Han characters and no letters or digits, and this has {length} characters",
                    line.text,
                    line.syllables.len()
                );
                return Err(Refusal::invalid("translation", message));
            };
            Translation::scored(line.text.clone(), text, line.melody(), assignment, limits).map(Some)
        };
        let numbered = self.lines().zip(texts).enumerate();
        numbered
            .map(|(index, ((_, _, line), text))| accept(line, text).map_err(|refusal| refusal.inside("lines", index)))
            .collect()
    }

    pub fn write(&self, translations: &Translations, model: Option<&str>) -> Result<Output, FileError> {
        let (format, layout) = (self.options.format.unwrap_or(self.file.format), self.options.layout());
        let outcomes = self.outcomes(translations);
        let mut warnings = self.file.song.warnings.clone();
        if (layout.pinyin || layout.keep_original) && !format.holds_extra_lines() {
            warnings.push(format!(
                "{} holds one line of words, so pinyin and the English are left out; musicxml holds them",
                format.name()
            ));
        }
        let bytes = match format {
            Format::Text => sheet::write(&self.file.song, &outcomes, layout).into_bytes(),
            Format::Json => wire::translated_song(&self.file, model, &mut translations.iter().map(Option::as_ref)),
            _ => {
                let mut words = Words::default();
                for outcome in &outcomes {
                    outcome.translation.inspect(|translation| words.set(outcome.line, &translation.best.text));
                }
                self.file.write(format, &words, layout)?
            }
        };
        Ok(Output { format, bytes, warnings })
    }
}

impl Portions {
    /// The file is admitted once, and its portions take turns in that room. `advanced` is told of each one's lines.
    pub async fn search(self, translator: &Translator, advanced: impl Fn(usize)) -> Result<Found, EngineError> {
        let admission =
            translator.engine.admit(self.portions.iter().map(Prepared::searches).max().unwrap_or_default())?;
        let mut distinct = Vec::new();
        for portion in self.portions {
            let lines = portion.searches();
            distinct.extend(translator.finish(translator.search(portion, &admission).await?));
            advanced(lines);
        }
        Ok(Found(self.sources.into_iter().map(|source| Some(distinct[source?].clone())).collect()))
    }
}

fn slots(line: &SongLine, assignment: Assignment) -> usize {
    match assignment {
        Assignment::Syllable => line.syllables.len(),
        Assignment::Note => line.syllables.iter().map(|sung| sung.group.notes().len()).sum(),
    }
}
