//! One worker's encoder and decoder sessions, and the tensors that they keep between steps.

use ort::memory::{AllocationDevice, Allocator, AllocatorType, MemoryInfo, MemoryType};
use ort::session::{IoBinding, Session};
use ort::value::{DynTensor, DynValue, Tensor, ValueType};

use super::Device;
use crate::search::{Decoder, DecoderError, Forecast, Rows, Step};

const PROBABILITIES: &str = "probabilities";
const LIKELIEST: &str = "likeliest.probabilities";
const TOKENS: &str = "likeliest.tokens";

pub struct Sessions {
    encoder: Session,
    decoder: Session,
    encoding: IoBinding,
    decoding: IoBinding,
    caches: Vec<Cache>,
    device: MemoryInfo<'static>,
    host: MemoryInfo<'static>,
    vocabulary: usize,
    gives_likeliest: bool,
    /// The last step's outputs, of the three above.
    fetched: [Option<DynValue>; 3],
}

/// A decoder output that is fed back in at the next step.
struct Cache {
    past: String,
    present: String,
    empty: DynTensor,
}

impl From<ort::Error> for DecoderError {
    fn from(error: ort::Error) -> Self {
        Self(error.to_string())
    }
}

impl Sessions {
    pub(super) fn new(encoder: Session, decoder: Session, device: Device, vocabulary: usize) -> ort::Result<Self> {
        let mut caches = Vec::new();
        for input in decoder.inputs() {
            if let (Some(name), ValueType::Tensor { ty, shape, .. }) =
                (input.name().strip_prefix("past."), input.dtype())
            {
                let &[_, ref between @ .., _, width] = &shape[..] else {
                    return Err(ort::Error::new(format!("past.{name} must have three dimensions or more")));
                };
                let empty = DynTensor::new(&Allocator::default(), *ty, [&[1], between, &[0, width]].concat())?;
                caches.push(Cache { past: format!("past.{name}"), present: format!("present.{name}"), empty });
            }
        }
        let memory = |device| MemoryInfo::new(device, 0, AllocatorType::Device, MemoryType::Default);
        Ok(Self {
            encoding: encoder.create_binding()?,
            decoding: decoder.create_binding()?,
            device: memory(if device == Device::Cuda { AllocationDevice::CUDA } else { AllocationDevice::CPU })?,
            host: memory(AllocationDevice::CPU)?,
            gives_likeliest: decoder.outputs().iter().any(|output| output.name() == LIKELIEST),
            encoder,
            decoder,
            caches,
            vocabulary,
            fetched: [None, None, None],
        })
    }
}

fn bind_ids(binding: &mut IoBinding, name: &str, shape: &[usize], ids: &[i64]) -> ort::Result<()> {
    // Owned, since ort copies a borrowed tensor under a process-wide lock, and can deadlock there.
    binding.bind_input(name, &Tensor::from_array((shape, ids.to_vec()))?)
}

fn missing(name: &str) -> DecoderError {
    DecoderError(format!("the decoder graph has no output {name}"))
}

impl Decoder for Sessions {
    fn encode(&mut self, sources: &[i64], lines: usize) -> Result<(), DecoderError> {
        self.decoding.clear();
        bind_ids(&mut self.encoding, "tokens", &[lines, sources.len() / lines], sources)?;
        // Outputs are bound anew each time, since a bound one keeps its last shape.
        for output in self.encoder.outputs() {
            self.encoding.bind_output_to_device(output.name(), &self.device)?;
        }
        for (name, memory) in self.encoder.run_binding(&self.encoding)? {
            self.decoding.bind_input(name, &memory)?;
        }
        for cache in &self.caches {
            self.decoding.bind_input(&cache.past, &cache.empty)?;
        }
        Ok(())
    }

    fn step(&mut self, step: &Step) -> Result<Forecast<'_>, DecoderError> {
        let (lines, rows) = (step.lines.len(), step.parents.len());
        bind_ids(&mut self.decoding, "tokens", &[lines, step.tokens.len() / lines], &step.tokens)?;
        let inputs = [
            ("parents", &step.parents),
            ("lines", &step.lines),
            ("position", &step.position),
            ("remaining", &step.remaining),
            ("until_rest", &step.until_rest),
        ];
        for (name, ids) in inputs {
            if self.decoder.inputs().iter().any(|input| input.name() == name) {
                bind_ids(&mut self.decoding, name, &[ids.len()], ids)?;
            }
        }
        let is_whole_wanted = step.needs_every_token || !self.gives_likeliest;
        let wanted =
            [(PROBABILITIES, is_whole_wanted), (LIKELIEST, self.gives_likeliest), (TOKENS, self.gives_likeliest)];
        self.fetched = [None, None, None];
        self.decoding.clear_outputs();
        for (name, _) in wanted.iter().filter(|(_, is_wanted)| *is_wanted) {
            self.decoding.bind_output_to_device(*name, &self.host)?;
        }
        for cache in &self.caches {
            self.decoding.bind_output_to_device(&cache.present, &self.device)?;
        }
        let mut outputs = self.decoder.run_binding(&self.decoding)?;
        self.fetched = wanted.map(|(name, _)| outputs.remove(name));
        let present = |cache: &Cache| outputs.remove(&cache.present).ok_or_else(|| missing(&cache.present));
        let presents = self.caches.iter().map(present).collect::<Result<Vec<_>, _>>()?;
        drop(outputs);
        for (cache, present) in self.caches.iter().zip(&presents) {
            self.decoding.bind_input(&cache.past, present)?;
        }

        let [whole, likeliest, tokens] = self.fetched.each_ref().map(Option::as_ref);
        let whole = whole.map(|whole| read_rows(whole, None, rows)).transpose()?;
        if let Some(Rows { columns, .. }) = whole.filter(|whole| whole.columns != self.vocabulary) {
            return Err(DecoderError(format!(
                "the decoder gave {columns} probabilities for {} tokens",
                self.vocabulary
            )));
        }
        Ok(Forecast { whole, likeliest: likeliest.map(|likeliest| read_rows(likeliest, tokens, rows)).transpose()? })
    }
}

fn read_rows<'a>(values: &'a DynValue, tokens: Option<&'a DynValue>, rows: usize) -> ort::Result<Rows<'a>> {
    let probabilities = values.try_extract_tensor()?.1;
    let tokens = tokens.map(|tokens| tokens.try_extract_tensor()).transpose()?.map(|(_, tokens)| tokens);
    Ok(Rows { probabilities, tokens, columns: probabilities.len() / rows })
}
