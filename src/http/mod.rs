//! The HTTP interface: routes, wire types, errors and middleware.

mod body;
mod editor;
mod error;
mod lines;
mod middleware;
mod server;
mod songs;
mod spec;
mod status;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use axum::Router;
use axum::routing::{get, post};

use crate::config::Config;
use crate::song::Translator;
use error::{ApiError, Code};
pub use server::serve;
pub use spec::openapi_yaml;

pub struct Service {
    translator: Translator,
    config: Config,
    stopping: AtomicBool,
}

type Shared = axum::extract::State<Arc<Service>>;

fn router(service: Arc<Service>) -> Router {
    let work = Router::new()
        .route("/translate", post(lines::translate))
        .route("/score", post(lines::score))
        .route("/songs/read", post(songs::read))
        .route("/songs/translate", post(songs::translate))
        .route("/songs/write", post(songs::write));
    let routes = middleware::guard_work(work, &service)
        .merge(editor::routes())
        .route("/health", get(status::health))
        .route("/ready", get(status::ready))
        .route("/info", get(status::info))
        .route("/metrics", get(status::metrics))
        .route("/openapi.yaml", get(spec::serve))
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
