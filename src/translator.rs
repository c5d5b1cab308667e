//! Both models, and the engine that runs them.

use std::sync::Arc;

use crate::config::Limits;
use crate::engine::{Admission, Engine, EngineError};
use crate::metrics::Metrics;
use crate::model::Model;

/// A file's lines queued at a time. It fills every worker, and leaves most of the queue to other callers.
const PORTION: usize = 256;

pub struct Translator {
    pub song: Arc<Model>,
    pub dialogue: Arc<Model>,
    pub engine: Engine,
    pub limits: Limits,
    pub metrics: Arc<Metrics>,
}

impl Translator {
    /// A file is admitted once, and its lines take turns in that room.
    pub fn admit_file(&self, lines: usize) -> Result<Admission, EngineError> {
        self.engine.admit(lines.min(PORTION).min(self.limits.lines))
    }
}
