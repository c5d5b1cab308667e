//! The engine on a toy model, where failures and timing can be arranged.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;

use super::*;
use crate::search::{Breadth, Forecast, Rows, Steering, Step};

const PANIC: Token = 666;

#[derive(Default)]
struct World {
    /// The first token of each source, for each batch.
    batches: Mutex<Vec<Vec<i64>>>,
    paused: AtomicBool,
    broken: AtomicBool,
}

struct Toy(Arc<World>, Vec<f32>);

impl Decoder for Toy {
    fn encode(&mut self, sources: &[i64], lines: usize) -> Result<(), DecoderError> {
        assert!(!sources.contains(&PANIC.into()), "the toy model was told to panic");
        self.0.batches.lock().unwrap().push(sources.chunks(sources.len() / lines).map(|source| source[0]).collect());
        Ok(())
    }

    fn step(&mut self, step: &Step) -> Result<Forecast<'_>, DecoderError> {
        while self.0.paused.load(SeqCst) {
            std::thread::sleep(Duration::from_millis(1));
        }
        if self.0.broken.load(SeqCst) {
            return Err(DecoderError("the device is gone".into()));
        }
        self.1 = [0.25, 0.75].repeat(step.parents.len());
        Ok(Forecast { likeliest: None, whole: Some(Rows { probabilities: &self.1, tokens: None, columns: 2 }) })
    }
}

struct Free(usize);

impl Steering for Free {
    fn length(&self) -> usize {
        self.0
    }
    fn cost(&self, _: &[Token]) -> f32 {
        0.0
    }
}

/// A name of 100 or more is dialogue.
fn job(&(name, length): &(Token, usize)) -> Job {
    let task = if name < 100 { Task::Song } else { Task::Dialogue };
    Job {
        task,
        source: vec![name],
        beam: Beam::new(Box::new(Free(length)), Breadth { width: 2, margin: 9.0, distinct: 0 }),
    }
}

async fn start(batch_rows: usize) -> (Engine, Arc<World>) {
    let world = Arc::new(World::default());
    let seen = world.clone();
    let open: Opener = Arc::new(move |_| Ok(Box::new(Toy(seen.clone(), Vec::new()))));
    let sizes = Sizes { workers: 1, batch_rows, lines: 10 };
    let engine = Engine::start(open, &Task::ALL, sizes, Arc::new(Metrics::new().unwrap())).await.unwrap();
    world.batches.lock().unwrap().clear();
    (engine, world)
}

async fn run(engine: &Engine, jobs: Vec<(Token, usize)>) -> Result<Vec<Vec<Hypothesis>>, EngineError> {
    let admission = engine.admit(jobs.len())?;
    engine.search((&jobs, jobs.len()), job, &admission, &|_, _| ()).await
}

async fn until(holds: impl Fn() -> bool) {
    let wait = async {
        while !holds() {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), wait).await.unwrap();
}

#[tokio::test]
async fn waiting_requests_share_a_batch_and_take_turns() {
    let (engine, world) = start(6).await;
    world.paused.store(true, SeqCst);
    let mut first = Box::pin(run(&engine, vec![(1, 1)]));
    assert!((&mut first).now_or_never().is_none());
    until(|| engine.metrics.searching_lines.get() == 1).await;
    let album = run(&engine, vec![(2, 3); 6]);
    let mut others = Box::pin(join_all([album, run(&engine, vec![(3, 5)])]));
    assert!((&mut others).now_or_never().is_none());
    world.paused.store(false, SeqCst);
    assert_eq!(others.await[1].as_ref().unwrap()[0][0].tokens, [1; 5]);
    assert_eq!(*world.batches.lock().unwrap(), [&[1][..], &[2, 3, 2], &[2, 2, 2], &[2]]);
}

#[tokio::test]
async fn songs_and_dialogue_take_turns_in_batches_of_their_own() {
    let (engine, world) = start(4).await;
    world.paused.store(true, SeqCst);
    let mut first = Box::pin(run(&engine, vec![(1, 1)]));
    assert!((&mut first).now_or_never().is_none());
    until(|| engine.metrics.searching_lines.get() == 1).await;
    let mut both = Box::pin(join_all([run(&engine, vec![(2, 1); 4]), run(&engine, vec![(100, 1); 4])]));
    assert!((&mut both).now_or_never().is_none());
    world.paused.store(false, SeqCst);
    assert!(both.await.iter().all(Result::is_ok));
    assert_eq!(world.batches.lock().unwrap()[1..], [[2, 2], [100, 100], [2, 2], [100, 100]]);
}

#[tokio::test]
async fn a_file_never_queues_more_than_it_was_admitted_for() {
    let (engine, _) = start(2).await;
    let (admission, lines) = (engine.admit(4).unwrap(), Vec::from_iter((1..=21).map(|length| (1, length))));
    let within = |_, _| assert!(engine.metrics.queued_lines.get() <= 4);
    let found = engine.search((&lines, lines.len()), job, &admission, &within).await.unwrap();
    assert!(found.iter().map(|found| found[0].tokens.len()).eq(1..=21));
}

#[tokio::test]
async fn a_request_is_admitted_whole_or_refused_whole() {
    let (engine, _) = start(6).await;
    let held = engine.admit(7).unwrap();
    assert!(matches!(engine.admit(4), Err(EngineError::Full)));
    assert!(engine.admit(3).is_ok());
    drop(held);
    assert!(engine.admit(10).is_ok());
}

#[tokio::test]
async fn a_cancelled_line_leaves_after_the_step_in_hand() {
    let (engine, world) = start(2).await;
    world.paused.store(true, SeqCst);
    let mut request = Box::pin(run(&engine, vec![(1, 50), (2, 50)]));
    assert!((&mut request).now_or_never().is_none());
    until(|| engine.metrics.searching_lines.get() == 1).await;
    drop(request);
    world.paused.store(false, SeqCst);
    let metrics = &engine.metrics;
    until(|| metrics.lines_cancelled.get() == 2 && metrics.queued_lines.get() == 0).await;
    assert_eq!(
        (metrics.step_seconds.with_label_values(&["song"]).get_sample_count(), metrics.searching_lines.get()),
        (1, 0)
    );
    assert!(engine.admit(10).is_ok());
}

#[tokio::test]
async fn a_panic_fails_only_its_batch() {
    let (engine, _) = start(2).await;
    let answers = join_all([run(&engine, vec![(PANIC, 2)]), run(&engine, vec![(1, 2)])]).await;
    assert!(matches!(answers[..], [Err(EngineError::Failed), Ok(_)]));
    assert!(engine.is_healthy());
    assert_eq!(engine.metrics.searching_lines.get(), 0);
}

#[tokio::test]
async fn a_failed_device_is_reported_until_it_is_back() {
    let (engine, world) = start(2).await;
    world.broken.store(true, SeqCst);
    assert!(matches!(run(&engine, vec![(1, 2)]).await, Err(EngineError::Failed)));
    until(|| !engine.is_healthy()).await;
    assert!(matches!(engine.admit(1), Err(EngineError::Unavailable)));
    world.broken.store(false, SeqCst);
    until(|| engine.is_healthy()).await;
    assert!(run(&engine, vec![(1, 2)]).await.is_ok());
}
