use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::{Steering, Token};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Hypothesis {
    pub tokens: Vec<Token>,
    pub log_prob: f32,
    pub cost: f32,
    /// The rank of the hypothesis that this one extends.
    pub(super) parent: usize,
}

impl Hypothesis {
    /// GagaST's equation 4.
    pub fn score(&self) -> f32 {
        self.log_prob - self.cost
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Breadth {
    pub width: usize,
    /// A hypothesis this many nats behind the best is dropped, since it would seldom catch up.
    pub margin: f32,
    /// Unless this is 0, only the best is kept of the hypotheses that agree in this many first tokens.
    pub distinct: usize,
}

pub struct Beam {
    pub(super) steering: Box<dyn Steering>,
    breadth: Breadth,
    /// Best first.
    pub(super) hypotheses: Vec<Hypothesis>,
}

/// A way to extend a hypothesis, ordered by its score if it adds no cost.
#[derive(PartialEq)]
struct Extension {
    hope: f32,
    parent: usize,
    token: Token,
    log_prob: f32,
}

impl Eq for Extension {}

impl Ord for Extension {
    fn cmp(&self, other: &Self) -> Ordering {
        self.hope.total_cmp(&other.hope).then_with(|| (other.parent, other.token).cmp(&(self.parent, self.token)))
    }
}

impl PartialOrd for Extension {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Extensions are drawn in bands of this many nats, so that most of the vocabulary is never looked at twice.
const BAND: f32 = 10.0;
/// Stands in for a probability that has rounded to zero.
const LEAST_PROBABILITY: f32 = 1e-35;
const LANES: usize = 32;

impl Beam {
    pub fn new(steering: Box<dyn Steering>, breadth: Breadth) -> Self {
        Self { steering, breadth, hypotheses: vec![Hypothesis::default()] }
    }

    pub fn width(&self) -> usize {
        self.breadth.width
    }

    pub fn length(&self) -> usize {
        self.steering.length()
    }

    pub(super) fn written(&self) -> usize {
        self.hypotheses.first().map_or(self.length(), |best| best.tokens.len())
    }

    pub fn is_finished(&self) -> bool {
        self.written() == self.length()
    }

    /// Best first. Empty only if the steering forbade everything.
    pub fn into_hypotheses(self) -> Vec<Hypothesis> {
        self.hypotheses
    }

    /// `probabilities` has one row of the vocabulary for each hypothesis.
    ///
    /// Costs are dear to work out, so extensions are tried from the most hopeful down, until none could enter the beam.
    pub(super) fn advance(&mut self, probabilities: &[f32]) {
        let rows: Vec<&[f32]> = probabilities.chunks_exact(probabilities.len() / self.hypotheses.len()).collect();
        let mut kept = Vec::with_capacity(self.breadth.width + 1);
        if let Some(token) = self.steering.forced(self.written()) {
            let forced =
                rows.iter().enumerate().map(|(parent, row)| self.extension(parent, token, row[token as usize]));
            self.admit(forced.collect(), &mut kept);
        } else {
            let (mut ceiling, mut floor) = (f32::INFINITY, self.hypotheses[0].score() - BAND);
            let lowest = self.hypotheses[rows.len() - 1].score() + LEAST_PROBABILITY.ln();
            while ceiling > self.bar(&kept).max(lowest) {
                floor = if floor <= lowest { f32::NEG_INFINITY } else { floor.max(self.bar(&kept)) };
                self.admit(self.extensions_between(floor, ceiling, &rows), &mut kept);
                (ceiling, floor) = (floor, floor - BAND);
            }
        }
        self.hypotheses = kept;
    }

    fn extension(&self, parent: usize, token: Token, probability: f32) -> Extension {
        let log_prob = self.hypotheses[parent].log_prob + probability.max(LEAST_PROBABILITY).ln();
        Extension { hope: log_prob - self.hypotheses[parent].cost, parent, token, log_prob }
    }

    fn extensions_between(&self, floor: f32, ceiling: f32, rows: &[&[f32]]) -> BinaryHeap<Extension> {
        let mut found = Vec::new();
        for (parent, row) in rows.iter().enumerate() {
            let score = self.hypotheses[parent].score();
            let band = (floor - score).exp()..(ceiling - score).exp();
            for (index, lanes) in row.chunks(LANES).enumerate() {
                // With no early exit, this compiles to vector comparisons.
                if lanes.iter().fold(false, |any, &probability| any | (probability >= band.start)) {
                    let within = (index * LANES..).zip(lanes).filter(|(_, probability)| band.contains(probability));
                    found.extend(
                        within.map(|(token, &probability)| self.extension(parent, token as Token, probability)),
                    );
                }
            }
        }
        found.into()
    }

    /// The score to beat for a place in the beam.
    fn bar(&self, kept: &[Hypothesis]) -> f32 {
        let within_margin = kept.first().map_or(f32::NEG_INFINITY, |best| best.score() - self.breadth.margin);
        kept.get(self.breadth.width - 1).map_or(within_margin, |last| last.score().max(within_margin))
    }

    fn admit(&self, mut extensions: BinaryHeap<Extension>, kept: &mut Vec<Hypothesis>) {
        while let Some(Extension { parent, token, log_prob, .. }) = extensions.pop().filter(|e| e.hope > self.bar(kept))
        {
            let tokens = [&self.hypotheses[parent].tokens[..], &[token]].concat();
            let hypothesis = Hypothesis { cost: self.steering.cost(&tokens), tokens, log_prob, parent };
            let distinct = self.breadth.distinct;
            let is_twin = |other: &Hypothesis| {
                distinct > 0 && other.tokens.get(..distinct).is_some_and(|first| hypothesis.tokens.starts_with(first))
            };
            let twin = kept.iter().position(is_twin);
            if hypothesis.score() > twin.map_or(self.bar(kept), |twin| kept[twin].score()) {
                kept.retain(|other| !is_twin(other));
                kept.insert(kept.partition_point(|other| other.score() >= hypothesis.score()), hypothesis);
                let within_margin =
                    kept.partition_point(|other| other.score() >= kept[0].score() - self.breadth.margin);
                kept.truncate(within_margin.min(self.breadth.width));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Each token has a price of its own.
    struct Priced(Vec<f32>);

    impl Steering for Priced {
        fn length(&self) -> usize {
            2
        }
        fn forced(&self, _: usize) -> Option<Token> {
            None
        }
        fn until_rest(&self, _: usize) -> usize {
            0
        }
        fn cost(&self, tokens: &[Token]) -> f32 {
            tokens.iter().map(|&token| self.0[token as usize]).sum()
        }
    }

    fn search(probabilities: &[f32], prices: &[f32], breadth: Breadth) -> Vec<Hypothesis> {
        let mut beam = Beam::new(Box::new(Priced(prices.to_vec())), breadth);
        while !beam.is_finished() {
            beam.advance(&probabilities.repeat(beam.hypotheses.len()));
        }
        beam.into_hypotheses()
    }

    #[test]
    fn the_only_allowed_token_is_found_however_unlikely() {
        let found = search(&[1.0, 0.0], &[f32::INFINITY, 0.0], Breadth { width: 3, margin: 5.0, distinct: 0 });
        assert_eq!(found.iter().map(|found| &found.tokens).collect::<Vec<_>>(), [&[1, 1]]);
    }

    #[test]
    fn a_line_with_nothing_allowed_ends_empty() {
        assert_eq!(search(&[0.5, 0.5], &[f32::INFINITY; 2], Breadth { width: 3, margin: 5.0, distinct: 0 }), []);
    }

    #[test]
    fn a_distinct_beam_keeps_the_best_for_each_first_token() {
        let found = search(&[0.9, 0.06, 0.04], &[0.0; 3], Breadth { width: 5, margin: 50.0, distinct: 1 });
        assert_eq!(found.iter().map(|found| &found.tokens).collect::<Vec<_>>(), [&[0, 0], &[1, 0], &[2, 0]]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_lazy_search_keeps_what_trying_everything_would(
            tokens in prop::collection::vec((-30f32..0.0, 0f32..25.0), 1..70),
            width in 1usize..12,
            margin in 1f32..40.0,
        ) {
            let (probabilities, prices): (Vec<f32>, Vec<f32>) = tokens.iter().map(|(log, price)| (log.exp(), *price)).unzip();
            let mut all: Vec<f32> = tokens.iter().flat_map(|a| tokens.iter().map(move |b| a.0 - a.1 + b.0 - b.1)).collect();
            all.sort_by(|a, b| b.total_cmp(a));
            let expected: Vec<f32> = all.iter().copied().take(width).filter(|score| *score > all[0] - margin).collect();
            let found = search(&probabilities, &prices, Breadth { width, margin, distinct: 0 });
            prop_assert_eq!(found.len(), expected.len());
            for (found, expected) in found.iter().zip(expected) {
                prop_assert!((found.score() - expected).abs() < 1e-3);
            }
        }
    }
}
