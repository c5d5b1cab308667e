//! Runs searches for every caller at once: a bounded queue of lines, and worker threads that each run both models.

mod queue;
#[cfg(test)]
mod tests;
mod worker;

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::JoinHandle;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::metrics::Metrics;
use crate::search::{Beam, Decoder, DecoderError, Hypothesis, Token};
use queue::Queue;
use worker::Worker;

/// Which model a job is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    Song,
    Dialogue,
}

impl Task {
    pub const ALL: [Self; 2] = [Self::Song, Self::Dialogue];

    pub fn name(self) -> &'static str {
        ["song", "dialogue"][self as usize]
    }
}

pub struct Job {
    pub task: Task,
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
pub type Opener = Arc<dyn Fn(Task) -> Result<Box<dyn Decoder>, DecoderError> + Send + Sync>;

/// Told how many searches of a round are done, and how many the round has.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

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

pub struct Engine {
    queue: Arc<Queue>,
    room: Arc<Semaphore>,
    metrics: Arc<Metrics>,
    workers: Vec<JoinHandle<()>>,
}

impl Engine {
    /// Returns once every worker has opened the models of `tasks` and run them.
    pub async fn start(
        open: Opener,
        tasks: &'static [Task],
        sizes: Sizes,
        metrics: Arc<Metrics>,
    ) -> Result<Self, DecoderError> {
        metrics.queue_capacity.set(sizes.lines as i64);
        for task in tasks {
            // From zero, so that a rate counts the first lines too.
            metrics.lines_translated.with_label_values(&[task.name()]);
        }
        let queue = Arc::new(Queue::new(sizes.batch_rows, metrics.clone()));
        let mut engine = Self { queue, room: Arc::new(Semaphore::new(sizes.lines)), metrics, workers: Vec::new() };
        let mut starts = Vec::new();
        for number in 0..sizes.workers {
            let worker =
                Worker { open: open.clone(), tasks, queue: engine.queue.clone(), metrics: engine.metrics.clone() };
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

    /// How many more lines would be admitted now.
    pub fn room(&self) -> usize {
        self.room.available_permits()
    }

    /// Each job's hypotheses, best first. Dropping the future cancels the jobs.
    ///
    /// The jobs belong to `lines` lines. If fewer were admitted, the jobs are made and queued a portion at a time.
    pub async fn search<Item: Sync>(
        &self,
        (items, lines): (&[Item], usize),
        job: impl Fn(&Item) -> Job + Sync,
        admission: &Admission,
        progress: Progress<'_>,
    ) -> Result<Vec<Vec<Hypothesis>>, EngineError> {
        // Two portions are queued at once, so that no worker waits for the end of one.
        let admitted = admission.0.num_permits();
        let portions = if lines <= admitted { 1 } else { (2 * lines).div_ceil(admitted.max(1)) };
        let mut waiting = items.chunks(items.len().div_ceil(portions).max(1));
        let (mut queued, mut found) = (VecDeque::new(), Vec::with_capacity(items.len()));
        loop {
            let room = 2 - queued.len();
            queued
                .extend(waiting.by_ref().take(room).map(|portion| self.queue.push(portion.iter().map(&job).collect())));
            let Some(answers) = queued.pop_front() else { return Ok(found) };
            for answer in answers {
                progress(found.len(), items.len());
                found.push(answer.await.map_err(|_| EngineError::Failed)?);
            }
        }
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
