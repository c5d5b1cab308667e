//! Polyphones that stand as words of their own, whose reading only their neighbours can tell.

use super::JIEBA;

/// A digit stands for all of them.
const COUNTS: &str = "0一二两三四五六七八九十百千万几半每这那哪";
const PERSONS: &str = "我你您他她它谁";

/// A character, the characters that may come just before or just after, and the reading that it then has.
/// The first row that applies wins.
const RULES: [(char, &str, &str, &str); 26] = [
    ('只', "", "是有要能会想为因剩愿", "zhi3"),
    ('只', COUNTS, "", "zhi1"),
    ('行', "0一二两三四五六七八九十几每", "0", "hang2"),
    ('重', "", "0达量约", "zhong4"),
    ('重', "两三四五六七八九十百千万", "", "chong2"),
    ('卷', COUNTS, "0", "juan4"),
    ('载', "0十百千万", "", "zai3"),
    ('担', COUNTS, "", "dan4"),
    ('斗', "0一二两三四五六七八九十", "", "dou3"),
    ('宿', "一两半整", "", "xiu3"),
    ('种', COUNTS, "", "zhong3"),
    ('种', "", "在下了着满出一", "zhong4"),
    ('长', "很太最多好更真越较漫", "0约达度", "chang2"),
    ('长', "", "得出在着满高成有了", "zhang3"),
    ('长', "处局部科厅司所院校团营连排班师军旅组站厂社馆县市省州区乡会事书谋令", "", "zhang3"),
    ('了', "不", "", "liao3"),
    ('着', "不", "", "zhao2"),
    ('干', "已未擦吹晒流哭烧喝风晾烘泪", "杯", "gan1"),
    ('倒', "", "是也不酒水茶杯满一进掉", "dao4"),
    ('背', "", "起着负", "bei1"),
    ('转', "", "啊呀圈", "zhuan4"),
    ('数', "", "0十百千万个年月日天次名种量位以", "shu4"),
    ('数', "人次总指系参常函变基实整复的", "", "shu4"),
    ('调', "", "0任往入至到离回走", "diao4"),
    ('曾', "", "氏某", "zeng1"),
    ('空', "有没抽", "", "kong4"),
];

/// `before` and `after` are the text on either side, as far as the clause's first and last Han characters and one more.
pub(super) fn reading(character: char, before: &str, after: &str) -> Option<&'static str> {
    let as_class = |neighbour: char| if neighbour.is_ascii_digit() { '0' } else { neighbour };
    let (previous, next) = (before.chars().next_back().map(as_class), after.chars().next().map(as_class));
    let is_among = |neighbour: Option<char>, class: &str| neighbour.is_some_and(|neighbour| class.contains(neighbour));
    if character == '为' {
        let is_for = is_among(next, PERSONS) || is_among(previous, PERSONS) || is_among(next, "了此什何啥爱");
        return (!is_for && means_to_be(before, after)).then_some("wei2");
    }
    let applies = |rule: &&(char, &str, &str, &str)| {
        rule.0 == character && (is_among(previous, rule.1) || is_among(next, rule.2))
    };
    RULES.iter().find(applies).map(|rule| rule.3)
}

/// 为 as "for" leads on to a verb. As "to be" it is the clause's own verb, with a noun or a number after it.
fn means_to_be(before: &str, after: &str) -> bool {
    let words = JIEBA.tag(after, true);
    // A verb before 的 only describes a noun.
    let last_phrase = words.rsplit(|word| word.word == "的").next().unwrap_or_default();
    let leads_on = last_phrase.iter().skip(1).any(|word| matches!(word.tag, "v" | "c"));
    let is_bare = words.len() <= 2 && (before.chars().count() < 2 || before.ends_with(['只', '都', '是', '就', '不']));
    let is_measure = after.starts_with(|next: char| next.is_ascii_alphanumeric());
    is_measure || before.contains('以') || after.contains('所') || !(leads_on || is_bare)
}
