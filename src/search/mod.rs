//! Beam search, for lines of an exact length and for lines that end when the model says so.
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
mod repetition;

pub use batch::{Batch, Decoder, DecoderError, Forecast, PADDING, Step, encode, padded_length, try_out};
pub use beam::{Beam, Breadth, Hypothesis, Rows};
pub use repetition::{echoes, stutters};

pub type Token = u32;

/// What a line must be like. Tokens are always in the order of writing, which for a song is from the line's end to its start.
pub trait Steering: Send {
    /// The number of tokens, at least one. With an end token, it is the most that there may be.
    fn length(&self) -> usize;

    /// The token that finishes a hypothesis.
    fn end(&self) -> Option<Token> {
        None
    }

    /// The only token allowed at this step, if there is one.
    fn forced(&self, _step: usize) -> Option<Token> {
        None
    }

    /// Whether this step may forbid all the likeliest tokens.
    fn needs_every_token(&self, step: usize) -> bool {
        self.forced(step).is_some()
    }

    /// 1 if a rest comes just before this step's token, 2 if before the next step's, and so on; 0 if none is left.
    fn until_rest(&self, _step: usize) -> usize {
        0
    }

    /// The least that this token adds to any penalty. It spares working out [`Self::cost`] for hopeless ones.
    fn least_cost(&self, _token: Token) -> f32 {
        0.0
    }

    /// The whole penalty for the tokens so far, in nats. Infinity forbids the last of them.
    fn cost(&self, tokens: &[Token]) -> f32;
}
