use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use tokio::sync::{Notify, oneshot};

use super::Job;
use crate::metrics::Metrics;
use crate::search::{Hypothesis, padded_length};

const SOURCE_TOKENS_PER_ROW: usize = 3;

/// Closed when the caller has gone.
pub type Reply = oneshot::Sender<Vec<Hypothesis>>;

pub struct Entry {
    pub job: Job,
    pub reply: Reply,
    since: Instant,
}

#[derive(Default)]
struct State {
    /// The waiting lines of each request. The request whose turn it is comes first.
    requests: VecDeque<VecDeque<Entry>>,
    lines: usize,
    idle_workers: usize,
    closed: bool,
}

pub struct Queue {
    state: Mutex<State>,
    changed: Notify,
    batch_rows: usize,
    metrics: Arc<Metrics>,
}

impl Queue {
    pub fn new(batch_rows: usize, metrics: Arc<Metrics>) -> Self {
        Self { state: Mutex::default(), changed: Notify::new(), batch_rows, metrics }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Queues one request's jobs. The answers are in the jobs' order.
    pub fn push(&self, jobs: Vec<Job>) -> Vec<oneshot::Receiver<Vec<Hypothesis>>> {
        let since = Instant::now();
        let entry = |job| {
            let (reply, answer) = oneshot::channel();
            (Entry { job, reply, since }, answer)
        };
        let (mut entries, answers): (Vec<Entry>, Vec<_>) = jobs.into_iter().map(entry).unzip();
        // Lines of like length finish together, which keeps a batch's last steps full.
        entries.sort_by_key(|entry| (padded_length(&entry.job.source), entry.job.beam.length()));
        if !entries.is_empty() {
            let mut state = self.state();
            state.lines += entries.len();
            state.requests.push_back(entries.into());
            self.metrics.queued_lines.set(state.lines as i64);
            self.changed.notify_one();
        }
        answers
    }

    pub fn close(&self) {
        self.state().closed = true;
        self.changed.notify_waiters();
    }

    pub fn is_closed(&self) -> bool {
        self.state().closed
    }

    /// Whatever is waiting, as soon as anything is. `None` once the queue is closed.
    pub async fn next_batch(&self) -> Option<Vec<Entry>> {
        self.state().idle_workers += 1;
        loop {
            let changed = self.changed.notified();
            {
                let mut state = self.state();
                if state.closed {
                    return None;
                }
                let batch = self.take(&mut state);
                if !batch.is_empty() {
                    state.idle_workers -= 1;
                    if state.lines > 0 {
                        self.changed.notify_one();
                    }
                    return Some(batch);
                }
            }
            changed.await;
        }
    }

    /// One line from each request in turn, so that a short request never waits for all of a long one.
    fn take(&self, state: &mut State) -> Vec<Entry> {
        self.drop_cancelled(state);
        let share = state.lines.div_ceil(state.idle_workers);
        let (mut batch, mut rows) = (Vec::<Entry>::new(), 0);
        let (first_round, mut requests) = (state.requests.len(), 0);
        let mut passed_over = Vec::new();
        while batch.len() < share
            && let Some(mut request) = state.requests.pop_front()
        {
            let job = &request[0].job;
            let kind = |job: &Job| (job.task, padded_length(&job.source));
            if batch.first().is_some_and(|first| kind(&first.job) != kind(job)) {
                passed_over.push(request);
                continue;
            }
            // A long source takes as much memory in the encoder as a wide beam does in the decoder.
            rows += job.beam.width().max(job.source.len().div_ceil(SOURCE_TOKENS_PER_ROW));
            if rows > self.batch_rows && !batch.is_empty() {
                passed_over.push(request);
                break;
            }
            requests += usize::from(batch.len() + passed_over.len() < first_round);
            batch.extend(request.pop_front());
            if !request.is_empty() {
                state.requests.push_back(request);
            }
        }
        // They keep their turn.
        passed_over.into_iter().rev().for_each(|request| state.requests.push_front(request));
        state.lines -= batch.len();
        self.metrics.queued_lines.set(state.lines as i64);
        if !batch.is_empty() {
            self.metrics.batch_lines.observe(batch.len() as f64);
            self.metrics.batch_requests.observe(requests as f64);
        }
        batch.iter().for_each(|entry| self.metrics.queue_wait_seconds.observe(entry.since.elapsed().as_secs_f64()));
        batch
    }

    fn drop_cancelled(&self, state: &mut State) {
        for request in state.requests.iter_mut().filter(|request| request[0].reply.is_closed()) {
            state.lines -= request.len();
            self.metrics.lines_cancelled.inc_by(request.len() as u64);
            request.clear();
        }
        state.requests.retain(|request| !request.is_empty());
    }

    /// Fails all that is waiting, for when no worker can run.
    pub fn abandon(&self) {
        let mut state = self.state();
        (state.requests, state.lines) = Default::default();
        self.metrics.queued_lines.set(0);
    }
}
