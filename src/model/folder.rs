//! A model's manifest and files, on disk or built in.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Device, ModelError};
use crate::engine::Task;

const MANIFEST: &str = "manifest.json";
const FORMAT_VERSION: u32 = 1;

type BuiltIn = &'static [(&'static str, &'static [u8])];

macro_rules! built_in {
    ($task:literal, $targets:literal) => {
        built_in!($task; $targets, "manifest.json", "weights.safetensors", "tokenizer.json",
            "encoder.int8.onnx", "decoder.int8.onnx", "encoder.float16.onnx", "decoder.float16.onnx")
    };
    ($task:literal; $($file:literal),*) => {
        &[$(($file, include_bytes!(concat!("../../onnx/models/", $task, "/", $file)))),*]
    };
}

static SONG: BuiltIn = built_in!("song", "characters.txt");
static DIALOGUE: BuiltIn = built_in!("dialogue", "pieces.txt");

#[derive(Debug, Clone, Copy, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Shape {
    pub encoder_layers: usize,
    pub decoder_layers: usize,
    pub width: usize,
    pub heads: usize,
    pub feed_forward: usize,
    pub source_vocabulary: usize,
    pub target_vocabulary: usize,
    /// The most tokens that a source may have.
    pub source_positions: usize,
}

#[derive(Deserialize)]
pub(super) struct Manifest {
    pub name: String,
    pub task: Task,
    /// How a dialogue model was trained to read earlier turns.
    pub context: Option<String>,
    pub shape: Shape,
    pub files: Files,
}

#[derive(Deserialize)]
pub(super) struct Files {
    pub weights: String,
    pub tokenizer: String,
    #[serde(alias = "characters")]
    pub targets: String,
    cpu: Graphs,
    cuda: Option<Graphs>,
}

#[derive(Deserialize)]
pub(super) struct Graphs {
    pub encoder: String,
    pub decoder: String,
}

enum Place {
    BuiltIn(BuiltIn),
    Directory(PathBuf),
}

impl Place {
    fn bytes(&self, file: &str) -> Result<Cow<'static, [u8]>, ModelError> {
        match self {
            Self::BuiltIn(files) => {
                let found = files.iter().find(|(name, _)| *name == file);
                found
                    .map(|(_, bytes)| Cow::Borrowed(*bytes))
                    .ok_or_else(|| ModelError::invalid(file, "it is not built in"))
            }
            Self::Directory(directory) => {
                let path = directory.join(file);
                std::fs::read(&path).map(Cow::Owned).map_err(|cause| ModelError::Unreadable { path, cause })
            }
        }
    }

    fn text(&self, file: &str) -> Result<String, ModelError> {
        Ok(encoding_rs::UTF_8.decode(&self.bytes(file)?).0.into_owned())
    }
}

pub(super) struct Folder {
    place: Place,
    pub manifest: Manifest,
}

impl Folder {
    pub fn open(task: Task, directory: Option<&Path>) -> Result<Self, ModelError> {
        let place = match (directory, task) {
            (Some(directory), _) => Place::Directory(directory.to_owned()),
            (None, Task::Song) => Place::BuiltIn(SONG),
            (None, Task::Dialogue) => Place::BuiltIn(DIALOGUE),
        };
        let invalid = |cause| ModelError::invalid(MANIFEST, cause);
        let fields: serde_json::Value = serde_json::from_str(&place.text(MANIFEST)?).map_err(invalid)?;
        let version = &fields["format_version"];
        if *version != FORMAT_VERSION {
            let cause = format!("its format_version is {version}, and this release reads {FORMAT_VERSION}");
            return Err(ModelError::invalid(MANIFEST, cause));
        }
        let manifest = Manifest::deserialize(fields).map_err(invalid)?;
        if manifest.task != task {
            return Err(ModelError::invalid(
                MANIFEST,
                format!("its task is {:?}, not {:?}", manifest.task.name(), task.name()),
            ));
        }
        Ok(Self { place, manifest })
    }

    pub fn bytes(&self, file: &str) -> Result<Cow<'static, [u8]>, ModelError> {
        self.place.bytes(file)
    }

    pub fn text(&self, file: &str) -> Result<String, ModelError> {
        self.place.text(file)
    }

    pub fn graphs(&self, device: Device) -> Result<&Graphs, ModelError> {
        let files = &self.manifest.files;
        match device {
            Device::Cpu => Ok(&files.cpu),
            Device::Cuda => files.cuda.as_ref().ok_or_else(|| ModelError::invalid(MANIFEST, "it lists no cuda graphs")),
        }
    }
}
