//! The JSON that goes in and out. Doc comments here become the descriptions in `openapi.yaml`.

mod answer;
mod request;
mod song;

pub use answer::Answer;
pub use request::{ScoreRequest, TranslateRequest};
pub use song::{ChosenWords, SongAnswer, translated_song};
