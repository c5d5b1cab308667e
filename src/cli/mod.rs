//! The command line: arguments, wiring and signals.

mod serve;
mod translate;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::{Args, Parser, Subcommand};
use tracing_subscriber::filter::LevelFilter;

use crate::config::{self, Config, LogFormat};
use crate::engine::{Engine, Opener, Sizes};
use crate::metrics::Metrics;
use crate::model::{Device, Loader, Model, Runtime};
use crate::search::DecoderError;
use crate::song::Translator;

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
    /// Translate a song file, with no server
    Translate(translate::Translate),
    /// Print the OpenAPI document
    Openapi,
}

/// The flags of every command that runs a model.
#[derive(Args)]
struct Setup {
    /// A TOML file of settings
    #[arg(long, value_name = "FILE", env = config::FILE_VARIABLE)]
    config: Option<PathBuf>,
    /// Where the model runs [default: cpu]
    #[arg(long)]
    device: Option<Device>,
    /// A model folder to use in place of the built-in song model
    #[arg(long, value_name = "DIR")]
    song_model: Option<PathBuf>,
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

        let level: LevelFilter = config.log_level.parse().context("in the setting log_level")?;
        let log = tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr).with_target(false);
        match config.log_format {
            LogFormat::Text => log.with_ansi(std::io::stderr().is_terminal()).init(),
            LogFormat::Json => log.json().with_span_list(false).init(),
        }
        Ok(config)
    }
}

async fn start_translator(config: &Config) -> Result<Translator> {
    let model = Model::song(config.song_model.as_deref())?;
    let runtime = Runtime::load(config.runtime_library.as_deref(), config.cache_dir.as_deref(), config.device)?;
    let loader = Loader::new(model.clone(), runtime)?;
    let open: Opener = Arc::new(move || Ok(Box::new(loader.open().map_err(|error| DecoderError(error.to_string()))?)));
    let sizes = Sizes { workers: config.workers(), batch_rows: config.batch_rows(), lines: config.limits.queued_lines };
    let metrics = Arc::new(Metrics::new()?);
    let engine = Engine::start(open, sizes, metrics.clone()).await.context("cannot start the model")?;
    return_freed_memory();
    Ok(Translator { model, engine, limits: config.limits, metrics })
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
