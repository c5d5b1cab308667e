//! Opens a model's sessions for each worker.

use std::sync::Arc;

use ort::session::Session;
use ort::session::builder::{PrepackedWeights, SessionBuilder};
use ort::value::{DynValue, Tensor};
use safetensors::{Dtype, SafeTensors};

use super::{Device, Model, ModelError, Runtime, Sessions};

pub struct Loader {
    model: Arc<Model>,
    runtime: Runtime,
    /// ONNX Runtime shares the packed form only of matrices that each session is handed by name.
    matrices: Vec<(String, Arc<DynValue>)>,
    packed: PrepackedWeights,
}

impl Loader {
    pub fn new(model: Arc<Model>, runtime: Runtime) -> Result<Self, ModelError> {
        let file = &model.folder.manifest.files.weights;
        let stored =
            SafeTensors::deserialize(model.weights.bytes()).map_err(|cause| ModelError::invalid(file, cause))?;
        let mut matrices = Vec::new();
        for (name, matrix) in stored.iter().filter(|_| runtime.device == Device::Cpu) {
            let (shape, bytes) = (matrix.shape(), matrix.data());
            let tensor = match matrix.dtype() {
                Dtype::I8 => Tensor::from_array((shape, Vec::from_iter(bytes.iter().map(|byte| byte.cast_signed()))))
                    .map(Tensor::into_dyn),
                Dtype::F32 if shape.len() == 2 => {
                    let values = bytes.as_chunks().0.iter().map(|&value| f32::from_le_bytes(value));
                    Tensor::from_array((shape, Vec::from_iter(values))).map(Tensor::into_dyn)
                }
                _ => continue,
            };
            matrices.push((name.to_owned(), Arc::new(tensor.map_err(|cause| ModelError::invalid(file, cause))?)));
        }
        Ok(Self { model, runtime, matrices, packed: PrepackedWeights::new() })
    }

    pub fn open(&self) -> Result<Sessions, ModelError> {
        let (device, vocabulary) = (self.runtime.device, self.model.shape.target_vocabulary);
        let graphs = self.model.folder.graphs(device)?;
        Sessions::new(self.session(&graphs.encoder)?, self.session(&graphs.decoder)?, device, vocabulary)
            .map_err(|cause| ModelError::invalid(&graphs.decoder, cause))
    }

    fn session(&self, graph: &str) -> Result<Session, ModelError> {
        let mut builder = self.builder().map_err(|cause| ModelError::Runtime(cause.to_string()))?;
        if self.runtime.device == Device::Cuda {
            // The provider would otherwise fall back to the CPU in silence.
            let cuda = ort::ep::CUDA::default().build().error_on_failure();
            builder = builder.with_execution_providers([cuda]).map_err(|cause| {
                let needs = "It needs an NVIDIA GPU and driver, CUDA 13, cuDNN 9 and a GPU build of ONNX Runtime";
                ModelError::Runtime(format!(
                    "CUDA cannot be used. {needs}; otherwise use --device cpu. The cause: {cause}"
                ))
            })?;
        }
        // With an arena, each of a worker's four sessions would keep the most memory that it ever needed.
        let cpu = ort::ep::CPU::default().with_arena_allocator(false).build();
        let mut builder =
            builder.with_execution_providers([cpu]).map_err(|cause| ModelError::Runtime(cause.to_string()))?;
        let folder = &self.model.folder;
        let session = builder.commit_from_memory(&folder.bytes(graph)?);
        session.map_err(|cause| ModelError::invalid(&format!("{graph} or {}", folder.manifest.files.weights), cause))
    }

    fn builder(&self) -> ort::Result<SessionBuilder> {
        let mut builder = Session::builder(&self.runtime.environment)?
            // A worker has one core, and the workers side by side fill the machine.
            .with_intra_threads(1)?
            // Planned layouts are kept for each shape seen, and shapes here seldom repeat.
            .with_memory_pattern(false)?
            .with_prepacked_weights(&self.packed)?
            .with_external_initializer_file_in_memory(
                &self.model.folder.manifest.files.weights,
                self.model.weights.shared(),
            )?;
        // Without VNNI, x86's int8 products overflow. With it they are exact, and the guard would halve their speed.
        #[cfg(target_arch = "x86_64")]
        if !(is_x86_feature_detected!("avx512vnni") || is_x86_feature_detected!("avxvnni")) {
            builder = builder.with_precise_qmm()?;
        }
        for (name, matrix) in &self.matrices {
            builder = builder.with_initializer(name, matrix.clone())?;
        }
        Ok(builder)
    }
}
