//! The routes that take lines as JSON.

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use super::body::{Body, count_lines, parse_lines};
use super::spec::Failures;
use super::{ApiError, Service, Shared, off_runtime};
use crate::dialogue::Conversation;
use crate::engine::Admission;
use crate::song::Prepared;
use crate::translator::Translator;
use crate::wire::{Answer, Asked, DialogueAnswer, ScoreRequest, TranslateRequest};

/// A song's lines, or the turns of dialogue.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
enum Translated<'a> {
    Song(Answer<'a>),
    Dialogue(DialogueAnswer<'a>),
}

enum Ready {
    Song(Prepared),
    Dialogue(Conversation),
}

/// Admission comes first, so that a flood's refused requests cost little.
fn admit(body: &[u8], translator: &Translator) -> Result<(Ready, Admission), ApiError> {
    let limits = &translator.limits;
    // Only a nearly full queue is worth a trial admission, which spares parsing the lines.
    if translator.engine.room() < limits.lines
        && let Some(lines) = count_lines(body).filter(|lines| (1..=limits.lines).contains(lines))
    {
        drop(translator.engine.admit(lines)?);
    }
    Ok(match parse_lines::<TranslateRequest>(body, limits)?.checked(limits)? {
        Asked::Song(lines, options) => {
            let texts = Vec::from_iter(lines.iter().map(|line| line.text.as_str()));
            let admission = translator.engine.admit(texts.len())?;
            let rhyming = options.rhyme.pairs(&texts);
            (Ready::Song(translator.prepare_song(lines, &rhyming, *options)?), admission)
        }
        Asked::Dialogue { context, lines, options } => {
            let admission = translator.engine.admit(lines.len())?;
            (Ready::Dialogue(Conversation::new(context, lines, options, translator)?), admission)
        }
    })
}

/// Translate song lines, or dialogue
///
/// A song's line gets one Han character for each syllable of its melody, chosen so that tones and word breaks suit the
/// notes. With `source: zh`, the lines are consecutive turns of speech, and their dropped pronouns are restored.
#[utoipa::path(post, path = "/translate", request_body = TranslateRequest, security((), ("key" = [])),
    responses((status = 200, description = "The lines, in order", body = Translated), Failures))]
pub async fn translate(State(service): Shared, body: Body) -> Result<Response, ApiError> {
    let (ready, admission) = off_runtime(&service, move |service| admit(body.bytes(), &service.translator)).await?;
    match ready {
        Ready::Song(prepared) => {
            let searched = service.translator.search_song(prepared, &admission, &|_, _| ()).await?;
            drop(admission);
            off_runtime(&service, |Service { translator, .. }| {
                let lines = translator.finish_song(searched);
                Ok(Json(Translated::Song(Answer::new(Some(&translator.song.name), &lines))).into_response())
            })
            .await
        }
        Ready::Dialogue(conversation) => {
            let found = conversation.search(&service.translator, &admission, &|_, _| ()).await?;
            drop(admission);
            off_runtime(&service, |Service { translator, .. }| {
                let turns = conversation.finish(found);
                Ok(Json(Translated::Dialogue(DialogueAnswer::new(&translator.dialogue.name, &turns, None)))
                    .into_response())
            })
            .await
        }
    }
}

/// Score your own Mandarin
///
/// Reads the lines and judges them against their melodies. No model runs.
#[utoipa::path(post, path = "/score", request_body = ScoreRequest, security((), ("key" = [])),
    responses((status = 200, description = "The lines, in order", body = Answer), Failures))]
pub async fn score(State(service): Shared, body: Body) -> Result<Response, ApiError> {
    off_runtime(&service, move |service| {
        let lines =
            parse_lines::<ScoreRequest>(body.bytes(), &service.config.limits)?.scored(&service.config.limits)?;
        Ok(Json(Answer::new(None, &lines)).into_response())
    })
    .await
}
