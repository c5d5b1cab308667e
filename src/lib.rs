//! Translates English songs into Mandarin that can be sung to the same melody.
//!
//! A [`song::Translator`] turns each line into a job for the [`engine::Engine`], whose workers gather the jobs of all
//! callers into shared [`search`]es on the [`model`]. The melody steers a search through the fits in [`align`].
//!
//! Dependencies point one way: `cli, http → files → formats`, `files → song → engine → search`, `model → search`, and
//! `song → align → melody, mandarin`.

pub mod align;
pub mod cli;
pub mod config;
pub mod engine;
pub mod english;
pub mod files;
pub mod formats;
pub mod http;
pub mod mandarin;
pub mod melody;
pub mod metrics;
pub mod model;
pub mod search;
pub mod song;
pub mod wire;
