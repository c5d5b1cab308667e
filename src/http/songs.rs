//! The routes that take a song file.

use axum::Json;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, RawQuery, Request, State};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use utoipa::ToSchema;

use super::body::{Body, parse_json, parse_query};
use super::download::download;
use super::spec::{Failures, FileBytes};
use super::{ApiError, Code, Shared, off_runtime, read_file};
use crate::files::{FileOptions, Output, Task};
use crate::formats::Format;
use crate::refusal::Refusal;
use crate::wire::{ChosenWords, SongAnswer};

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes the form")]
struct WriteForm {
    #[schema(value_type = String, format = Binary)]
    file: Vec<u8>,
    /// A JSON list with an item for each line that `/songs/read` gives: its Mandarin, or an object with `translation`.
    lines: String,
}

/// Read a song file
///
/// Takes MusicXML, MIDI, ABC, UltraStar, USTX or UST, and tells which from the content. The lines are ready for `/translate`.
#[utoipa::path(post, path = "/songs/read", params(FileOptions), security((), ("key" = [])),
    request_body(content = inline(FileBytes), content_type = "application/octet-stream"),
    responses((status = 200, description = "The sung parts", body = SongAnswer), Failures))]
pub async fn read(State(service): Shared, RawQuery(query): RawQuery, body: Body) -> Result<Response, ApiError> {
    read_file(&service, move |service| {
        let task = Task::open(body.bytes(), parse_query(query)?, &service.config.limits)?;
        Ok(Json(SongAnswer::new(&task.file, None, &mut std::iter::empty())).into_response())
    })
    .await
}

/// Translate a song file
///
/// Answers the same file with Mandarin on its notes. The header `Cantabile-Warnings` holds any warnings, as a JSON list.
#[utoipa::path(post, path = "/songs/translate", operation_id = "translate_file", params(FileOptions), security((), ("key" = [])),
    request_body(content = inline(FileBytes), content_type = "application/octet-stream"),
    responses((status = 200, description = "The translated file", body = inline(FileBytes), content_type = "*/*"), Failures))]
pub async fn translate(State(service): Shared, RawQuery(query): RawQuery, body: Body) -> Result<Response, ApiError> {
    let (task, distinct) = read_file(&service, move |service| {
        let task = Task::open(body.bytes(), parse_query(query)?, &service.config.limits)?;
        let distinct = task.prepare(&service.translator)?;
        Ok((task, distinct))
    })
    .await?;
    let found = distinct.search(&service.translator, &|_, _| ()).await?;
    off_runtime(&service, move |service| {
        let translations = task.finish(found, &service.translator)?;
        Ok(task.write(&translations, Some(&service.translator.song.name))?.into_response())
    })
    .await
}

/// Put your own words into a song file
#[utoipa::path(post, path = "/songs/write", params(FileOptions), security((), ("key" = [])),
    request_body(content = inline(WriteForm), content_type = "multipart/form-data"),
    responses((status = 200, description = "The file with those words", body = inline(FileBytes), content_type = "*/*"), Failures))]
pub async fn write(
    State(service): Shared,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, ApiError> {
    let [file, lines] = form_fields(headers, body.bytes().clone(), ["file", "lines"]).await?;
    read_file(&service, move |service| {
        let limits = &service.config.limits;
        let task = Task::open(&file, parse_query(query)?, limits)?;
        let translations = task.accept(parse_json::<ChosenWords>(&lines)?.into_lines()?, limits)?;
        Ok(task.write(&translations, None)?.into_response())
    })
    .await
}

async fn form_fields<const N: usize>(
    headers: HeaderMap,
    body: Bytes,
    names: [&str; N],
) -> Result<[Bytes; N], ApiError> {
    let unreadable = |cause: String| {
        ApiError::new(
            Code::Unreadable,
            format!("the body is not a multipart form with {}: {cause}", names.join(" and ")),
        )
    };
    let mut request = Request::new(body.into());
    *request.headers_mut() = headers;
    // The body is already within the configured limit.
    DefaultBodyLimit::disable().apply(&mut request);
    let mut form = Multipart::from_request(request, &()).await.map_err(|cause| unreadable(cause.body_text()))?;
    let mut fields = names.map(|_| None);
    while let Some(field) = form.next_field().await.map_err(|cause| unreadable(cause.body_text()))? {
        let name = field.name().unwrap_or_default();
        let known = names.iter().position(|known| *known == name);
        let index =
            known.ok_or_else(|| Refusal::invalid(name, "the form has no such field; options go in the query"))?;
        fields[index] = Some(field.bytes().await.map_err(|cause| unreadable(cause.body_text()))?);
    }
    match fields.iter().position(Option::is_none) {
        Some(index) => {
            Err(Refusal::invalid(names[index], format!("the form lacks the field `{}`", names[index])).into())
        }
        None => Ok(fields.map(Option::unwrap_or_default)),
    }
}

impl IntoResponse for Output {
    fn into_response(self) -> Response {
        let content_type = match self.format {
            Format::Musicxml => "application/vnd.recordare.musicxml+xml",
            Format::Mxl => "application/vnd.recordare.musicxml",
            Format::Midi => "audio/midi",
            Format::Abc => "text/vnd.abc; charset=utf-8",
            Format::Ustx => "application/yaml",
            Format::Ultrastar | Format::Ust | Format::Text => "text/plain; charset=utf-8",
            Format::Json => "application/json",
        };
        download(self.bytes, content_type, &format!("song.zh.{}", self.format.extensions()[0]), &self.warnings)
    }
}
