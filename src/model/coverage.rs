//! Keeps a line from spending its few syllables on some English words and dropping the others.

use crate::model::Lexicon;
use crate::search::Token;

/// What a character costs, in nats, if it translates nothing new.
const IDLE: f32 = 1.5;

struct Link {
    character: Token,
    /// The English token's place in the line.
    english: usize,
    /// From 0 to 1. It is the root of a probability, so that a rarer translation still covers much of its word.
    strength: f32,
}

pub(super) struct Coverage {
    links: Vec<Link>,
    english_tokens: usize,
}

impl Coverage {
    pub fn new(source: &[Token], lexicon: &Lexicon) -> Self {
        let glosses = source
            .iter()
            .enumerate()
            .flat_map(|(at, &token)| lexicon.glosses(token).iter().map(move |gloss| (at, gloss)));
        let mut links: Vec<Link> = glosses
            .map(|(english, gloss)| Link {
                character: gloss.character,
                english,
                strength: gloss.probability.min(1.0).sqrt(),
            })
            .collect();
        links.sort_by_key(|link| link.character);
        Self { links, english_tokens: source.len() }
    }

    /// Each character is credited with the English token that it adds most to.
    pub fn cost(&self, tokens: &[Token]) -> f32 {
        let mut covered = vec![0.0; self.english_tokens];
        for &token in tokens {
            let links = self.links[self.links.partition_point(|link| link.character < token)..].iter();
            let gain = |link: &Link| link.strength - covered[link.english];
            let best = links.take_while(|link| link.character == token).max_by(|a, b| gain(a).total_cmp(&gain(b)));
            if let Some(link) = best {
                covered[link.english] = link.strength.max(covered[link.english]);
            }
        }
        IDLE * (tokens.len() as f32 - covered.iter().sum::<f32>())
    }
}
