use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use prometheus::IntGauge;
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use super::Opener;
use super::queue::{Entry, Queue, Reply};
use crate::metrics::Metrics;
use crate::search::{self, Batch, Decoder, DecoderError};

const REOPEN_PAUSE: Duration = Duration::from_millis(500);

pub struct Worker {
    pub open: Opener,
    pub queue: Arc<Queue>,
    pub metrics: Arc<Metrics>,
}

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
        let mut decoder = match self.open_and_try() {
            Ok(decoder) => decoder,
            Err(error) => return drop(started.send(Err(error))),
        };
        self.metrics.healthy_workers.inc();
        started.send(Ok(())).ok();
        while let Some(entries) = runtime.block_on(self.queue.next_batch()) {
            let Err(error) = without_panics(|| self.search(decoder.as_mut(), entries)) else { continue };
            tracing::error!(%error, "a batch failed");
            self.metrics.failed_batches.inc();
            if without_panics(|| search::try_out(decoder.as_mut())).is_err() {
                drop(decoder);
                let Some(reopened) = self.reopen() else { return };
                decoder = reopened;
            }
        }
    }

    fn open_and_try(&self) -> Result<Box<dyn Decoder>, DecoderError> {
        without_panics(|| {
            let mut decoder = (self.open)()?;
            search::try_out(decoder.as_mut())?;
            Ok(decoder)
        })
    }

    /// Keeps trying until the model runs again, or the queue closes.
    fn reopen(&self) -> Option<Box<dyn Decoder>> {
        self.metrics.healthy_workers.dec();
        while !self.queue.is_closed() {
            match self.open_and_try() {
                Ok(decoder) => {
                    self.metrics.healthy_workers.inc();
                    return Some(decoder);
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
        let line = |Entry { job, reply, .. }| (job.source, (job.beam, (Counted::new(&metrics.searching_lines), reply)));
        let (sources, beams): (Vec<_>, Vec<_>) = entries.into_iter().map(line).unzip();
        let mut batch: Batch<(Counted, Reply)> = Batch::new(beams);
        metrics.encoder_seconds.observe_closure_duration(|| search::encode(decoder, &sources))?;
        while !batch.is_empty() {
            metrics.step_seconds.observe_closure_duration(|| batch.step(decoder))?;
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
