//! The JSON that goes in and out. Doc comments here become the descriptions in `openapi.yaml`.

mod answer;
mod dialogue;
mod request;
mod song;

pub use answer::Answer;
pub use dialogue::DialogueAnswer;
pub use request::{Asked, ScoreRequest, TranslateRequest, check_count};
pub use song::{ChosenWords, SongAnswer, translated_song};
