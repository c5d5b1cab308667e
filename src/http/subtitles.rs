//! The route that takes subtitles.

use axum::Json;
use axum::extract::{RawQuery, State};
use axum::response::{IntoResponse, Response};

use super::body::{Body, parse_query};
use super::download::download;
use super::spec::{Failures, FileBytes};
use super::{ApiError, Shared, off_runtime, read_file};
use crate::subtitles::{Kind, SubtitleOptions, Subtitles};
use crate::wire::DialogueAnswer;

/// Translate subtitles
///
/// Takes SRT or WebVTT in Chinese, and answers the same file in English, as UTF-8. Earlier cues are each one's context.
#[utoipa::path(post, path = "/subtitles/translate", operation_id = "translate_subtitles", params(SubtitleOptions), security((), ("key" = [])),
    request_body(content = inline(FileBytes), content_type = "application/octet-stream"),
    responses((status = 200, description = "The translated file", body = inline(FileBytes), content_type = "*/*"), Failures))]
pub async fn translate(State(service): Shared, RawQuery(query): RawQuery, body: Body) -> Result<Response, ApiError> {
    let (subtitles, conversation) = read_file(&service, move |service| {
        let subtitles = Subtitles::read(body.bytes(), parse_query(query)?, &service.config.limits)?;
        let conversation = subtitles.conversation(&service.translator)?;
        Ok((subtitles, conversation))
    })
    .await?;
    let admission = service.translator.admit_file(conversation.searches())?;
    let found = conversation.search(&service.translator, &admission, &|_, _| ()).await?;
    drop(admission);
    off_runtime(&service, move |service| {
        let turns = conversation.finish(found);
        let (text, warnings) = subtitles.write(&turns);
        if subtitles.options.format.is_some() {
            return Ok(
                Json(DialogueAnswer::new(&service.translator.dialogue.name, &turns, Some(&text))).into_response()
            );
        }
        let content_type = match subtitles.kind {
            Kind::Srt => "application/x-subrip; charset=utf-8",
            Kind::WebVtt => "text/vtt; charset=utf-8",
        };
        Ok(download(text.into(), content_type, &format!("subtitles.en.{}", subtitles.kind.extension()), &warnings))
    })
    .await
}
