//! Tests of the real binary, on the shipped model.

mod command;
mod errors;
mod fuzz;
mod reading;
mod samples;
mod scoring;
mod serving;
mod startup;
mod support;
mod translate;
mod wording;
mod writing;
