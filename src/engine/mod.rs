//! Runs searches for every caller at once: a bounded queue of lines, and worker threads that each own a model.

mod queue;
#[cfg(test)]
mod tests;
mod worker;

use std::sync::Arc;
use std::thread::JoinHandle;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::metrics::Metrics;
use crate::search::{Beam, Decoder, DecoderError, Hypothesis, Token};
use queue::Queue;
use worker::Worker;

pub struct Job {
    pub source: Vec<Token>,
    pub beam: Beam,
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum EngineError {
    #[error("the queue is full; try again shortly")]
    Full,
    #[error("the service is stopping, or its model is not running; try again shortly")]
    Unavailable,
    #[error("the search failed inside the service; try again")]
    Failed,
}

/// Opens a model for one worker, at the start and again after a failure.
pub type Opener = Arc<dyn Fn() -> Result<Box<dyn Decoder>, DecoderError> + Send + Sync>;

#[derive(Debug, Clone, Copy)]
pub struct Sizes {
    pub workers: usize,
    /// The most hypotheses in a batch, unless one line alone has more.
    pub batch_rows: usize,
    /// The most lines admitted and not yet answered.
    pub lines: usize,
}

/// Room in the queue for some lines.
pub struct Admission(OwnedSemaphorePermit);

impl Admission {
    pub fn lines(&self) -> usize {
        self.0.num_permits()
    }
}

pub struct Engine {
    queue: Arc<Queue>,
    room: Arc<Semaphore>,
    metrics: Arc<Metrics>,
    workers: Vec<JoinHandle<()>>,
}

impl Engine {
    /// Returns once every worker has opened the model and run it.
    pub async fn start(open: Opener, sizes: Sizes, metrics: Arc<Metrics>) -> Result<Self, DecoderError> {
        let queue = Arc::new(Queue::new(sizes.batch_rows, metrics.clone()));
        let mut engine = Self { queue, room: Arc::new(Semaphore::new(sizes.lines)), metrics, workers: Vec::new() };
        let mut starts = Vec::new();
        for number in 0..sizes.workers {
            let worker = Worker { open: open.clone(), queue: engine.queue.clone(), metrics: engine.metrics.clone() };
            let (started, start) = oneshot::channel();
            let runtime = tokio::runtime::Handle::current();
            let thread = std::thread::Builder::new().name(format!("worker-{number}"));
            let thread = thread.spawn(move || worker.run(&runtime, started));
            engine.workers.push(thread.map_err(|cause| DecoderError(format!("cannot start a worker: {cause}")))?);
            starts.push(start);
        }
        for start in starts {
            start.await.map_err(|_| DecoderError("a worker stopped while starting".into()))??;
        }
        Ok(engine)
    }

    pub fn is_healthy(&self) -> bool {
        self.metrics.healthy_workers.get() > 0
    }

    /// Room for all the lines at once, or an error at once.
    pub fn admit(&self, lines: usize) -> Result<Admission, EngineError> {
        if !self.is_healthy() {
            return Err(EngineError::Unavailable);
        }
        let lines = u32::try_from(lines).map_err(|_| EngineError::Full)?;
        self.room.clone().try_acquire_many_owned(lines).map(Admission).map_err(|_| EngineError::Full)
    }

    /// Each job's hypotheses, best first. Dropping the future cancels the jobs.
    ///
    /// The admission covers the jobs until they are all answered, and can then be used for as many again.
    pub async fn search(&self, jobs: Vec<Job>, admission: &Admission) -> Result<Vec<Vec<Hypothesis>>, EngineError> {
        debug_assert!(jobs.len() <= admission.lines());
        let mut found = Vec::with_capacity(jobs.len());
        for answer in self.queue.push(jobs) {
            found.push(answer.await.map_err(|_| EngineError::Failed)?);
        }
        Ok(found)
    }
}

impl Drop for Engine {
    /// ONNX Runtime must not be in use while the process exits.
    fn drop(&mut self) {
        self.queue.close();
        for worker in self.workers.drain(..) {
            worker.join().ok();
        }
    }
}
