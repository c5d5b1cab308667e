//! The one map from what went wrong to a status and a body.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::engine::EngineError;
use crate::files::TaskError;
use crate::formats::FileError;
use crate::refusal::Refusal;
use crate::song::SongError;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    Unreadable,
    Unauthorized,
    NotFound,
    MethodNotAllowed,
    SlowBody,
    TooLarge,
    Invalid,
    QueueFull,
    Internal,
    Unavailable,
    DeadlinePassed,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ApiError {
    code: Code,
    /// The cause, and how to mend it.
    message: String,
    /// The field at fault, as in `lines[2].melody[0].durations`.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct ErrorBody {
    error: ApiError,
}

impl ApiError {
    pub fn new(code: Code, message: impl ToString) -> Self {
        Self { code, message: message.to_string(), path: None }
    }

    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!(%cause, "a request failed");
        Self::new(Code::Internal, "the request failed inside the service; its log has the cause")
    }
}

impl From<Refusal> for ApiError {
    fn from(refusal: Refusal) -> Self {
        let code = if refusal.past_limit { Code::TooLarge } else { Code::Invalid };
        Self { code, message: refusal.message, path: Some(refusal.path).filter(|path| !path.is_empty()) }
    }
}

impl From<FileError> for ApiError {
    fn from(error: FileError) -> Self {
        let code = match error {
            FileError::Unreadable(_) => Code::Unreadable,
            FileError::Invalid(_) => Code::Invalid,
            FileError::TooLarge(_) => Code::TooLarge,
        };
        Self::new(code, error)
    }
}

impl From<TaskError> for ApiError {
    fn from(error: TaskError) -> Self {
        match error {
            TaskError::File(error) => error.into(),
            TaskError::Refused(refusal) => refusal.into(),
        }
    }
}

impl From<SongError> for ApiError {
    fn from(error: SongError) -> Self {
        match error {
            SongError::Engine(error) => error.into(),
            SongError::Refused(refusal) => refusal.into(),
        }
    }
}

impl From<EngineError> for ApiError {
    fn from(error: EngineError) -> Self {
        let code = match error {
            EngineError::Full => Code::QueueFull,
            EngineError::Unavailable => Code::Unavailable,
            EngineError::Failed => Code::Internal,
        };
        Self::new(code, error)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let soon = Some((header::RETRY_AFTER, "1"));
        let (status, header) = match self.code {
            Code::Unreadable => (StatusCode::BAD_REQUEST, None),
            Code::Unauthorized => (StatusCode::UNAUTHORIZED, Some((header::WWW_AUTHENTICATE, "Bearer"))),
            Code::NotFound => (StatusCode::NOT_FOUND, None),
            Code::MethodNotAllowed => (StatusCode::METHOD_NOT_ALLOWED, None),
            Code::SlowBody => (StatusCode::REQUEST_TIMEOUT, None),
            Code::TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, None),
            Code::Invalid => (StatusCode::UNPROCESSABLE_ENTITY, None),
            Code::QueueFull => (StatusCode::TOO_MANY_REQUESTS, soon),
            Code::Internal => (StatusCode::INTERNAL_SERVER_ERROR, None),
            Code::Unavailable => (StatusCode::SERVICE_UNAVAILABLE, soon),
            Code::DeadlinePassed => (StatusCode::GATEWAY_TIMEOUT, None),
        };
        let mut response = (status, Json(ErrorBody { error: self })).into_response();
        response.headers_mut().extend(header.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}
