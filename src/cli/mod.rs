//! The command line: arguments, wiring and signals.

mod output;
mod serve;
mod translate;

use std::collections::HashMap;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::{Args, Parser, Subcommand};
use tracing_subscriber::filter::LevelFilter;

use crate::config::{self, Config, LogFormat};
use crate::engine::{Engine, Opener, Sizes, Task};
use crate::metrics::Metrics;
use crate::model::{Device, Loader, Model, Runtime};
use crate::search::DecoderError;
use crate::translator::Translator;

#[derive(Parser)]
#[command(version, about)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the HTTP service
    Serve(serve::Serve),
    /// Translate a song file or subtitles, with no server
    Translate(Box<translate::Translate>),
    /// Print the OpenAPI document
    Openapi,
}

/// The flags of every command that runs a model.
#[derive(Args)]
struct Setup {
    /// A TOML file of settings
    #[arg(long, value_name = "FILE", env = config::FILE_VARIABLE)]
    config: Option<PathBuf>,
    /// Where the models run [default: cpu]
    #[arg(long)]
    device: Option<Device>,
    /// A model folder to use in place of the built-in song model
    #[arg(long, value_name = "DIR")]
    song_model: Option<PathBuf>,
    /// A model folder to use in place of the built-in dialogue model
    #[arg(long, value_name = "DIR")]
    dialogue_model: Option<PathBuf>,
}

impl Cli {
    pub fn run(self) -> Result<()> {
        match self.command {
            Command::Serve(serve) => tokio::runtime::Runtime::new()?.block_on(serve.run()),
            Command::Translate(translate) => tokio::runtime::Runtime::new()?.block_on(translate.run()),
            Command::Openapi => {
                print!("{}", crate::http::openapi_yaml());
                Ok(())
            }
        }
    }
}

impl Setup {
    /// Also starts the log, which the settings describe.
    fn into_config(self) -> Result<Config> {
        let variables =
            std::env::vars_os().map(|(name, value)| (name.to_string_lossy().into(), value.to_string_lossy().into()));
        let mut config = Config::load(self.config.as_deref(), variables)?;
        config.device = self.device.unwrap_or(config.device);
        config.song_model = self.song_model.or(config.song_model);
        config.dialogue_model = self.dialogue_model.or(config.dialogue_model);

        let level: LevelFilter = config.log_level.parse().context("in the setting log_level")?;
        let log = tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr).with_target(false);
        match config.log_format {
            LogFormat::Text => log.with_ansi(std::io::stderr().is_terminal()).init(),
            LogFormat::Json => log.json().with_span_list(false).init(),
        }
        Ok(config)
    }
}

/// Only the models of `tasks` are made ready to run.
async fn start_translator(config: &Config, tasks: &'static [Task]) -> Result<Translator> {
    let open = |task: Task, directory: &Option<PathBuf>| {
        Model::open(task, directory.as_deref()).with_context(|| format!("cannot load the {} model", task.name()))
    };
    let (song, dialogue) = (open(Task::Song, &config.song_model)?, open(Task::Dialogue, &config.dialogue_model)?);
    let runtime = Runtime::load(config.runtime_library.as_deref(), config.cache_dir.as_deref(), config.device)?;
    let loader = |&task: &Task| Ok((task, Loader::new([&song, &dialogue][task as usize].clone(), runtime.clone())?));
    let loaders = tasks.iter().map(loader).collect::<Result<HashMap<_, _>>>()?;
    let open: Opener = Arc::new(move |task| {
        Ok(Box::new(loaders[&task].open().map_err(|error| DecoderError(format!("{} model: {error}", task.name())))?))
    });
    let sizes = Sizes { workers: config.workers(), batch_rows: config.batch_rows(), lines: config.limits.queued_lines };
    let metrics = Arc::new(Metrics::new()?);
    let engine = Engine::start(open, tasks, sizes, metrics.clone()).await.context("cannot start the model")?;
    return_freed_memory();
    Ok(Translator { song, dialogue, engine, limits: config.limits, metrics })
}

/// Loading copies the weights several times, and glibc would keep each worker's freed copies.
fn return_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        unsafe extern "C" {
            safe fn malloc_trim(spare_bytes: usize) -> i32;
        }
        malloc_trim(0);
    }
}
