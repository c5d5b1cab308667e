//! Tells the Chinese in a turn from what must reach the English unchanged: numbers, Latin names, emoji.

use crate::mandarin::is_han;

/// Punctuation that the model reads. Of it, only the ASCII can stand inside a literal, as in `3:30`.
const SIGNS: &str = "，。、！？；：…“”‘’「」『』（）《》【】～—·．,.!?;:\"'()[]~-";
const DIGITS: [char; 10] = ['零', '一', '二', '三', '四', '五', '六', '七', '八', '九'];

#[derive(Debug, Clone, PartialEq)]
pub enum Unit {
    Han(char),
    Sign(char),
    Number(String),
    Name(String),
    /// It has no letter or digit, so it has no place in the grammar.
    Symbol(String),
}

fn is_sign(character: char) -> bool {
    character.is_whitespace() || character.is_control() || SIGNS.contains(character)
}

fn narrow(character: char) -> char {
    match character {
        '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ' | '％' => {
            char::from_u32(character as u32 - 0xfee0).unwrap_or(character)
        }
        _ => character,
    }
}

pub fn units(turn: &str) -> Vec<Unit> {
    let turn: String = turn.chars().map(narrow).collect();
    let (mut units, mut unread) = (Vec::new(), turn.as_str());
    while let Some(first) = unread.chars().next() {
        let after_first = &unread[first.len_utf8()..];
        let is_minus = first == '-' && !units.is_empty() && after_first.starts_with(|next: char| next.is_ascii_digit());
        if is_han(first) || (is_sign(first) && !is_minus) {
            units.push(if is_han(first) { Unit::Han(first) } else { Unit::Sign(first) });
            unread = after_first;
            continue;
        }
        let ends_literal = |next: char| is_han(next) || next.is_control() || (is_sign(next) && !next.is_ascii());
        let run = &unread[..unread.find(ends_literal).unwrap_or(unread.len())];
        let pause = [", ", "! ", "? "].iter().filter_map(|pause| run.find(pause)).min();
        let literal = run[..pause.unwrap_or(run.len())].trim_end_matches(is_sign);
        unread = &unread[literal.len()..];
        if let Some(numerals) = as_numerals(literal, unread) {
            units.extend(numerals.into_iter().map(Unit::Han));
        } else if let Some((number, rest)) = multiplied(literal, unread) {
            units.push(Unit::Number(number));
            unread = rest;
        } else {
            units.push(match literal.chars().find(|character| character.is_alphanumeric()) {
                Some(first) if first.is_numeric() => Unit::Number(literal.into()),
                Some(_) => Unit::Name(literal.into()),
                None => Unit::Symbol(literal.into()),
            });
        }
    }
    units
}

/// A month has a name in English, and 8折 is 20% off, so the model must see these numbers.
fn as_numerals(literal: &str, following: &str) -> Option<Vec<char>> {
    let number = literal.parse::<usize>().ok().filter(|number| (1..=12).contains(number))?;
    let numerals = [(number >= 10).then_some('十'), (number != 10).then_some(DIGITS[number % 10])];
    following.starts_with(['月', '折']).then(|| numerals.into_iter().flatten().collect())
}

/// English has no unit of ten thousand: 1.5万 is 15,000.
fn multiplied<'a>(literal: &str, following: &'a str) -> Option<(String, &'a str)> {
    let (following, more) = following.strip_prefix('多').map_or((following, ""), |following| (following, "+"));
    let rest = following.trim_start_matches(['百', '千', '万', '亿']);
    let zeros =
        |unit| [('百', 2), ('千', 3), ('万', 4)].iter().find(|known| known.0 == unit).map_or(8, |known| known.1);
    let zeros: usize = following[..following.len() - rest.len()].chars().map(zeros).sum();
    let (whole, fraction) = literal.split_once('.').unwrap_or((literal, ""));
    // 千克 and 百分点 are units of their own, and 3万5 is 35,000.
    if zeros == 0 || fraction.len() > zeros || rest.starts_with(['克', '米', '瓦', '卡', '分']) {
        return None;
    }
    let further = &rest[..rest.find(|next: char| !next.is_ascii_digit()).unwrap_or(rest.len())];
    let (fraction, rest) = match &rest[further.len()..] {
        after if fraction.is_empty() && (1..=zeros).contains(&further.len()) => {
            (further, after.strip_prefix('千').unwrap_or(after))
        }
        _ => (fraction, rest),
    };
    let digits = format!("{whole}{fraction:0<zeros$}").parse::<u64>().ok()?.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    Some((Vec::from_iter(groups).join(",") + more, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(turn: &str) -> String {
        let show = |unit| match unit {
            Unit::Han(character) | Unit::Sign(character) => character.to_string(),
            Unit::Number(text) => format!("[{text}]"),
            Unit::Name(text) => format!("<{text}>"),
            Unit::Symbol(text) => format!("{{{text}}}"),
        };
        units(turn).into_iter().map(show).collect()
    }

    #[test]
    fn literals_keep_their_inner_punctuation_and_lose_the_outer() {
        assert_eq!(shown("OK，Dr. O'Neil在3:30买iPhone 15! 😂"), "<OK>，<Dr. O'Neil>在[3:30]买<iPhone 15>! {😂}");
        assert_eq!(shown("好😂 才-5度，涨了２０％。"), "好{😂} 才[-5]度，涨了[20%]。");
    }

    #[test]
    fn chinese_units_become_english_numbers() {
        assert_eq!(shown("12月3号花了1.5万"), "十二月[3]号花了[15,000]");
        assert_eq!(shown("3万5块和2千万人和5千克"), "[35,000]块和[20,000,000]人和[5]千克");
    }
}
