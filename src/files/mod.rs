//! A whole song file: which of its lines to translate, and the file that comes back.

mod options;
mod sheet;

use std::collections::HashMap;

use crate::config::Limits;
use crate::engine::Progress;
use crate::formats::{FileError, Format, Part, SongFile, SongLine, Verse, Words};
use crate::refusal::Refusal;
use crate::song::{Assignment, Line, Options, Prepared, Readings, Searched, SongError, Translation, Written};
use crate::translator::Translator;
use crate::{english, wire};
pub use options::FileOptions;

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
    for_lines: Options,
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
pub struct Distinct<Stage> {
    lines: Stage,
    /// For each chosen line, the distinct line whose words it gets.
    sources: Vec<Option<usize>>,
}

impl Distinct<Prepared> {
    pub async fn search(
        self,
        translator: &Translator,
        progress: Progress<'_>,
    ) -> Result<Distinct<Searched>, SongError> {
        let admission = translator.admit_file(self.lines.searches())?;
        Ok(Distinct { lines: translator.search_song(self.lines, &admission, progress).await?, sources: self.sources })
    }
}

impl Task {
    pub fn open(bytes: &[u8], options: FileOptions, limits: &Limits) -> Result<Self, TaskError> {
        let mut file = SongFile::read(bytes, options.tune, limits)?;
        file.check_output(options.format.unwrap_or(file.format))?;
        options.narrow(&mut file.song)?;
        Ok(Self { file, for_lines: options.for_lines(limits)?, options })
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
    pub fn prepare(&self, translator: &Translator) -> Result<Distinct<Prepared>, Refusal> {
        let (mut distinct, mut seen, mut sources, mut rhyming) = (Vec::new(), HashMap::new(), Vec::new(), Vec::new());
        for verse in self.file.song.parts.iter().flat_map(|part| &part.verses) {
            let first = sources.len();
            for line in &verse.lines {
                sources.push((line.is_english && !line.text.is_empty()).then(|| {
                    *seen.entry((english::plain(&line.text), slots(line, self.for_lines.assignment))).or_insert_with(
                        || {
                            distinct.push(Line {
                                text: line.text.clone(),
                                melody: Some(line.melody()),
                                ..Line::default()
                            });
                            distinct.len() - 1
                        },
                    )
                }));
            }
            let pairs =
                self.for_lines.rhyme.pairs(&verse.lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>());
            rhyming.extend(pairs.into_iter().filter_map(|(a, b)| sources[first + a].zip(sources[first + b])));
        }
        if distinct.is_empty() {
            return Err(Refusal::invalid("", "the lyrics are not English, so there is nothing to translate"));
        }
        let texts: Vec<String> = distinct.iter().map(|line| line.text.clone()).collect();
        let prepared = translator.prepare_song(distinct, &rhyming, self.for_lines.clone());
        let lines = prepared.map_err(|refusal| refusal.placed(|index| format!("in “{:.80}”", texts[index])))?;
        Ok(Distinct { lines, sources })
    }

    /// Scores each line's Mandarin against its own melody, which a repeat may vary.
    pub fn finish(&self, searched: Distinct<Searched>, translator: &Translator) -> Result<Translations, Refusal> {
        let distinct = translator.finish_song(searched.lines);
        let reset = |((_, _, line), source): ((_, _, &SongLine), Option<usize>)| {
            let translation = source.map(|source| distinct[source].clone());
            translation
                .map(|found| {
                    found.set_to(line.text.clone(), line.melody(), self.for_lines.assignment, &translator.limits)
                })
                .transpose()
        };
        self.lines().zip(searched.sources).map(reset).collect()
    }

    /// Takes the user's own Mandarin and readings, for each chosen line. A blank one leaves its line as it is.
    pub fn accept(&self, chosen: Vec<(String, Readings)>, limits: &Limits) -> Result<Translations, Refusal> {
        let expected = self.lines().count();
        if chosen.len() != expected {
            let remedy =
                "give one for each line that /songs/read lists, in order, or choose fewer with `part` and `verse`";
            return Err(Refusal::invalid(
                "lines",
                format!("the file has {expected} lines and {} were given; {remedy}", chosen.len()),
            ));
        }
        let accept = |line: &SongLine, (mandarin, readings): (String, Readings)| {
            if mandarin.trim().is_empty() || mandarin == line.text {
                return Ok(None);
            }
            let written = Written { english: line.text.clone(), mandarin, melody: line.melody(), readings };
            let scored = Translation::scored(written, Assignment::Syllable, &self.for_lines.glossary, limits)?;
            let length = scored.best.syllables.len();
            let assignment = [Assignment::Syllable, Assignment::Note]
                .into_iter()
                .find(|&assignment| slots(line, assignment) == length);
            let Some(assignment) = assignment.filter(|_| !scored.best.has_unsung_letters()) else {
                let needed = line.syllables.len();
                let message = format!(
                    "“{}” needs {needed} Han characters and no letters or digits, and this has {length} characters",
                    line.text
                );
                return Err(Refusal::invalid("translation", message));
            };
            scored.set_to(line.text.clone(), line.melody(), assignment, limits).map(Some)
        };
        let numbered = self.lines().zip(chosen).enumerate();
        numbered
            .map(|(index, ((_, _, line), chosen))| {
                accept(line, chosen).map_err(|refusal| refusal.inside("lines", index))
            })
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
                    outcome.translation.inspect(|translation| words.set(outcome.line, translation.best.lyrics()));
                }
                self.file.write(format, &words, layout)?
            }
        };
        Ok(Output { format, bytes, warnings })
    }
}

fn slots(line: &SongLine, assignment: Assignment) -> usize {
    match assignment {
        Assignment::Syllable => line.syllables.len(),
        Assignment::Note => line.syllables.iter().map(|sung| sung.group.notes().len()).sum(),
    }
}
