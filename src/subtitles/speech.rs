//! Parts a cue's words from its styling, and puts the styling back around other words.

use super::Kind;
use crate::formats::text;
use crate::mandarin::is_han;

/// In characters: the usual limit of an English subtitle's row.
const WIDEST_ROW: usize = 42;
const DASHES: [char; 4] = ['-', '–', '—', '－'];

/// One speaker's words in a cue.
#[derive(Default)]
pub(super) struct Speech {
    pub original: String,
    pub words: String,
    /// Tags, and a speaker's dash, each with the length of the words before it.
    markup: Vec<(usize, String)>,
}

/// The length of the tag that `text` begins with: `<i>`, `</font>`, `<00:01.000>` or `{\an8}`.
fn tag_length(text: &str) -> Option<usize> {
    let closing = match text.as_bytes() {
        [b'<', b'/' | b'a'..=b'z' | b'A'..=b'Z', ..] | [b'<', b'0'..=b'9', b'0'..=b'9', b':', ..] => '>',
        [b'{', b'\\', ..] => '}',
        _ => return None,
    };
    text.find(closing).map(|at| at + 1)
}

impl Speech {
    fn of(row: &str, kind: Kind) -> Self {
        let (mut speech, mut unread, mut is_ruby) =
            (Self { original: row.into(), ..Self::default() }, row.trim(), false);
        while let Some(first) = unread.chars().next() {
            let tag = tag_length(unread);
            let until_tag =
                unread[first.len_utf8()..].find(['<', '{']).map_or(unread.len(), |at| at + first.len_utf8());
            let is_dash = DASHES.contains(&first) && speech.words.is_empty();
            let piece;
            (piece, unread) = unread.split_at(tag.unwrap_or(if is_dash { first.len_utf8() } else { until_tag }));
            match piece {
                // Ruby gives the reading of the Chinese, and means nothing over English.
                "<ruby>" | "</ruby>" | "<rt>" | "</rt>" => is_ruby = piece == "<rt>",
                _ if is_ruby => {}
                _ if tag.is_some() => speech.markup.push((speech.words.len(), piece.into())),
                _ if is_dash => {
                    speech.markup.push((0, "- ".into()));
                    unread = unread.trim_start_matches(DASHES).trim_start();
                }
                _ if kind == Kind::WebVtt => speech.words += &html_escape::decode_html_entities(piece),
                _ => speech.words += piece,
            }
        }
        speech
    }

    fn runs_on_into(&self, next: &Self) -> bool {
        let is_marked = self.markup.last().is_some_and(|(at, _)| *at == self.words.len())
            || next.markup.first().is_some_and(|(at, _)| *at == 0);
        !is_marked && [self, next].iter().all(|speech| speech.words.chars().any(is_han))
    }

    /// A tag inside the words goes to the same share of the way through the English. `row_break` allows two rows.
    pub fn reworded(&self, english: &str, kind: Kind, row_break: Option<&str>) -> String {
        let gaps = || english.match_indices(' ').map(|(at, _)| at);
        let nearest = |place: usize, among: &mut dyn Iterator<Item = usize>| among.min_by_key(|at| at.abs_diff(place));
        let mut edits: Vec<text::Edit> = Vec::new();
        let mut last = 0;
        for (before, tag) in &self.markup {
            let place = english.len() * before / self.words.len().max(1);
            let opens = usize::from(!tag.starts_with("</"));
            let mut places = gaps().map(|gap| gap + opens).chain([0, english.len()]).filter(|&at| at >= last);
            last = nearest(place, &mut places).unwrap_or(last);
            edits.push((last..last, tag.clone()));
        }
        if let Some(row_break) = row_break.filter(|_| english.chars().count() > WIDEST_ROW) {
            edits.extend(nearest(english.len() / 2, &mut gaps()).map(|gap| (gap..gap + 1, row_break.into())));
        }
        if kind == Kind::WebVtt {
            let escaped = |(at, sign): (usize, &str)| (at..at + 1, html_escape::encode_text(sign).into_owned());
            edits.extend(english.match_indices(['&', '<', '>']).map(escaped));
        }
        text::splice(english, edits)
    }
}

/// The rows of a cue are one speech, unless a dash or a tag parts them.
pub(super) fn read(cue: &str, kind: Kind) -> Vec<Speech> {
    let mut speeches: Vec<Speech> = Vec::new();
    for next in text::lines(cue).map(|(_, row)| Speech::of(row, kind)) {
        match speeches.last_mut() {
            Some(last) if last.runs_on_into(&next) => {
                last.words.push(' ');
                last.markup.extend(next.markup.into_iter().map(|(at, tag)| (last.words.len() + at, tag)));
                last.words += &next.words;
            }
            _ => speeches.push(next),
        }
    }
    speeches
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reworded(cue: &str, kind: Kind, english: &str) -> Vec<(String, String)> {
        let reword = |speech: Speech| (speech.reworded(english, kind, Some("\n")), speech.words);
        read(cue, kind).into_iter().map(reword).map(|(english, words)| (words, english)).collect()
    }

    #[test]
    fn styling_stays_around_the_new_words() {
        for (cue, kind, english, words, expected) in [
            ("{\\an8}<i>你好\n再见</i>", Kind::Srt, "Hi & bye", "你好 再见", "{\\an8}<i>Hi & bye</i>"),
            ("我<b>真的</b>走", Kind::Srt, "I really go", "我真的走", "I <b>really</b> go"),
            ("<v Li>A&amp;B<ruby>好<rt>hao</rt></ruby>", Kind::WebVtt, "A&B <3", "A&B好", "<v Li>A&amp;B &lt;3"),
        ] {
            assert_eq!(reworded(cue, kind, english), [(words.into(), expected.into())]);
        }
    }

    #[test]
    fn a_dash_parts_two_speakers() {
        let pair = |words: &str| (words.to_owned(), "- Yes".to_owned());
        assert_eq!(reworded("-走吗\n－ 走", Kind::Srt, "Yes"), [pair("走吗"), pair("走")]);
    }

    #[test]
    fn a_long_row_is_broken_near_its_middle() {
        let english = "This is a rather long sentence for a single row";
        assert_eq!(reworded("好", Kind::Srt, english)[0].1, "This is a rather long\nsentence for a single row");
    }
}
