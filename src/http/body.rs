//! Reads a request's query, and its body, within its limits and whatever its Content-Type.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{FromRequest, Request};
use futures_util::TryStreamExt;
use serde::de::{DeserializeOwned, IgnoredAny};
use tokio::sync::OwnedSemaphorePermit;

use super::{ApiError, Code, Service};
use crate::config::Limits;
use crate::refusal::Refusal;
use crate::wire;

/// A body up to this size is never refused for lack of room, so that large uploads cannot shut out ordinary requests.
const SMALL_BYTES: usize = 32 << 10;

pub struct Body {
    bytes: Bytes,
    /// Its share of `limits.held_bytes`.
    _held: OwnedSemaphorePermit,
}

impl Body {
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }
}

impl FromRequest<Arc<Service>> for Body {
    type Rejection = ApiError;

    async fn from_request(request: Request, service: &Arc<Service>) -> Result<Self, ApiError> {
        let (limit, seconds) = (service.config.limits.body_bytes, service.config.timeouts.body_seconds);
        let mut chunks = request.into_body().into_data_stream();
        let declared = hyper::body::Body::size_hint(&chunks).lower();
        let within = |bytes| Refusal::unless_within(bytes, limit, "", "bytes in a body", "send less at a time");
        let read = async {
            within(usize::try_from(declared).unwrap_or(usize::MAX))?;
            let crowded = |_| ApiError::new(Code::QueueFull, "too many large bodies are being read; try again shortly");
            let room = |bytes: usize| service.body_room.clone().try_acquire_many_owned(bytes as u32).map_err(crowded);
            let (mut body, mut held) = (Vec::new(), room(0)?);
            let broken = |cause| ApiError::new(Code::Unreadable, format!("the body broke off: {cause}"));
            while let Some(chunk) = chunks.try_next().await.map_err(broken)? {
                within(body.len() + chunk.len())?;
                body.extend_from_slice(&chunk);
                if body.len() > SMALL_BYTES {
                    held.merge(room(body.len() - held.num_permits())?);
                }
            }
            Ok::<_, ApiError>(Self { bytes: body.into(), _held: held })
        };
        let slow = |_| ApiError::new(Code::SlowBody, format!("the body did not arrive within {seconds} seconds"));
        let result = tokio::time::timeout(Duration::from_secs_f64(seconds), read).await.map_err(slow)?;
        if result.is_err() {
            // A client that is still sending would see a reset connection, and never the answer.
            let discard = async move { chunks.try_for_each(async |_| Ok(())).await };
            tokio::spawn(tokio::time::timeout(Duration::from_secs_f64(seconds), discard));
        }
        result
    }
}

/// Far cheaper than parsing them. None if the body has no list of lines, which parsing will explain.
pub fn count_lines(body: &[u8]) -> Option<usize> {
    #[derive(serde::Deserialize)]
    struct Outline {
        lines: Vec<IgnoredAny>,
    }
    parse_json(body).ok().map(|Outline { lines }| lines.len())
}

/// A parsed line takes far more memory than its JSON, so a large body's lines are counted first.
pub fn parse_lines<T: DeserializeOwned>(body: &[u8], limits: &Limits) -> Result<T, ApiError> {
    if body.len() > SMALL_BYTES
        && let Some(lines) = count_lines(body)
    {
        wire::check_count(lines, limits)?;
    }
    parse_json(body)
}

pub fn parse_json<T: DeserializeOwned>(body: &[u8]) -> Result<T, ApiError> {
    let unreadable =
        |cause: &dyn std::fmt::Display| ApiError::new(Code::Unreadable, format!("the body is not JSON: {cause}"));
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(body);
    if malformed {
        return Err(unreadable(&format!("it is not valid {}", encoding.name())));
    }
    let mut reader = serde_json::Deserializer::from_str(&text);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        // A wrong type can be met before the syntax error that explains it.
        if let Err(cause) = serde_json::from_str::<IgnoredAny>(&text) {
            return unreadable(&cause);
        }
        let message = error.inner().to_string();
        let missing = message.strip_prefix("missing field `").and_then(|rest| rest.split('`').next());
        let path = format!("{}.{}", error.path(), missing.unwrap_or_default());
        Refusal::invalid(path.trim_matches('.'), message).into()
    })?;
    reader.end().map_err(|cause| unreadable(&cause))?;
    Ok(value)
}

pub fn parse_query<T: DeserializeOwned>(query: Option<String>) -> Result<T, Refusal> {
    let query = query.unwrap_or_default();
    let reader = serde_urlencoded::Deserializer::new(form_urlencoded::parse(query.as_bytes()));
    serde_path_to_error::deserialize(reader)
        .map_err(|error| Refusal::invalid(error.path().to_string().trim_matches('.'), error.inner()))
}
