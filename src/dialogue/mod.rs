//! Spoken Chinese in, English out, with the dropped pronouns restored.

mod conversation;
mod literals;
mod pronouns;
mod sentences;
mod steering;
mod tokens;

pub use conversation::{Conversation, Interpreted, Options};
