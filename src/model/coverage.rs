//! How much of a source some written tokens translate, by the lexicon.

use super::Lexicon;
use crate::search::Token;

/// As strengths: a source token is missed only if its best link is above the first, and it is covered below the second.
const SURE: f32 = 0.5;
const ENOUGH: f32 = 0.2;

struct Link {
    target: Token,
    /// The source token's place in the line.
    place: usize,
    /// From 0 to 1. It is the root of a probability, so that a rarer translation still covers much of its word.
    strength: f32,
}

pub struct Coverage {
    links: Vec<Link>,
    places: usize,
}

impl Coverage {
    pub fn new(source: &[Token], lexicon: &Lexicon) -> Self {
        let mut links = Vec::new();
        for (place, &token) in source.iter().enumerate() {
            links.extend(lexicon.glosses(token).iter().map(|gloss| Link {
                target: gloss.target,
                place,
                strength: gloss.probability.min(1.0).sqrt(),
            }));
        }
        links.sort_by_key(|link| link.target);
        Self { links, places: source.len() }
    }

    fn links_of(&self, token: Token) -> impl Iterator<Item = &Link> {
        let links = self.links[self.links.partition_point(|link| link.target < token)..].iter();
        links.take_while(move |link| link.target == token)
    }

    pub fn most_covered_by(&self, token: Token) -> f32 {
        self.links_of(token).map(|link| link.strength).fold(0.0, f32::max)
    }

    /// Each written token is credited with the source token that it adds most to.
    fn by_place(&self, written: &[Token]) -> Vec<f32> {
        let mut covered = vec![0.0; self.places];
        for &token in written {
            let gain = |link: &Link| link.strength - covered[link.place];
            if let Some(link) = self.links_of(token).max_by(|a, b| gain(a).total_cmp(&gain(b))) {
                covered[link.place] = link.strength.max(covered[link.place]);
            }
        }
        covered
    }

    /// In source tokens.
    pub fn covered(&self, written: &[Token]) -> f32 {
        self.by_place(written).iter().sum()
    }

    /// In source tokens, of those whose translation the lexicon is sure of. A particle has none, and is not missed.
    pub fn missing(&self, written: &[Token]) -> f32 {
        let mut strongest = vec![0.0; self.places];
        self.links.iter().for_each(|link| strongest[link.place] = link.strength.max(strongest[link.place]));
        let missed = |(strongest, covered): (f32, f32)| {
            (strongest - SURE).max(0.0) / (1.0 - SURE) * (1.0 - covered / ENOUGH).max(0.0)
        };
        strongest.into_iter().zip(self.by_place(written)).map(missed).sum()
    }
}
