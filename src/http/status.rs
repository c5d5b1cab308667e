//! The routes that report on the service itself.

use std::sync::atomic::Ordering;

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use serde::Serialize;
use utoipa::ToSchema;

use super::error::ErrorBody;
use super::{ApiError, Service, Shared};
use crate::config::Limits;
use crate::engine::EngineError;
use crate::model::{Device, Model, Shape};

#[derive(Serialize, ToSchema)]
pub struct Status {
    status: &'static str,
}

#[derive(Serialize, ToSchema)]
pub struct Info {
    version: &'static str,
    device: Device,
    workers: usize,
    limits: Limits,
    models: Models,
}

#[derive(Serialize, ToSchema)]
struct Models {
    song: ModelInfo,
    dialogue: ModelInfo,
}

#[derive(Serialize, ToSchema)]
struct ModelInfo {
    name: String,
    #[serde(flatten)]
    shape: Shape,
}

/// Whether the process is alive
#[utoipa::path(get, path = "/health", responses((status = 200, description = "Alive", body = Status)))]
pub async fn health() -> Json<Status> {
    Json(Status { status: "ok" })
}

/// Whether the service can translate
#[utoipa::path(get, path = "/ready", responses(
    (status = 200, description = "Ready", body = Status),
    (status = 503, description = "Stopping, or no worker's model runs", body = ErrorBody),
))]
pub async fn ready(State(service): Shared) -> Result<Json<Status>, ApiError> {
    if service.stopping.load(Ordering::Relaxed) || !service.translator.engine.is_healthy() {
        return Err(EngineError::Unavailable.into());
    }
    Ok(Json(Status { status: "ready" }))
}

/// The version, device, limits and models
#[utoipa::path(get, path = "/info", responses((status = 200, description = "What is running", body = Info)))]
pub async fn info(State(service): Shared) -> Json<Info> {
    let Service { config, translator, .. } = &*service;
    let about = |model: &Model| ModelInfo { name: model.name.clone(), shape: model.shape };
    Json(Info {
        version: env!("CARGO_PKG_VERSION"),
        device: config.device,
        workers: config.workers(),
        limits: config.limits,
        models: Models { song: about(&translator.song), dialogue: about(&translator.dialogue) },
    })
}

/// Prometheus metrics
#[utoipa::path(get, path = "/metrics", responses((status = 200, description = "Prometheus's text format", body = String, content_type = "text/plain")))]
pub async fn metrics(State(service): Shared) -> Result<impl IntoResponse, ApiError> {
    let text = service.translator.metrics.render().map_err(ApiError::internal)?;
    Ok(([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text))
}
