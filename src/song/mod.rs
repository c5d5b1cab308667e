//! Song lines in, singable Mandarin out.

mod clauses;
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
pub use translator::{Prepared, Searched, SongError};
pub use wording::{Glossary, Readings, parse_readings};
