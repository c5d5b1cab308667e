//! Translates English songs into Mandarin that can be sung to the same melody, and spoken Chinese into English.
//!
//! [`song`] and [`dialogue`] turn lines into jobs for the [`engine::Engine`], whose workers gather the jobs of all
//! callers into shared [`search`]es on a [`model`]. The melody steers a search through the fits in [`align`].
//!
//! Dependencies point one way: `cli, http → files, subtitles → formats`, `files → song → dialogue → engine → search`,
//! `subtitles → dialogue`, `model → search`, and `song → align → melody, mandarin`.

pub mod align;
pub mod cli;
pub mod config;
pub mod dialogue;
pub mod engine;
pub mod english;
pub mod files;
pub mod formats;
pub mod http;
pub mod mandarin;
pub mod melody;
pub mod metrics;
pub mod model;
pub mod refusal;
pub mod search;
pub mod song;
pub mod subtitles;
pub mod translator;
pub mod wire;
