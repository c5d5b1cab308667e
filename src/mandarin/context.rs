//! Readings that depend on the neighbouring words: the particles 地 and 得, and the sandhi of 一 and 不.

use jieba_rs::Token;

use super::dictionary::{has_phrase, is_listed};
use super::{Reading, Syllable, Tone};

const BEFORE_GROUND: &str = "的在片块和与这那天到满一有是了之等";
const BEFORE_MUST: &str = "我你他她们就都还也总可又只";
const DIGITS: &str = "〇零一二三四五六七八九十";
/// After these in a word, 一 is the number one or a rank, and keeps its tone.
const BEFORE_ORDINAL: &str = "第唯惟统初十";
/// jieba may join 一 to these, though it belongs to what follows.
const BEFORE_ARTICLE: &str = "这那每哪有同另某上下前后是了的又再";

pub(super) fn adjust(clause: &mut [Syllable], words: &[Token<'_>]) {
    // Left to right, so that each sandhi sees the next syllable's own tone.
    for word in words {
        for at in word.start..word.end {
            match clause[at].character {
                '地' | '得' if !has_phrase(word.word) => {
                    if let Some(reading) = particle(clause, at, word) {
                        clause[at].reading = Reading::numbered(reading);
                    }
                }
                '一' | '不' if clause[at].reading.tone != Tone::Neutral => {
                    clause[at].reading.tone = sandhi(clause, at)
                }
                _ => {}
            }
        }
    }
}

fn particle(clause: &[Syllable], at: usize, word: &Token<'_>) -> Option<&'static str> {
    let previous = clause.get(at.checked_sub(1)?)?.character;
    let followed = at + 1 < clause.len();
    let (first, last, free) = (at == word.start, at + 1 == word.end, !is_listed(word.word));
    match clause[at].character {
        '地' => {
            let ends_adverb = free || (last && word.end - word.start > 2);
            (ends_adverb && followed && at >= 2 && !BEFORE_GROUND.contains(previous)).then_some("de")
        }
        _ if free && followed && BEFORE_MUST.contains(previous) => {
            Some(if clause[at + 1].character == '了' { "de2" } else { "dei3" })
        }
        _ => (free || !(first || last)).then_some("de"),
    }
}

fn sandhi(clause: &[Syllable], at: usize) -> Tone {
    let next = clause.get(at + 1);
    let before_falling = next.is_some_and(|next| next.reading.tone == Tone::Falling || next.character == '个');
    if clause[at].character == '一' {
        let Some(next) = next else { return Tone::High };
        let keeps_tone = !clause[at].starts_word && {
            let previous = clause[at - 1].character;
            BEFORE_ORDINAL.contains(previous) || (next.starts_word && !BEFORE_ARTICLE.contains(previous))
        };
        if keeps_tone || DIGITS.contains(next.character) || next.character == '月' {
            return Tone::High;
        }
    }
    if before_falling { Tone::Rising } else { Tone::Falling }
}
