use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use prometheus::IntGauge;
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use super::queue::{Entry, Queue, Reply};
use super::{Opener, Task};
use crate::metrics::Metrics;
use crate::search::{self, Batch, Decoder, DecoderError};

const REOPEN_PAUSE: Duration = Duration::from_millis(500);

pub struct Worker {
    pub open: Opener,
    pub tasks: &'static [Task],
    pub queue: Arc<Queue>,
    pub metrics: Arc<Metrics>,
}

/// By task.
type Decoders = [Option<Box<dyn Decoder>>; 2];

/// Counts itself in a gauge for as long as it lives, panics included.
struct Counted<'a>(&'a IntGauge);

impl<'a> Counted<'a> {
    fn new(gauge: &'a IntGauge) -> Self {
        gauge.inc();
        Self(gauge)
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.dec();
    }
}

fn without_panics<T>(work: impl FnOnce() -> Result<T, DecoderError>) -> Result<T, DecoderError> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(DecoderError("a worker panicked".into())))
}

impl Worker {
    pub fn run(self, runtime: &Handle, started: oneshot::Sender<Result<(), DecoderError>>) {
        let mut decoders = match self.open_and_try() {
            Ok(decoders) => decoders,
            Err(error) => return drop(started.send(Err(error))),
        };
        self.metrics.healthy_workers.inc();
        started.send(Ok(())).ok();
        while let Some(entries) = runtime.block_on(self.queue.next_batch()) {
            let Some(decoder) = &mut decoders[entries[0].job.task as usize] else { continue };
            let Err(error) = without_panics(|| self.search(decoder.as_mut(), entries)) else { continue };
            tracing::error!(%error, "a batch failed");
            self.metrics.failed_batches.inc();
            if without_panics(|| search::try_out(decoder.as_mut())).is_err() {
                drop(decoders);
                let Some(reopened) = self.reopen() else { return };
                decoders = reopened;
            }
        }
    }

    fn open_and_try(&self) -> Result<Decoders, DecoderError> {
        without_panics(|| {
            let mut decoders = Decoders::default();
            for &task in self.tasks {
                search::try_out(decoders[task as usize].insert((self.open)(task)?).as_mut())?;
            }
            Ok(decoders)
        })
    }

    /// Keeps trying until the models run again, or the queue closes.
    fn reopen(&self) -> Option<Decoders> {
        self.metrics.healthy_workers.dec();
        while !self.queue.is_closed() {
            match self.open_and_try() {
                Ok(decoders) => {
                    self.metrics.healthy_workers.inc();
                    return Some(decoders);
                }
                Err(error) => tracing::error!(%error, "the model cannot be reopened"),
            }
            if self.metrics.healthy_workers.get() == 0 {
                self.queue.abandon();
            }
            std::thread::sleep(REOPEN_PAUSE);
        }
        None
    }

    /// On an error the unanswered replies are dropped, which is how their callers learn of it.
    fn search(&self, decoder: &mut dyn Decoder, entries: Vec<Entry>) -> Result<(), DecoderError> {
        let metrics = &self.metrics;
        let task = [entries[0].job.task.name()];
        let (encoding, stepping) =
            (metrics.encoder_seconds.with_label_values(&task), metrics.step_seconds.with_label_values(&task));
        let line = |Entry { job, reply, .. }| (job.source, (job.beam, (Counted::new(&metrics.searching_lines), reply)));
        let (sources, beams): (Vec<_>, Vec<_>) = entries.into_iter().map(line).unzip();
        let mut batch: Batch<(Counted, Reply)> = Batch::new(beams);
        encoding.observe_closure_duration(|| search::encode(decoder, &sources))?;
        while !batch.is_empty() {
            metrics.step_rows.observe(batch.rows() as f64);
            stepping.observe_closure_duration(|| batch.step(decoder))?;
            for (beam, (searching, reply)) in batch.remove(|beam, (_, reply)| beam.is_finished() || reply.is_closed()) {
                drop(searching);
                if reply.send(beam.into_hypotheses()).is_err() {
                    metrics.lines_cancelled.inc();
                }
            }
        }
        Ok(())
    }
}
