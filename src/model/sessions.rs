//! One worker's encoder and decoder sessions, and the tensors that they keep between steps.

use ort::memory::{AllocationDevice, Allocator, AllocatorType, MemoryInfo, MemoryType};
use ort::session::{IoBinding, Session};
use ort::value::{DynTensor, DynValue, Tensor, ValueType};

use super::Device;
use crate::search::{Decoder, DecoderError, Step};

const PROBABILITIES: &str = "probabilities";

pub struct Sessions {
    encoder: Session,
    decoder: Session,
    encoding: IoBinding,
    decoding: IoBinding,
    caches: Vec<Cache>,
    device: MemoryInfo<'static>,
    host: MemoryInfo<'static>,
    vocabulary: usize,
    probabilities: Option<DynValue>,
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
                let &[_, heads, _, head_width] = &shape[..] else {
                    return Err(ort::Error::new(format!("past.{name} must have four dimensions")));
                };
                let empty = DynTensor::new(&Allocator::default(), *ty, [1, heads, 0, head_width])?;
                caches.push(Cache { past: format!("past.{name}"), present: format!("present.{name}"), empty });
            }
        }
        let memory = |device| MemoryInfo::new(device, 0, AllocatorType::Device, MemoryType::Default);
        Ok(Self {
            encoding: encoder.create_binding()?,
            decoding: decoder.create_binding()?,
            device: memory(if device == Device::Cuda { AllocationDevice::CUDA } else { AllocationDevice::CPU })?,
            host: memory(AllocationDevice::CPU)?,
            encoder,
            decoder,
            caches,
            vocabulary,
            probabilities: None,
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

    fn step(&mut self, step: &Step) -> Result<&[f32], DecoderError> {
        let lines = step.lines.len();
        bind_ids(&mut self.decoding, "tokens", &[lines, step.tokens.len() / lines], &step.tokens)?;
        for (name, ids) in [
            ("parents", &step.parents),
            ("lines", &step.lines),
            ("position", &step.position),
            ("remaining", &step.remaining),
            ("until_rest", &step.until_rest),
        ] {
            bind_ids(&mut self.decoding, name, &[ids.len()], ids)?;
        }
        self.probabilities = None;
        self.decoding.bind_output_to_device(PROBABILITIES, &self.host)?;
        for cache in &self.caches {
            self.decoding.bind_output_to_device(&cache.present, &self.device)?;
        }
        let mut outputs = self.decoder.run_binding(&self.decoding)?;
        let mut take = |name: &str| outputs.remove(name).ok_or_else(|| missing(name));
        let probabilities = self.probabilities.insert(take(PROBABILITIES)?);
        let presents = self.caches.iter().map(|cache| take(&cache.present)).collect::<Result<Vec<_>, _>>()?;
        drop(outputs);
        for (cache, present) in self.caches.iter().zip(&presents) {
            self.decoding.bind_input(&cache.past, present)?;
        }
        let (shape, values) = probabilities.try_extract_tensor::<f32>()?;
        if values.len() != step.parents.len() * self.vocabulary {
            return Err(DecoderError(format!(
                "the decoder gave {shape} probabilities for {} characters",
                self.vocabulary
            )));
        }
        Ok(values)
    }
}
