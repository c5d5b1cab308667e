//! Settings. A flag beats a `CANTABILE_*` variable, which beats the TOML file, which beats the default.
//! `config/cantabile.toml` explains each key.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::Device;
use crate::refusal::Refusal;

const PREFIX: &str = "CANTABILE";
pub const FILE_VARIABLE: &str = "CANTABILE_CONFIG";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub listen: String,
    pub device: Device,
    pub song_model: Option<PathBuf>,
    pub dialogue_model: Option<PathBuf>,
    pub runtime_library: Option<PathBuf>,
    pub cache_dir: Option<PathBuf>,
    /// 0 chooses for the device.
    pub workers: usize,
    /// 0 chooses for the device.
    pub batch_rows: usize,
    pub api_keys: Vec<String>,
    pub cors_origins: Vec<String>,
    pub log_level: String,
    pub log_format: LogFormat,
    pub timeouts: Timeouts,
    pub limits: Limits,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    Text,
    Json,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Timeouts {
    pub header_seconds: f64,
    pub body_seconds: f64,
    pub request_seconds: f64,
    pub shutdown_seconds: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub body_bytes: usize,
    pub held_bytes: usize,
    pub unzipped_bytes: usize,
    pub lines: usize,
    pub file_lines: usize,
    pub file_notes: usize,
    pub cues: usize,
    pub line_characters: usize,
    pub line_syllables: usize,
    pub line_notes: usize,
    pub beam: usize,
    pub alternatives: usize,
    pub glossary_terms: usize,
    pub context_window: usize,
    pub queued_lines: usize,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            listen: "127.0.0.1:8080".into(),
            device: Device::Cpu,
            song_model: None,
            dialogue_model: None,
            runtime_library: None,
            cache_dir: None,
            workers: 0,
            batch_rows: 0,
            api_keys: Vec::new(),
            cors_origins: Vec::new(),
            log_level: "info".into(),
            log_format: LogFormat::Text,
            timeouts: Timeouts::default(),
            limits: Limits::default(),
        }
    }
}

impl Default for Timeouts {
    fn default() -> Self {
        Self { header_seconds: 10.0, body_seconds: 30.0, request_seconds: 120.0, shutdown_seconds: 25.0 }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            body_bytes: 16 << 20,
            held_bytes: 24 << 20,
            unzipped_bytes: 64 << 20,
            lines: 512,
            file_lines: 10_000,
            file_notes: 200_000,
            cues: 10_000,
            line_characters: 500,
            line_syllables: 64,
            line_notes: 256,
            beam: 32,
            alternatives: 10,
            glossary_terms: 200,
            context_window: 16,
            queued_lines: 2048,
        }
    }
}

impl Limits {
    pub fn check_characters(&self, text: &str, path: &str) -> Result<(), Refusal> {
        Refusal::unless_within(
            text.chars().count(),
            self.line_characters,
            path,
            "characters in a line",
            "split the line",
        )
    }

    pub fn check_beam(&self, beam: usize) -> Result<(), Refusal> {
        if beam == 0 {
            return Err(Refusal::invalid("beam", "the beam must be at least 1"));
        }
        Refusal::unless_within(beam, self.beam, "beam", "as the beam", "ask for a narrower one")
    }
}

impl Config {
    pub fn load(file: Option<&Path>, variables: impl IntoIterator<Item = (String, String)>) -> Result<Self> {
        let mut config = match file {
            Some(file) => Self::read(file).with_context(|| format!("in the configuration file {}", file.display()))?,
            None => Self::default(),
        };
        for (name, text) in variables.into_iter().filter(|(name, _)| is_setting(name)) {
            config = config.with_variable(&name, &text).with_context(|| format!("in the variable {name}"))?;
        }
        config.validate().context("in the configuration")?;
        Ok(config)
    }

    fn read(file: &Path) -> Result<Self> {
        let bytes = std::fs::read(file)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        // The parser's own report quotes the line, which may hold a key.
        toml::from_str(&text).or_else(|error| {
            let line =
                text.bytes().take(error.span().map_or(0, |span| span.start)).filter(|&byte| byte == b'\n').count();
            let holds_keys = text.lines().nth(line).is_some_and(|line| line.trim_start().starts_with("api_keys"));
            bail!(
                "line {}: {}",
                line + 1,
                if holds_keys { "api_keys must be a list of strings" } else { error.message() }
            )
        })
    }

    fn with_variable(self, name: &str, text: &str) -> Result<Self> {
        let mut fields = serde_json::to_value(self)?;
        let Some((_, field)) = leaves(PREFIX, &mut fields).into_iter().find(|(key, _)| key.eq_ignore_ascii_case(name))
        else {
            bail!("there is no such setting; config/cantabile.toml lists them");
        };
        *field = match field {
            Value::Number(_) => {
                Value::Number(text.trim().parse().ok().with_context(|| format!("{text:?} is not a number"))?)
            }
            Value::Array(_) => text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect(),
            _ => text.into(),
        };
        Ok(serde_json::from_value(fields)?)
    }

    fn validate(&self) -> Result<()> {
        for (key, value) in leaves("limits", &mut serde_json::to_value(self.limits)?) {
            ensure!(value.as_u64().is_some_and(|limit| limit <= u32::MAX.into()), "{key} is too large");
            ensure!(*value != 0 || key == "limits_alternatives", "{key} must be at least 1");
        }
        for (key, value) in leaves("timeouts", &mut serde_json::to_value(self.timeouts)?) {
            ensure!(
                value.as_f64().is_some_and(|seconds| seconds > 0.0 && seconds <= 1e6),
                "{key} must be above 0 and at most 1e6"
            );
        }
        let Limits { lines, queued_lines, .. } = self.limits;
        ensure!(
            lines <= queued_lines,
            "limits.lines ({lines}) is above limits.queued_lines ({queued_lines}), so the largest request could never be admitted"
        );
        ensure!(
            self.api_keys.iter().all(|key| !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_graphic())),
            "each of api_keys must be printable ASCII, with no spaces"
        );
        for origin in &self.cors_origins {
            let host = origin.split_once("://").map(|(_, host)| host);
            let is_origin = host.is_some_and(|host| {
                !host.is_empty() && host.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'/')
            });
            ensure!(
                is_origin || origin == "*",
                "cors_origins: {origin:?} is not an origin, such as \"https://example.org\", or \"*\""
            );
        }
        Ok(())
    }

    pub fn workers(&self) -> usize {
        match (self.workers, self.device) {
            // This follows a container's CPU quota.
            (0, Device::Cpu) => std::thread::available_parallelism().map_or(1, usize::from),
            // One searches on the host while the other's step is on the device.
            (0, Device::Cuda) => 2,
            (workers, _) => workers,
        }
    }

    pub fn batch_rows(&self) -> usize {
        match (self.batch_rows, self.device) {
            (0, Device::Cpu) => 200,
            (0, Device::Cuda) => 2560,
            (rows, _) => rows,
        }
    }
}

fn is_setting(variable: &str) -> bool {
    // Kubernetes sets the first two in every pod that shares a namespace with a Service named cantabile.
    let foreign = ["CANTABILE_SERVICE_", "CANTABILE_PORT", FILE_VARIABLE];
    variable.starts_with("CANTABILE_") && !foreign.iter().any(|start| variable.starts_with(start))
}

/// Each setting under `value`, named by its path with underscores.
fn leaves<'a>(name: &str, value: &'a mut Value) -> Vec<(String, &'a mut Value)> {
    match value {
        Value::Object(fields) => {
            fields.iter_mut().flat_map(|(key, field)| leaves(&format!("{name}_{key}"), field)).collect()
        }
        leaf => vec![(name.to_owned(), leaf)],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(file: impl AsRef<[u8]>, variables: &[(&str, &str)]) -> Result<Config, String> {
        let saved = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&saved, file).unwrap();
        let variables = variables.iter().map(|(name, text)| (name.to_string(), text.to_string()));
        Config::load(Some(saved.path()), variables).map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn the_annotated_file_gives_every_key_its_default() {
        let file = include_str!("../config/cantabile.toml");
        assert!(load(file, &[]).unwrap() == Config::default());
        for (key, _) in leaves("", &mut serde_json::to_value(Config::default()).unwrap()) {
            let key = key.trim_start_matches("_limits").trim_start_matches("_timeouts");
            assert!(file.contains(&format!("{} = ", &key[1..])), "{key}");
        }
    }

    #[test]
    fn a_variable_beats_the_file() {
        let variables = [("CANTABILE_LIMITS_BEAM", "7"), ("CANTABILE_API_KEYS", "a, b"), ("CANTABILE_PORT", "tcp://x")];
        let config = load("workers = 3\n[limits]\nbeam = 5", &variables).unwrap();
        assert_eq!((config.workers, config.limits.beam, config.api_keys), (3, 7, vec!["a".into(), "b".into()]));
    }

    #[test]
    fn a_file_saved_by_windows_reads_the_same() {
        let text = "\u{feff}workers = 3\r\n";
        assert_eq!(load(text, &[]).unwrap().workers, 3);
        assert_eq!(load(text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), &[]).unwrap().workers, 3);
    }

    #[test]
    fn a_mistake_is_named() {
        for (file, variables, named) in [
            ("\nwokers = 3", &[][..], "line 2: unknown field `wokers`"),
            ("", &[("CANTABILE_WOKERS", "3")], "CANTABILE_WOKERS"),
            ("", &[("CANTABILE_WORKERS", "many")], "\"many\" is not a number"),
            ("", &[("CANTABILE_DEVICE", "tpu")], "expected `cpu` or `cuda`"),
            ("limits.lines = 5000", &[], "queued_lines"),
            ("limits.beam = 0", &[], "limits_beam must be at least 1"),
            ("cors_origins = ['https://example.org/']", &[], "not an origin"),
        ] {
            let error = load(file, variables).err().unwrap();
            assert!(error.contains(named), "{error}");
        }
    }

    #[test]
    fn a_mistyped_key_is_not_printed() {
        assert!(!load("api_keys = 'secret'", &[]).err().unwrap().contains("secret"));
    }
}
