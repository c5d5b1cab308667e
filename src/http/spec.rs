//! The OpenAPI document, generated from the routes and their types, and the page that shows it.

use std::sync::{Arc, LazyLock};

use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::http::header;
use axum::response::{Html, IntoResponse};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::{IntoResponses, OpenApi, ToSchema};

use super::error::ErrorBody;
use super::{ApiError, Code, lines, songs, status, subtitles};

#[derive(OpenApi)]
#[openapi(
    info(title = "Cantabile"),
    paths(
        lines::translate,
        lines::score,
        songs::read,
        songs::translate,
        songs::write,
        subtitles::translate,
        status::health,
        status::ready,
        status::info,
        status::metrics,
        serve
    )
)]
struct Api;

/// A file, as it is on disk.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "it only describes a body")]
pub struct FileBytes(Vec<u8>);

/// What any route that does work may answer.
#[derive(IntoResponses)]
#[expect(dead_code, reason = "it only describes responses")]
pub enum Failures {
    /// The body cannot be read
    #[response(status = 400)]
    Unreadable(ErrorBody),
    /// API keys are configured, and the key is missing or wrong
    #[response(status = 401)]
    Unauthorized(ErrorBody),
    /// The body arrived too slowly
    #[response(status = 408)]
    SlowBody(ErrorBody),
    /// Past one of the limits in /info
    #[response(status = 413)]
    TooLarge(ErrorBody),
    /// Readable, but not valid
    #[response(status = 422)]
    Invalid(ErrorBody),
    /// The queue is full; see Retry-After
    #[response(status = 429)]
    QueueFull(ErrorBody),
    /// A fault inside the service
    #[response(status = 500)]
    Internal(ErrorBody),
    /// Not ready, or stopping
    #[response(status = 503)]
    Unavailable(ErrorBody),
    /// The deadline passed
    #[response(status = 504)]
    DeadlinePassed(ErrorBody),
}

pub fn openapi_yaml() -> &'static str {
    static YAML: LazyLock<String> = LazyLock::new(|| {
        let mut api = Api::openapi();
        let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
        api.components.get_or_insert_default().add_security_scheme("key", bearer);
        api.to_yaml().expect("a document of strings and numbers can be written as YAML")
    });
    &YAML
}

/// This document
#[utoipa::path(get, path = "/openapi.yaml", operation_id = "openapi", responses((status = 200, description = "OpenAPI 3.1", content_type = "application/yaml")))]
pub async fn serve() -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "application/yaml")], openapi_yaml())
}

pub async fn page() -> impl IntoResponse {
    // Swagger UI styles its elements inline, and draws with data URLs.
    let policy = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'";
    ([(header::CONTENT_SECURITY_POLICY, policy)], Html(include_str!("../web/docs.html")))
}

/// Swagger UI's own files, which are built in.
pub async fn page_file(name: Result<Path<String>, PathRejection>) -> Result<impl IntoResponse, ApiError> {
    let config = utoipa_swagger_ui::Config::from("openapi.yaml").use_base_layout().validator_url("none");
    let name = name.ok().filter(|name| name.ends_with(".js") || name.ends_with(".css"));
    let file = name.and_then(|name| utoipa_swagger_ui::serve(&name, Arc::new(config)).ok()?);
    let file = file.ok_or_else(|| ApiError::new(Code::NotFound, "there is no such file; the reference is at /docs"))?;
    Ok(([(header::CONTENT_TYPE, file.content_type)], file.bytes))
}
