//! The routes that take lines as JSON.

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};

use super::body::{Body, parse_json};
use super::spec::Failures;
use super::{ApiError, Shared, off_runtime};
use crate::wire::{Answer, ScoreRequest, TranslateRequest};

/// Translate song lines
///
/// Each line gets one Han character for each syllable of its melody, chosen so that tones and word breaks suit the notes.
#[utoipa::path(post, path = "/translate", request_body = TranslateRequest, security((), ("key" = [])),
    responses((status = 200, description = "The lines, in order", body = Answer), Failures))]
pub async fn translate(State(service): Shared, Body(body): Body) -> Result<Response, ApiError> {
    let (prepared, admission) = off_runtime(&service, move |service| {
        let translator = &service.translator;
        let (lines, options) = parse_json::<TranslateRequest>(&body)?.into_song(&translator.limits)?;
        let rhyming = options.rhyme.pairs(&lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>());
        let prepared = translator.prepare(lines, &rhyming, options)?;
        let admission = translator.engine.admit(prepared.searches())?;
        Ok((prepared, admission))
    })
    .await?;
    let searched = service.translator.search(prepared, &admission, &|_, _| ()).await?;
    drop(admission);
    off_runtime(&service, |service| {
        let translator = &service.translator;
        Ok(Json(Answer::new(Some(&translator.model.name), &translator.finish(searched))).into_response())
    })
    .await
}

/// Score your own Mandarin
///
/// Reads the lines and judges them against their melodies. No model runs.
#[utoipa::path(post, path = "/score", request_body = ScoreRequest, security((), ("key" = [])),
    responses((status = 200, description = "The lines, in order", body = Answer), Failures))]
pub async fn score(State(service): Shared, Body(body): Body) -> Result<Response, ApiError> {
    off_runtime(&service, move |service| {
        let lines = parse_json::<ScoreRequest>(&body)?.scored(&service.config.limits)?;
        Ok(Json(Answer::new(None, &lines)).into_response())
    })
    .await
}
