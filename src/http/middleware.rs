//! What happens around a request: its id, log line and metrics, CORS, the key and the deadline.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderName, HeaderValue, Method, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;
use tower::ServiceBuilder;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::cors::{AllowOrigin, CorsLayer};
use tower_http::request_id::{MakeRequestUuid, PropagateRequestIdLayer, SetRequestIdLayer};
use tracing::Instrument;

use super::{ApiError, Code, Service, Shared};

type Routes = Router<Arc<Service>>;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const SERVER_TIMING: HeaderName = HeaderName::from_static("server-timing");
const LONGEST_LOGGED_ID: usize = 64;
const PROBES: [&str; 3] = ["/health", "/ready", "/metrics"];

pub fn guard_work(routes: Routes, service: &Arc<Service>) -> Routes {
    routes.route_layer(from_fn_with_state(service.clone(), guard))
}

pub fn wrap_all(routes: Routes, service: &Arc<Service>) -> Routes {
    let origins = &service.config.cors_origins;
    let routes = routes.layer(CatchPanicLayer::custom(|_| ApiError::internal("a handler panicked").into_response()));
    let routes = if origins.is_empty() { routes } else { routes.layer(cors(origins)) };
    routes.layer(
        ServiceBuilder::new()
            .layer(SetRequestIdLayer::new(REQUEST_ID, MakeRequestUuid))
            .layer(PropagateRequestIdLayer::new(REQUEST_ID))
            .layer(from_fn_with_state(service.clone(), observe)),
    )
}

fn cors(origins: &[String]) -> CorsLayer {
    let allowed = if origins.iter().any(|origin| origin == "*") {
        AllowOrigin::any()
    } else {
        AllowOrigin::list(origins.iter().filter_map(|origin| origin.to_ascii_lowercase().parse().ok()))
    };
    CorsLayer::new()
        .allow_origin(allowed)
        .allow_methods([Method::GET, Method::POST])
        .allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE, REQUEST_ID])
        .expose_headers([
            header::RETRY_AFTER,
            header::CONTENT_DISPOSITION,
            REQUEST_ID,
            SERVER_TIMING,
            super::download::WARNINGS,
        ])
        .max_age(Duration::from_secs(3600))
}

async fn guard(State(service): Shared, request: Request, next: Next) -> Result<Response, ApiError> {
    let keys = &service.config.api_keys;
    let credentials =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let given =
        credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map_or("", |(_, key)| key.trim());
    let known = keys.iter().fold(false, |known, key| known | bool::from(key.as_bytes().ct_eq(given.as_bytes())));
    if !known && !keys.is_empty() {
        return Err(ApiError::new(
            Code::Unauthorized,
            "the API key is missing or wrong; send Authorization: Bearer KEY",
        ));
    }
    let seconds = service.config.timeouts.request_seconds;
    let late = |_| {
        ApiError::new(
            Code::DeadlinePassed,
            format!("not done within {seconds} seconds; send fewer lines, or try later"),
        )
    };
    tokio::time::timeout(Duration::from_secs_f64(seconds), next.run(request)).await.map_err(late)
}

/// Logs and labels hold the route's pattern and never the path, query or body, which are the user's.
async fn observe(State(service): Shared, request: Request, next: Next) -> Response {
    let started = Instant::now();
    let route = request.extensions().get::<MatchedPath>().map_or("unknown", MatchedPath::as_str).to_owned();
    let id = request.headers().get(REQUEST_ID).and_then(|id| id.to_str().ok()).unwrap_or_default();
    let span = tracing::info_span!("request", id = &id[..id.len().min(LONGEST_LOGGED_ID)], route);
    let mut response = next.run(request).instrument(span.clone()).await;

    let (status, seconds) = (response.status(), started.elapsed().as_secs_f64());
    let metrics = &service.translator.metrics;
    metrics.requests.with_label_values(&[&route, status.as_str()]).inc();
    metrics.request_seconds.with_label_values(&[&route]).observe(seconds);
    let milliseconds = (seconds * 1e4).round() / 10.0;
    if PROBES.contains(&route.as_str()) {
        tracing::debug!(parent: &span, status = status.as_u16(), milliseconds, "answered");
    } else {
        tracing::info!(parent: &span, status = status.as_u16(), milliseconds, "answered");
    }
    if let Ok(timing) = HeaderValue::try_from(format!("total;dur={milliseconds}")) {
        response.headers_mut().insert(SERVER_TIMING, timing);
    }
    response
}
