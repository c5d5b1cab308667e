//! A model folder, its vocabularies, and the ONNX Runtime sessions that run it.

mod coverage;
mod folder;
mod lexicon;
mod loader;
mod runtime;
mod sessions;
mod vocabulary;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};

pub use coverage::Coverage;
use folder::Folder;
pub use folder::Shape;
pub use lexicon::Lexicon;
pub use loader::Loader;
pub use runtime::Runtime;
pub use sessions::Sessions;
pub use vocabulary::{END, Vocabulary};

use crate::engine::Task;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Device {
    Cpu,
    Cuda,
}

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: std::io::Error },
    #[error("the model's {file} is not usable: {cause}")]
    Invalid { file: String, cause: String },
    #[error("{0}")]
    Runtime(String),
}

impl ModelError {
    fn invalid(file: &str, cause: impl ToString) -> Self {
        Self::Invalid { file: file.to_owned(), cause: cause.to_string() }
    }
}

enum Weights {
    BuiltIn(&'static [u8]),
    Read(Arc<[u8]>),
}

impl Weights {
    fn bytes(&self) -> &[u8] {
        match self {
            Self::BuiltIn(bytes) => bytes,
            Self::Read(bytes) => bytes,
        }
    }

    /// As ort takes them. A built-in model's copy lasts only while its session loads.
    fn shared(&self) -> Arc<[u8]> {
        match self {
            Self::BuiltIn(bytes) => Arc::from(*bytes),
            Self::Read(bytes) => bytes.clone(),
        }
    }
}

pub struct Model {
    pub name: String,
    pub shape: Shape,
    pub vocabulary: Vocabulary,
    pub lexicon: Lexicon,
    weights: Weights,
    folder: Folder,
}

impl Model {
    /// The model in `directory`, or else the one that is built in.
    pub fn open(task: Task, directory: Option<&Path>) -> Result<Arc<Self>, ModelError> {
        let folder = Folder::open(task, directory)?;
        let (name, shape) = (folder.manifest.name.clone(), folder.manifest.shape);
        let weights_file = &folder.manifest.files.weights;
        let weights = match folder.bytes(weights_file)? {
            Cow::Borrowed(bytes) => Weights::BuiltIn(bytes),
            Cow::Owned(bytes) => Weights::Read(bytes.into()),
        };
        let stored =
            SafeTensors::deserialize(weights.bytes()).map_err(|cause| ModelError::invalid(weights_file, cause))?;
        let lexicon = Lexicon::read(&stored).unwrap_or_default();
        Ok(Arc::new(Self { name, shape, vocabulary: Vocabulary::read(&folder)?, lexicon, weights, folder }))
    }

    pub fn reads_context(&self) -> bool {
        self.folder.manifest.context.as_ref().is_some_and(|context| context != "none")
    }
}
