//! Tests of the real binary, on the shipped model.

mod errors;
mod score;
mod serving;
mod startup;
mod support;
mod translate;
