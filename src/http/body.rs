//! Reads a request's body, within its limits, whatever its Content-Type.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{FromRequest, Request};
use futures_util::TryStreamExt;
use serde::de::DeserializeOwned;

use super::{ApiError, Code, Service};
use crate::song::Refusal;

pub struct Body(pub Bytes);

impl FromRequest<Arc<Service>> for Body {
    type Rejection = ApiError;

    async fn from_request(request: Request, service: &Arc<Service>) -> Result<Self, ApiError> {
        let (limit, seconds) = (service.config.limits.body_bytes, service.config.timeouts.body_seconds);
        let mut chunks = request.into_body().into_data_stream();
        let declared = hyper::body::Body::size_hint(&chunks).lower();
        let within = |bytes| Refusal::unless_within(bytes, limit, "", "bytes in a body", "send less at a time");
        let read = async {
            within(usize::try_from(declared).unwrap_or(usize::MAX))?;
            let mut body = Vec::new();
            let broken = |cause| ApiError::new(Code::Unreadable, format!("the body broke off: {cause}"));
            while let Some(chunk) = chunks.try_next().await.map_err(broken)? {
                within(body.len() + chunk.len())?;
                body.extend_from_slice(&chunk);
            }
            Ok::<_, ApiError>(Self(body.into()))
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
        if let Err(cause) = serde_json::from_str::<serde::de::IgnoredAny>(&text) {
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
