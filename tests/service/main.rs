//! Tests of the real binary, on the shipped models.

mod command;
mod dialogue;
mod errors;
mod fuzz;
mod reading;
mod samples;
mod scoring;
mod serving;
mod startup;
mod subtitles;
mod support;
mod translate;
mod wording;
mod writing;
