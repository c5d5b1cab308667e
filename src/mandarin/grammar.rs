//! Polyphones that stand as words of their own, whose reading only their neighbours can tell.

use super::JIEBA;

/// A digit stands for all of them.
const COUNTS: &str = "0一二两三四五六七八九十百千万几半每这那哪";
const PERSONS: &str = "我你您他她它谁";

/// A character, the characters that may come just before or just after, and the reading that it then has.
/// The first row that applies wins.
const RULES: [(char, &str, &str, &str); 74] = [
    ('只', "", "是有要能会想为因剩愿需", "zhi3"),
    ('只', COUNTS, "", "zhi1"),
    ('只', "只像换养捉抓", "猫狗鸟鱼羊鸡鸭鹅鹰虎狼兔猪船鞋蝴蝶", "zhi1"),
    ('行', "0一二两三四五六七八九十几每", "0泪字诗", "hang2"),
    ('重', "很太更最越较极", "0达量约", "zhong4"),
    ('重', "两三四五六七八九十百千万", "", "chong2"),
    ('重', "", "走游演唱做写读看回返修建设置夺获制启审拍编排逢聚归塑燃拾提选铸刻印订", "chong2"),
    ('卷', COUNTS, "0", "juan4"),
    ('卷', "该本此全末各", "二三四五六七八九十", "juan4"),
    ('载', "0十百千万书史志刊", "于", "zai3"),
    ('担', COUNTS, "", "dan4"),
    ('斗', "0一二两三四五六七八九十", "", "dou3"),
    ('宿', "一两半整", "", "xiu3"),
    ('种', COUNTS, "", "zhong3"),
    ('种', "该本此各某有是亚新式", "", "zhong3"),
    ('种', "己民", "在下了着满出一几于过树花草菜田稻麦茶瓜豆", "zhong4"),
    ('长', "很太最多好更真越较漫", "0约达度而", "chang2"),
    ('长', "没慢疯", "得出在着满高成有了啊呀什", "zhang3"),
    ('长', "处局部科厅司所院校团营连排班师军旅组站厂社馆县市省州区乡会事书谋令署郡镇村族队", "", "zhang3"),
    ('了', "不", "", "liao3"),
    ('着', "不", "", "zhao2"),
    ('着', "", "风笔手眼色", "zhe5"),
    ('还', "", "没在有要能会得不", "hai2"),
    ('还', "", "，。？！；债款钱贷", "huan2"),
    ('都', "", "御督尉", "du1"),
    ('干', "已未擦吹晒流哭烧喝风晾烘泪很变弄排速口唇水血墨雨露河榨烤蒸熬抽吸挤甩拭", "", "gan1"),
    ('干', "", "杯燥枯涸透裂硬冷草柴果粮豆后", "gan1"),
    ('倒', "水酒茶", "", "dao4"),
    ('倒', "跌摔打推撞击晕绊吹压病醉卧扑瘫不", "", "dao3"),
    ('倒', "", "是也不酒水茶杯满一进掉要像想还挺有没希觉把给退数放映挂立转披卵垃咖过出回", "dao4"),
    ('背', "", "起着负你我他她", "bei1"),
    ('转', "", "交送给至到任为入往投向身告让移乘成换过头回", "zhuan3"),
    ('转', "0啊呀球车轮盘在你我", "啊呀圈得着", "zhuan4"),
    ('数', "", "着到一不过数星羊清", "shu3"),
    ('数', "", "0十百千万个年月日天次名种量位以小分秒周世英公米值为是达约", "shu4"),
    ('数', "人次总指系参常函变基实整复的个该此里票点度页行列级分工员口", "", "shu4"),
    ('调', "", "0任往入至到离回走兵派遣赴京", "diao4"),
    ('调', "", "整节成好高低大小暗亮音味色制配酒", "tiao2"),
    ('调', "色变跑走老曲腔的成被奉改后年ABCDEFG", "", "diao4"),
    ('曾', "姓", "氏某姓庆宪志国", "zeng1"),
    ('空', "有没抽", "", "kong4"),
    ('发', "的白黑金青银秀乌", "如梢丝间", "fa4"),
    ('差', "之位温价", "值额距异", "cha1"),
    ('处', "之此何深远近高低各到0两三四五六七八九十几多里米界口", "", "chu4"),
    ('处', "所正身", "以死斩于在决刑得", "chu3"),
    ('传', "", "》", "zhuan4"),
    ('应', "", "，。？！邀聘允诺战声验了", "ying4"),
    ('教', "该本此旧异入信佛儒", "徒派义区宗廷堂规", "jiao4"),
    ('率', "", "，。、；）的为是高低达和与及约较也仅最很在从由已可会将不下上增计只则却就都有", "lü4"),
    ('盛', "", "着在了满入有水饭汤酒菜装放", "cheng2"),
    ('塞', "", "进入满到在给了得住着的回好上下一个", "sai1"),
    ('弹', "该备装拆卸枪炮核", "0重径药匣", "dan4"),
    ('量', "", "了一", "liang2"),
    ('系', "", "着好紧住牢安鞋腰", "ji4"),
    ('划', "", "为给归定分拨设界", "hua4"),
    ('缝', "条道门裂窗", "", "feng4"),
    ('缝', "", "在好上回着了起合制进满衣", "feng2"),
    ('降', "败诈请劝乞", "清元秦汉唐宋魏蜀吴曹敌", "xiang2"),
    ('相', "", "，。、；", "xiang4"),
    ('将', "", "，。、；", "jiang4"),
    ('乐', "魂弦管滚典", "", "yue4"),
    ('撒', "", "向满落遍播", "sa3"),
    ('扇', COUNTS, "", "shan4"),
    ('扇', "", "着了动风耳你我他她", "shan1"),
    ('待', "", "了多一久得", "dai1"),
    ('卡', "", "在住", "qia3"),
    ('觉', "个着睡", "", "jiao4"),
    ('中', "", "了", "zhong4"),
    ('宁', "", "不愿可肯死做为负被", "ning4"),
    ('铺', "", "了着满在上", "pu1"),
    ('铺', "店饼药米肉", "乡镇村街", "pu4"),
    ('削', "", "土苹皮铅木梨果", "xiao1"),
    ('弄', "0", "", "long4"),
    ('汗', "·", "国", "han2"),
];

pub(super) fn covers(character: char) -> bool {
    character == '为' || RULES.iter().any(|rule| rule.0 == character)
}

/// `before` and `after` are the text on either side, as far as the clause's first and last Han characters and one more.
pub(super) fn reading(character: char, before: &str, after: &str) -> Option<&'static str> {
    let as_class = |neighbour: char| if neighbour.is_ascii_digit() { '0' } else { neighbour };
    let (previous, next) = (before.chars().next_back().map(as_class), after.chars().next().map(as_class));
    let is_among = |neighbour: Option<char>, class: &str| neighbour.is_some_and(|neighbour| class.contains(neighbour));
    if character == '为' {
        let is_for = is_among(next, PERSONS) || is_among(previous, PERSONS) || is_among(next, "了此什何啥爱自");
        let is_for = is_for || previous == Some('只') || after.contains('而') || after.contains("干杯");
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
    let is_bare = words.len() <= 2 && (before.chars().count() < 2 || before.ends_with(['都', '是', '就', '不']));
    let is_measure = after.starts_with(|next: char| next.is_ascii_alphanumeric());
    is_measure || before.contains('以') || after.contains('所') || !(leads_on || is_bare)
}
