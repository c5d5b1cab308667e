use serde::Serialize;
use utoipa::ToSchema;

use super::answer::rounded;
use crate::dialogue::Interpreted;

#[derive(Serialize, ToSchema)]
pub struct DialogueAnswer<'a> {
    model: &'a str,
    lines: Vec<TurnAnswer<'a>>,
    /// From `/subtitles/translate`: the translated file.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
}

#[derive(Serialize, ToSchema)]
struct TurnAnswer<'a> {
    /// The Chinese, as it was sent.
    text: &'a str,
    /// A turn with no Chinese in it comes back as it is.
    translation: &'a str,
    /// The English pronouns that have no counterpart in the Chinese, in order.
    restored: &'a [String],
    scores: TurnScores,
    warnings: &'a [String],
}

#[derive(Serialize, ToSchema)]
struct TurnScores {
    /// The model's log-probability of the whole turn, in nats. Null where no model ran.
    #[schema(required)]
    log_prob: Option<f64>,
}

impl<'a> DialogueAnswer<'a> {
    pub fn new(model: &'a str, turns: &'a [Interpreted], file: Option<&'a str>) -> Self {
        let answer = |Interpreted { text, translation, log_prob, restored, warnings }: &'a Interpreted| TurnAnswer {
            text,
            translation,
            restored,
            scores: TurnScores { log_prob: log_prob.map(f64::from).map(rounded) },
            warnings,
        };
        Self { model, lines: turns.iter().map(answer).collect(), file }
    }
}
