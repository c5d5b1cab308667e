use super::{Beam, Rows, Token};

pub const PADDING: i64 = -1;
const START: Token = 0;
const SOURCE_BUCKET: usize = 16;
/// A product with one row takes another kernel, which rounds differently.
const FEWEST_COLUMNS: usize = 2;

/// Only sources of one padded length share a batch, so that a line's arithmetic is the same in any company.
pub fn padded_length(source: &[Token]) -> usize {
    source.len().next_multiple_of(SOURCE_BUCKET)
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct DecoderError(pub String);

/// One step's inputs. docs/models.md describes them.
#[derive(Debug, Default)]
pub struct Step {
    /// A row for each active line, with each hypothesis's last token and then [`PADDING`].
    pub tokens: Vec<i64>,
    /// For each hypothesis, the row of the last step that it extends.
    pub parents: Vec<i64>,
    /// For each active line, its index among the encoded ones.
    pub lines: Vec<i64>,
    pub position: Vec<i64>,
    pub remaining: Vec<i64>,
    pub until_rest: Vec<i64>,
    /// Whether any line needs more than the likeliest tokens.
    pub needs_every_token: bool,
}

/// What a step gives back, with one row for each hypothesis. It has at least one of the two.
pub struct Forecast<'a> {
    /// A model on a GPU gives this alone where it can, since whole rows are slow to fetch.
    pub likeliest: Option<Rows<'a>>,
    pub whole: Option<Rows<'a>>,
}

impl<'a> Forecast<'a> {
    fn rows(&self, needs_every_token: bool) -> Result<Rows<'a>, DecoderError> {
        let rows = self.likeliest.filter(|_| !needs_every_token).or(self.whole);
        rows.ok_or_else(|| DecoderError("the model gave no probabilities".into()))
    }
}

/// A model, with whatever it remembers between steps.
pub trait Decoder {
    /// Begins a new batch. `sources` has one row of tokens for each of the `lines`, filled out with [`PADDING`].
    fn encode(&mut self, sources: &[i64], lines: usize) -> Result<(), DecoderError>;

    fn step(&mut self, step: &Step) -> Result<Forecast<'_>, DecoderError>;
}

pub fn encode(decoder: &mut dyn Decoder, sources: &[Vec<Token>]) -> Result<(), DecoderError> {
    let length = sources.iter().map(|source| padded_length(source)).max().unwrap_or_default();
    let tokens: Vec<i64> = sources.iter().flat_map(|source| padded(source.iter().copied(), length)).collect();
    decoder.encode(&tokens, sources.len())
}

/// Runs one step on the smallest input, to learn whether the model works.
pub fn try_out(decoder: &mut dyn Decoder) -> Result<(), DecoderError> {
    encode(decoder, &[vec![START]])?;
    let (tokens, zero) = (padded([START].into_iter(), FEWEST_COLUMNS).collect(), || vec![0]);
    let step = Step {
        tokens,
        parents: zero(),
        lines: zero(),
        position: zero(),
        remaining: vec![1],
        until_rest: zero(),
        needs_every_token: true,
    };
    let total: f32 = decoder.step(&step)?.rows(true)?.probabilities.iter().sum();
    if (total - 1.0).abs() < 0.01 {
        Ok(())
    } else {
        Err(DecoderError(format!("the model's probabilities add up to {total}")))
    }
}

struct Line<Owner> {
    beam: Beam,
    owner: Owner,
    encoded_as: usize,
    /// Where the line's rows began in the last step.
    first_row: usize,
}

pub struct Batch<Owner> {
    lines: Vec<Line<Owner>>,
}

impl<Owner> Batch<Owner> {
    /// The beams are in the order of the sources last given to [`encode`].
    pub fn new(beams: impl IntoIterator<Item = (Beam, Owner)>) -> Self {
        let line = |(encoded_as, (beam, owner))| Line { beam, owner, encoded_as, first_row: 0 };
        Self { lines: beams.into_iter().enumerate().map(line).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// The hypotheses that the next step will extend.
    pub fn rows(&self) -> usize {
        self.lines.iter().map(|line| line.beam.hypotheses.len()).sum()
    }

    /// Takes lines out. Their rows are gone from the next step.
    pub fn remove(&mut self, leaves: impl Fn(&Beam, &Owner) -> bool) -> impl Iterator<Item = (Beam, Owner)> {
        self.lines.extract_if(.., move |line| leaves(&line.beam, &line.owner)).map(|line| (line.beam, line.owner))
    }

    /// Writes one more token of every line, none of which may be finished.
    pub fn step(&mut self, decoder: &mut dyn Decoder) -> Result<(), DecoderError> {
        let columns = self.lines.iter().map(|line| line.beam.hypotheses.len()).fold(FEWEST_COLUMNS, usize::max);
        let mut step = Step::default();
        for line in &mut self.lines {
            let (hypotheses, written) = (&line.beam.hypotheses, line.beam.written());
            let last_first_row = std::mem::replace(&mut line.first_row, step.parents.len());
            let last_tokens = hypotheses.iter().map(|hypothesis| hypothesis.tokens.last().copied().unwrap_or(START));
            step.tokens.extend(padded(last_tokens, columns));
            step.parents.extend(hypotheses.iter().map(|hypothesis| (last_first_row + hypothesis.parent) as i64));
            step.lines.push(line.encoded_as as i64);
            step.position.push(written as i64);
            step.remaining.push((line.beam.length() - written) as i64);
            step.until_rest.push(line.beam.steering.until_rest(written) as i64);
            step.needs_every_token |= line.beam.steering.needs_every_token(written);
        }
        let forecast = decoder.step(&step)?;
        for line in &mut self.lines {
            let rows = forecast.rows(line.beam.steering.needs_every_token(line.beam.written()))?;
            line.beam.advance(rows.part(line.first_row, line.beam.hypotheses.len()));
        }
        Ok(())
    }
}

fn padded(tokens: impl Iterator<Item = Token>, length: usize) -> impl Iterator<Item = i64> {
    tokens.map(i64::from).chain(std::iter::repeat(PADDING)).take(length)
}
