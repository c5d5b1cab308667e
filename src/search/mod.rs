//! Beam search for lines of an exact length.
//!
//! A [`Beam`] holds one line's hypotheses and is told what they cost by a [`Steering`]. A [`Batch`] steps many beams
//! through one [`Decoder`] together:
//!
//! ```text
//! encode(decoder, &sources)?;
//! let mut batch = Batch::new(beams);
//! while !batch.is_empty() {
//!     batch.step(decoder)?;
//!     for (beam, owner) in batch.remove(|beam, _| beam.is_finished()) { .. }
//! }
//! ```

mod batch;
mod beam;

pub use batch::{Batch, Decoder, DecoderError, PADDING, Step, encode, padded_length, try_out};
pub use beam::{Beam, Breadth, Hypothesis};

pub type Token = u32;

/// What a line must be like. Tokens are always in the order of writing, which is from the line's end to its start.
pub trait Steering: Send {
    /// The number of tokens, at least one.
    fn length(&self) -> usize;

    /// The only token allowed at this step, if there is one.
    fn forced(&self, step: usize) -> Option<Token>;

    /// 1 if a rest comes just before this step's token, 2 if before the next step's, and so on; 0 if none is left.
    fn until_rest(&self, step: usize) -> usize;

    /// The whole penalty for the tokens so far, in nats. Infinity forbids the last of them.
    fn cost(&self, tokens: &[Token]) -> f32;
}
