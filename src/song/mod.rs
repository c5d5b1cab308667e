//! Song lines in, singable Mandarin out.

mod clauses;
mod coverage;
mod draft;
mod line;
mod options;
mod rendering;
mod rhyme;
mod steering;
mod translator;
mod wording;

pub use line::{Line, Setting};
pub use options::{Assignment, Options, Preset, Script, Weights};
pub use rendering::{Rendering, Translation, Written};
pub use rhyme::Rhyme;
pub use translator::{Prepared, Progress, Searched, SongError, Translator};
pub use wording::{Glossary, Readings, parse_readings};

/// Why a request cannot be served as it stands.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub past_limit: bool,
    /// The field at fault, as in `lines[2].melody`.
    pub path: String,
    pub message: String,
}

impl Refusal {
    pub fn invalid(path: impl Into<String>, message: impl ToString) -> Self {
        Self { past_limit: false, path: path.into(), message: message.to_string() }
    }

    /// `what` names the things counted, and `mend` says how to have fewer.
    pub fn unless_within(count: usize, limit: usize, path: &str, what: &str, mend: &str) -> Result<(), Self> {
        if count <= limit {
            return Ok(());
        }
        Err(Self {
            past_limit: true,
            path: path.into(),
            message: format!("{count} {what} is past the limit of {limit}; {mend}"),
        })
    }

    /// Places the fault inside one item of a list.
    pub fn inside(self, list: &str, index: usize) -> Self {
        Self { path: format!("{list}[{index}].{}", self.path), ..self }
    }
}
