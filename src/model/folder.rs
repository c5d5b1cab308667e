//! A model's manifest and files, on disk or built in.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Device, ModelError};

const MANIFEST: &str = "manifest.json";
const FORMAT_VERSION: u32 = 1;

macro_rules! built_in {
    ($($file:literal),*) => { &[$(($file, include_bytes!(concat!("../../onnx/models/song/", $file)))),*] };
}

static BUILT_IN: &[(&str, &[u8])] = built_in![
    "manifest.json",
    "weights.safetensors",
    "tokenizer.json",
    "characters.txt",
    "encoder.int8.onnx",
    "decoder.int8.onnx",
    "encoder.float16.onnx",
    "decoder.float16.onnx"
];

#[derive(Debug, Clone, Copy, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Shape {
    pub encoder_layers: usize,
    pub decoder_layers: usize,
    pub width: usize,
    pub heads: usize,
    pub feed_forward: usize,
    pub source_vocabulary: usize,
    pub target_vocabulary: usize,
    /// The most tokens that an English line may have.
    pub source_positions: usize,
}

#[derive(Deserialize)]
pub(super) struct Manifest {
    pub name: String,
    task: String,
    pub shape: Shape,
    pub files: Files,
}

#[derive(Deserialize)]
pub(super) struct Files {
    pub weights: String,
    pub tokenizer: String,
    pub characters: String,
    cpu: Graphs,
    cuda: Option<Graphs>,
}

#[derive(Deserialize)]
pub(super) struct Graphs {
    pub encoder: String,
    pub decoder: String,
}

pub(super) struct Folder {
    directory: Option<PathBuf>,
    pub manifest: Manifest,
}

fn read(directory: Option<&Path>, file: &str) -> Result<Cow<'static, [u8]>, ModelError> {
    let Some(directory) = directory else {
        let found = BUILT_IN.iter().find(|(name, _)| *name == file);
        return found
            .map(|(_, bytes)| Cow::Borrowed(*bytes))
            .ok_or_else(|| ModelError::invalid(file, "it is not built in"));
    };
    let path = directory.join(file);
    std::fs::read(&path).map(Cow::Owned).map_err(|cause| ModelError::Unreadable { path, cause })
}

fn read_text(directory: Option<&Path>, file: &str) -> Result<String, ModelError> {
    Ok(encoding_rs::UTF_8.decode(&read(directory, file)?).0.into_owned())
}

impl Folder {
    pub fn open(directory: Option<&Path>) -> Result<Self, ModelError> {
        let invalid = |cause| ModelError::invalid(MANIFEST, cause);
        let fields: serde_json::Value = serde_json::from_str(&read_text(directory, MANIFEST)?).map_err(invalid)?;
        let version = &fields["format_version"];
        if *version != FORMAT_VERSION {
            let cause = format!("its format_version is {version}, and this release reads {FORMAT_VERSION}");
            return Err(ModelError::invalid(MANIFEST, cause));
        }
        let manifest = Manifest::deserialize(fields).map_err(invalid)?;
        if manifest.task != "song" {
            return Err(ModelError::invalid(MANIFEST, format!("its task is {:?}, not \"song\"", manifest.task)));
        }
        Ok(Self { directory: directory.map(Path::to_owned), manifest })
    }

    pub fn bytes(&self, file: &str) -> Result<Cow<'static, [u8]>, ModelError> {
        read(self.directory.as_deref(), file)
    }

    pub fn text(&self, file: &str) -> Result<String, ModelError> {
        read_text(self.directory.as_deref(), file)
    }

    pub fn graphs(&self, device: Device) -> Result<&Graphs, ModelError> {
        let files = &self.manifest.files;
        match device {
            Device::Cpu => Ok(&files.cpu),
            Device::Cuda => files.cuda.as_ref().ok_or_else(|| ModelError::invalid(MANIFEST, "it lists no cuda graphs")),
        }
    }
}
