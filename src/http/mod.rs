//! The HTTP interface: routes, wire types, errors and middleware.

mod body;
mod download;
mod editor;
mod error;
mod lines;
mod middleware;
mod server;
mod songs;
mod spec;
mod status;
mod subtitles;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use axum::Router;
use axum::routing::{get, post};
use tokio::sync::Semaphore;

use crate::config::Config;
use crate::translator::Translator;
use error::{ApiError, Code};
pub use server::serve;
pub use spec::openapi_yaml;

/// A small archive can unpack into a large score, so only this many files are parsed at once.
const FILE_READERS: usize = 2;

pub struct Service {
    translator: Translator,
    config: Config,
    stopping: AtomicBool,
    /// In bytes.
    body_room: Arc<Semaphore>,
    file_readers: Arc<Semaphore>,
}

impl Service {
    fn new(translator: Translator, config: Config) -> Self {
        let body_room = Arc::new(Semaphore::new(config.limits.held_bytes.max(config.limits.body_bytes)));
        let file_readers = Arc::new(Semaphore::new(config.workers().min(FILE_READERS)));
        Self { translator, config, stopping: false.into(), body_room, file_readers }
    }
}

type Shared = axum::extract::State<Arc<Service>>;

fn router(service: Arc<Service>) -> Router {
    let work = Router::new()
        .route("/translate", post(lines::translate))
        .route("/score", post(lines::score))
        .route("/songs/read", post(songs::read))
        .route("/songs/translate", post(songs::translate))
        .route("/songs/write", post(songs::write))
        .route("/subtitles/translate", post(subtitles::translate));
    let routes = middleware::guard_work(work, &service)
        .merge(editor::routes())
        .route("/health", get(status::health))
        .route("/ready", get(status::ready))
        .route("/info", get(status::info))
        .route("/metrics", get(status::metrics))
        .route("/openapi.yaml", get(spec::serve))
        .route("/docs", get(spec::page))
        .route("/docs/{file}", get(spec::page_file))
        .fallback(async || ApiError::new(Code::NotFound, "there is no such route; /openapi.yaml lists them"))
        .method_not_allowed_fallback(async || {
            ApiError::new(
                Code::MethodNotAllowed,
                "this route does not take that method; the Allow header lists those it does",
            )
        });
    middleware::wrap_all(routes, &service).with_state(service)
}

/// Parsing and scoring can take long enough to stall other requests, so they leave the async threads.
async fn off_runtime<T: Send + 'static>(
    service: &Arc<Service>,
    work: impl FnOnce(&Service) -> Result<T, ApiError> + Send + 'static,
) -> Result<T, ApiError> {
    let service = service.clone();
    tokio::task::spawn_blocking(move || work(&service)).await.map_err(ApiError::internal)?
}

async fn read_file<T: Send + 'static>(
    service: &Arc<Service>,
    work: impl FnOnce(&Service) -> Result<T, ApiError> + Send + 'static,
) -> Result<T, ApiError> {
    let reader = service.file_readers.clone().acquire_owned().await.map_err(ApiError::internal)?;
    off_runtime(service, move |service| (work(service), reader).0).await
}
