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
    /// The best that has written the end token. Scores only fall, so any below it is dropped.
    ended: Option<Hypothesis>,
}

/// Probabilities of the next token, with a row for each hypothesis.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub probabilities: &'a [f32],
    /// Each probability's token, unless a row is the whole vocabulary in order.
    pub tokens: Option<&'a [i64]>,
    pub columns: usize,
}

impl Rows<'_> {
    pub(super) fn part(self, first: usize, count: usize) -> Self {
        let cells = first * self.columns..(first + count) * self.columns;
        Self { probabilities: &self.probabilities[cells.clone()], tokens: self.tokens.map(|all| &all[cells]), ..self }
    }

    fn token(self, row: usize, column: usize) -> Token {
        self.tokens.map_or(column as Token, |tokens| tokens[row * self.columns + column] as Token)
    }
}

/// A way to extend a hypothesis, ordered by its score if it adds the least cost that it can.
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
const BAND: f32 = 5.0;
/// Stands in for a probability that has rounded to zero.
const LEAST_PROBABILITY: f32 = 1e-35;
const LANES: usize = 32;
// These weigh a hypothesis's gaps by how well they foretell that it will lose; see docs/fitting.md.
const CLOSING: f32 = 0.5;
const FOLLOWING: f32 = 0.15;
const SAME_TOKEN: f32 = 0.45;
const SAME_PAIR: f32 = 1.2;

impl Beam {
    pub fn new(steering: Box<dyn Steering>, breadth: Breadth) -> Self {
        Self { steering, breadth, hypotheses: vec![Hypothesis::default()], ended: None }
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
        self.ended.map_or(self.hypotheses, |ended| vec![ended])
    }

    /// Costs are dear to work out, so extensions are tried from the most hopeful down, until none could enter the beam.
    pub(super) fn advance(&mut self, rows: Rows<'_>) {
        let mut kept = Vec::with_capacity(self.breadth.width + 1);
        if let Some(token) = self.steering.forced(self.written()) {
            let forced = rows
                .probabilities
                .chunks_exact(rows.columns)
                .enumerate()
                .map(|(parent, row)| self.extension(parent, token, row[token as usize]));
            self.admit(forced.collect(), &mut kept);
        } else {
            let (mut ceiling, mut floor) = (f32::INFINITY, self.hypotheses[0].score() - BAND);
            let lowest = self.hypotheses[self.hypotheses.len() - 1].score() + LEAST_PROBABILITY.ln();
            while ceiling > self.bar(&kept).max(lowest) {
                floor = if floor <= lowest { f32::NEG_INFINITY } else { floor.max(self.bar(&kept)) };
                self.admit(self.extensions_between(floor, ceiling, rows), &mut kept);
                (ceiling, floor) = (floor, floor - BAND);
            }
        }
        let mut leaders = Vec::with_capacity(kept.len());
        for hypothesis in kept {
            if !self.is_outrun(&hypothesis.tokens, hypothesis.score(), &leaders) {
                leaders.push(hypothesis);
            }
        }
        self.hypotheses = leaders;
    }

    /// How much a gap counts at this step. The fewer are left after it, the less likely the gap is to close.
    fn urgency(&self) -> f32 {
        let steps_left = self.length() - self.written() - 1;
        if self.breadth.distinct == 0 { 1.0 + CLOSING / steps_left as f32 } else { 1.0 }
    }

    /// The widest gap to the best that may be kept at this step.
    fn margin(&self) -> f32 {
        self.breadth.margin / self.urgency()
    }

    /// Each hypothesis costs a row of arithmetic, and one that ends like a better one will go on like it.
    fn is_outrun(&self, tokens: &[Token], score: f32, leaders: &[Hypothesis]) -> bool {
        let gap = |shared: usize| {
            let ending = &tokens[tokens.len().checked_sub(shared)?..];
            let leader = leaders.iter().find(|leader| leader.tokens.ends_with(ending))?;
            Some(leader.score() - score).filter(|gap| *gap > 0.0)
        };
        let margin = self.breadth.margin;
        let lag = gap(0).map_or(0.0, |gap| gap * self.urgency())
            + gap(1).map_or(0.0, |gap| gap * SAME_TOKEN + margin * FOLLOWING)
            + gap(2).map_or(0.0, |gap| gap * SAME_PAIR);
        self.breadth.distinct == 0 && lag > margin
    }

    fn extension(&self, parent: usize, token: Token, probability: f32) -> Extension {
        let log_prob = self.hypotheses[parent].log_prob + probability.max(LEAST_PROBABILITY).ln();
        let hope = log_prob - self.hypotheses[parent].cost - self.steering.least_cost(token);
        Extension { hope, parent, token, log_prob }
    }

    fn extensions_between(&self, floor: f32, ceiling: f32, rows: Rows<'_>) -> BinaryHeap<Extension> {
        let mut found = Vec::new();
        for (parent, row) in rows.probabilities.chunks_exact(rows.columns).enumerate() {
            let score = self.hypotheses[parent].score();
            let band = (floor - score).exp()..(ceiling - score).exp();
            for (index, lanes) in row.chunks(LANES).enumerate() {
                // With no early exit, this compiles to vector comparisons.
                if lanes.iter().fold(false, |any, &probability| any | (probability >= band.start)) {
                    let within = (index * LANES..).zip(lanes).filter(|(_, probability)| band.contains(probability));
                    found.extend(
                        within.map(|(column, &probability)| {
                            self.extension(parent, rows.token(parent, column), probability)
                        }),
                    );
                }
            }
        }
        found.into()
    }

    /// The score to beat for a place in the beam.
    fn bar(&self, kept: &[Hypothesis]) -> f32 {
        let within_margin = kept.first().map_or(f32::NEG_INFINITY, |best| best.score() - self.margin());
        kept.get(self.breadth.width - 1)
            .into_iter()
            .chain(&self.ended)
            .map(Hypothesis::score)
            .fold(within_margin, f32::max)
    }

    fn admit(&mut self, mut extensions: BinaryHeap<Extension>, kept: &mut Vec<Hypothesis>) {
        while let Some(Extension { hope, parent, token, log_prob }) =
            extensions.pop().filter(|e| e.hope > self.bar(kept))
        {
            let tokens = [&self.hypotheses[parent].tokens[..], &[token]].concat();
            if self.is_outrun(&tokens, hope, kept) {
                continue;
            }
            let hypothesis = Hypothesis { cost: self.steering.cost(&tokens), tokens, log_prob, parent };
            if Some(token) == self.steering.end() {
                if hypothesis.score() > self.bar(kept) {
                    kept.retain(|other| other.score() > hypothesis.score());
                    self.ended = Some(hypothesis);
                }
                continue;
            }
            let distinct = self.breadth.distinct;
            let is_twin = |other: &Hypothesis| {
                distinct > 0 && other.tokens.get(..distinct).is_some_and(|first| hypothesis.tokens.starts_with(first))
            };
            let twin = kept.iter().position(is_twin);
            if hypothesis.score() > twin.map_or(self.bar(kept), |twin| kept[twin].score()) {
                kept.retain(|other| !is_twin(other));
                kept.insert(kept.partition_point(|other| other.score() >= hypothesis.score()), hypothesis);
                let within_margin = kept.partition_point(|other| other.score() >= kept[0].score() - self.margin());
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
        fn cost(&self, tokens: &[Token]) -> f32 {
            tokens.iter().map(|&token| self.0[token as usize]).sum()
        }
    }

    fn search(probabilities: &[f32], prices: &[f32], breadth: Breadth) -> Vec<Hypothesis> {
        let mut beam = Beam::new(Box::new(Priced(prices.to_vec())), breadth);
        while !beam.is_finished() {
            let rows = probabilities.repeat(beam.hypotheses.len());
            beam.advance(Rows { probabilities: &rows, tokens: None, columns: probabilities.len() });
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

    #[test]
    fn a_follower_is_dropped_sooner_if_it_ends_like_its_leader() {
        let mut beam = Beam::new(Box::new(Ending(9.0)), Breadth { width: 4, margin: 1.5, distinct: 0 });
        for _ in 0..2 {
            let probabilities = [0.0, 0.75, 0.25].repeat(beam.hypotheses.len());
            beam.advance(Rows { probabilities: &probabilities, tokens: None, columns: 3 });
        }
        assert_eq!(Vec::from_iter(beam.hypotheses.iter().map(|kept| &kept.tokens)), [&[1, 1], &[1, 2]]);
    }

    /// Token 0 ends a line, at a price for each token that it is short of three.
    struct Ending(f32);

    impl Steering for Ending {
        fn length(&self) -> usize {
            50
        }
        fn end(&self) -> Option<Token> {
            Some(0)
        }
        fn cost(&self, tokens: &[Token]) -> f32 {
            if tokens.ends_with(&[0]) { self.0 * 3usize.saturating_sub(tokens.len()) as f32 } else { 0.0 }
        }
    }

    #[test]
    fn a_search_stops_once_nothing_can_beat_its_best_ending() {
        for (price, expected) in [(0.0, &[0][..]), (5.0, &[7, 7, 0])] {
            let mut beam = Beam::new(Box::new(Ending(price)), Breadth { width: 3, margin: 20.0, distinct: 0 });
            let mut steps = 0;
            while !beam.is_finished() {
                let (probabilities, tokens) = ([0.6, 0.4].repeat(beam.hypotheses.len()), [0, 7].repeat(3));
                beam.advance(Rows { probabilities: &probabilities, tokens: Some(&tokens), columns: 2 });
                steps += 1;
            }
            assert_eq!((steps, &beam.into_hypotheses()[0].tokens[..]), (expected.len(), expected));
        }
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
            // Telling apart more tokens than a line has merges nothing, and drops no follower.
            let found = search(&probabilities, &prices, Breadth { width, margin, distinct: 3 });
            prop_assert_eq!(found.len(), expected.len());
            for (found, expected) in found.iter().zip(expected) {
                prop_assert!((found.score() - expected).abs() < 1e-3);
            }
        }
    }
}
