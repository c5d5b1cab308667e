//! Which target tokens translate each source token, as counted in training.

use half::f16;
use safetensors::{Dtype, SafeTensors};

use crate::search::Token;

/// A target token, and the probability that it is in the translation of some source token.
#[derive(Debug, Clone, Copy)]
pub struct Gloss {
    pub target: Token,
    pub probability: f32,
}

/// Empty for a model whose weights hold none.
#[derive(Default)]
pub struct Lexicon {
    glosses: Vec<Gloss>,
    per_token: usize,
}

impl Lexicon {
    pub(super) fn read(weights: &SafeTensors<'_>) -> Option<Self> {
        let table = |name, kind| weights.tensor(name).ok().filter(|table| table.dtype() == kind);
        let (characters, priors) = (table("pointer.characters", Dtype::I16)?, table("pointer.priors", Dtype::F16)?);
        let gloss = |(&target, &prior)| Gloss {
            target: u16::from_le_bytes(target).into(),
            probability: f16::from_le_bytes(prior).into(),
        };
        let glosses = characters.data().as_chunks().0.iter().zip(priors.data().as_chunks().0).map(gloss).collect();
        Some(Self { glosses, per_token: *characters.shape().last()? })
    }

    pub fn glosses(&self, source: Token) -> &[Gloss] {
        let start = source as usize * self.per_token;
        self.glosses.get(start..start + self.per_token).unwrap_or_default()
    }
}
