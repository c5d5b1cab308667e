use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};

use super::{Setup, start_translator};
use crate::align::Tally;
use crate::files::{FileOptions, Outcome, Task};
use crate::formats::Format;

#[derive(Args)]
pub struct Translate {
    /// MusicXML, MIDI, ABC, UltraStar, USTX or UST
    file: PathBuf,
    /// Where to write. Its extension chooses the format, unless --format does
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    options: FileOptions,
    #[command(flatten)]
    setup: Setup,
}

impl Translate {
    pub async fn run(self) -> Result<()> {
        let Self { file, output, options, setup } = self;
        let config = setup.into_config()?;
        let bytes =
            read_within(&file, config.limits.body_bytes).with_context(|| format!("cannot read {}", file.display()))?;
        ensure!(
            fs::canonicalize(&output).ok() != Some(fs::canonicalize(&file)?),
            "the output is the input file; choose another name"
        );
        let cannot_write = || format!("cannot write {}", output.display());
        let mut task = Task::open(&bytes, options, &config.limits).with_context(|| file.display().to_string())?;
        task.default_to(format_named_by(&output, task.file.format)).with_context(cannot_write)?;
        ensure!(
            output.parent().is_some_and(|folder| folder.as_os_str().is_empty() || folder.is_dir()),
            "{}: there is no such folder",
            cannot_write()
        );

        let translator = start_translator(&config).await?;
        let distinct = task.prepare(&translator).with_context(|| file.display().to_string())?;
        let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} lines")?);
        let show = |done: usize, all: usize| {
            bar.set_length(all as u64);
            bar.set_position(done as u64);
        };
        let found = distinct.search(&translator, &show).await?;
        bar.finish_and_clear();
        let translations = task.finish(found, &translator)?;
        let written = task.write(&translations, Some(&translator.model.name))?;
        write_whole(&output, &written.bytes).with_context(cannot_write)?;

        // The file is safe by now, so a closed pipe is no failure.
        report(&task.outcomes(&translations)).ok();
        written.warnings.iter().for_each(|warning| eprintln!("warning: {}", printable(warning)));
        eprintln!("Wrote {}", output.display());
        Ok(())
    }
}

fn read_within(file: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(file)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= limit, "it is past the limit of {limit} bytes (limits.body_bytes)");
    Ok(bytes)
}

/// The file's own format comes first, since UltraStar and a lyric sheet share `.txt`.
fn format_named_by(output: &Path, own: Format) -> Format {
    let extension = output.extension().unwrap_or_default().to_ascii_lowercase();
    let mut formats = [own, Format::Text].into_iter().chain(Format::value_variants().iter().copied());
    formats.find(|format| format.extensions().iter().any(|known| extension == *known)).unwrap_or(own)
}

/// The file gets its name only once it is whole.
fn write_whole(output: &Path, bytes: &[u8]) -> Result<()> {
    let existing = fs::metadata(output).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // A device or a pipe must not be replaced by a file.
        return Ok(fs::write(output, bytes)?);
    }
    let output = fs::canonicalize(output).or_else(|_| std::path::absolute(output))?;
    let mut unfinished =
        tempfile::Builder::new().make_in(output.parent().unwrap_or(&output), |path| File::create_new(path))?;
    existing.map(|existing| unfinished.as_file().set_permissions(existing.permissions())).transpose()?;
    unfinished.write_all(bytes)?;
    unfinished.as_file().sync_all()?;
    unfinished.persist(output)?;
    Ok(())
}

/// A file's text must not drive the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn report(outcomes: &[Outcome<'_>]) -> std::io::Result<()> {
    let mut out = std::io::stdout().lock();
    let share = |tally: Tally| tally.share().map_or("   -".to_owned(), |share| format!("{share:.2}"));
    for verse in outcomes.chunk_by(|a, b| std::ptr::eq(a.verse, b.verse)) {
        writeln!(
            out,
            "{}, verse {}\n  inter words intra  rest",
            printable(&verse[0].part.name),
            printable(&verse[0].verse.label)
        )?;
        for Outcome { line, translation, .. } in verse {
            let scores = translation.map(|translation| translation.best.scores()).unwrap_or_default();
            let scores = [scores.inter, scores.inter_in_words, scores.intra, scores.rest].map(share).join("  ");
            let mandarin = translation.map_or("(left as it is)", |translation| &translation.best.text);
            writeln!(out, "   {scores}  {mandarin}  {}", printable(&line.text))?;
            for warning in translation.iter().flat_map(|translation| &translation.warnings) {
                writeln!(out, "{:27}{warning}", "")?;
            }
        }
    }
    Ok(())
}
