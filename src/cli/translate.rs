use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};

use super::output::{printable, report, write_whole};
use super::{Setup, start_translator};
use crate::config::Config;
use crate::engine;
use crate::files::{FileOptions, Task};
use crate::formats::Format;
use crate::subtitles::{self, SubtitleOptions, Subtitles};

#[derive(Args)]
pub struct Translate {
    /// A song as MusicXML, MIDI, ABC, UltraStar, USTX or UST; or Chinese subtitles as SRT or WebVTT
    file: PathBuf,
    /// Where to write. For a song, its extension chooses the format, unless --format does
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    setup: Setup,
    #[command(flatten, next_help_heading = "Songs")]
    song: FileOptions,
    #[command(flatten, next_help_heading = "Subtitles")]
    subtitles: SubtitleOptions,
}

struct Run<'a> {
    bytes: Vec<u8>,
    file: &'a Path,
    output: &'a Path,
    config: Config,
    bar: ProgressBar,
}

impl Translate {
    pub async fn run(self) -> Result<()> {
        let Self { file, output, song, subtitles, setup } = self;
        let config = setup.into_config()?;
        let bytes =
            read_within(&file, config.limits.body_bytes).with_context(|| format!("cannot read {}", file.display()))?;
        ensure!(
            fs::canonicalize(&output).ok() != Some(fs::canonicalize(&file)?),
            "the output is the input file; choose another name"
        );
        let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} lines")?);
        let run = Run { bytes, file: &file, output: &output, config, bar };
        ensure!(
            output.parent().is_some_and(|folder| folder.as_os_str().is_empty() || folder.is_dir()),
            "{}: there is no such folder",
            run.cannot_write()
        );

        let warnings = if subtitles::are_subtitles(&run.bytes) || names_subtitles(&file) {
            let shared = FileOptions { beam: song.beam, keep_original: song.keep_original, ..FileOptions::default() };
            ensure!(song == shared, "these are subtitles, and an option for songs was given; see --help");
            let bilingual = subtitles.bilingual || song.keep_original;
            run.subtitles(SubtitleOptions { beam: song.beam, bilingual, ..subtitles }).await?
        } else {
            ensure!(
                subtitles == Default::default(),
                "this is a song, and an option for subtitles was given; see --help"
            );
            run.song(song).await?
        };
        warnings.iter().for_each(|warning| eprintln!("warning: {}", printable(warning)));
        eprintln!("Wrote {}", output.display());
        Ok(())
    }
}

/// Each kind of run gives its warnings.
impl Run<'_> {
    async fn song(&self, options: FileOptions) -> Result<Vec<String>> {
        let tasks: &[_] = if options.gloss { &engine::Task::ALL } else { &[engine::Task::Song] };
        let mut task = Task::open(&self.bytes, options, &self.config.limits).with_context(|| self.input())?;
        task.default_to(format_named_by(self.output, task.file.format)).with_context(|| self.cannot_write())?;
        let translator = start_translator(&self.config, tasks).await?;
        let distinct = task.prepare(&translator).with_context(|| self.input())?;
        let found = distinct.search(&translator, &|done, all| self.show(done, all)).await?;
        let translations = task.finish(found, &translator)?;
        let written = task.write(&translations, Some(&translator.song.name))?;
        self.write(&written.bytes)?;
        // The file is safe by now, so a closed pipe is no failure.
        report(&task.outcomes(&translations)).ok();
        Ok(written.warnings)
    }

    async fn subtitles(&self, options: SubtitleOptions) -> Result<Vec<String>> {
        let subtitles = Subtitles::read(&self.bytes, options, &self.config.limits).with_context(|| self.input())?;
        let own = subtitles.kind.extension();
        ensure!(
            !names_subtitles(self.output) || extension(self.output) == own,
            "{}: subtitles keep their format, so name it .{own}",
            self.cannot_write()
        );
        let translator = start_translator(&self.config, &[engine::Task::Dialogue]).await?;
        let conversation = subtitles.conversation(&translator).with_context(|| self.input())?;
        let admission = translator.admit_file(conversation.searches())?;
        let found = conversation.search(&translator, &admission, &|done, all| self.show(done, all)).await?;
        let (text, warnings) = subtitles.write(&conversation.finish(found));
        self.write(text.as_bytes())?;
        Ok(warnings)
    }

    fn show(&self, done: usize, all: usize) {
        self.bar.set_length(all as u64);
        self.bar.set_position(done as u64);
    }

    fn write(&self, bytes: &[u8]) -> Result<()> {
        self.bar.finish_and_clear();
        write_whole(self.output, bytes).with_context(|| self.cannot_write())
    }

    fn input(&self) -> String {
        self.file.display().to_string()
    }

    fn cannot_write(&self) -> String {
        format!("cannot write {}", self.output.display())
    }
}

fn read_within(file: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(file)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= limit, "it is past the limit of {limit} bytes (limits.body_bytes)");
    Ok(bytes)
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn names_subtitles(path: &Path) -> bool {
    ["srt", "vtt"].contains(&extension(path).as_str())
}

/// The file's own format comes first, since UltraStar and a lyric sheet share `.txt`.
fn format_named_by(output: &Path, own: Format) -> Format {
    let mut formats = [own, Format::Text].into_iter().chain(Format::value_variants().iter().copied());
    formats.find(|format| format.extensions().contains(&extension(output).as_str())).unwrap_or(own)
}
