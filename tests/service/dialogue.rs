use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::errors::assert_error;
use crate::support::{Server, seeded, song, translation};

fn request(context: &[&str], turns: &[&str]) -> Value {
    json!({"source": "zh", "context": context, "lines": Vec::from_iter(turns.iter().map(|text| json!({"text": text})))})
}

fn english(server: &Arc<Server>, turn: &str) -> String {
    translation(&server.lines("/translate", &request(&[], &[turn]))[0]).to_owned()
}

#[test]
fn the_turn_before_decides_a_dropped_pronoun() {
    let server = Server::shared();
    for (before, pronoun) in [("你妈妈呢", "She"), ("你爸爸呢", "He")] {
        let line = &server.lines("/translate", &request(&[before], &["去上班了"]))[0];
        assert!(translation(line).starts_with(pronoun), "{line}");
        assert_eq!(line["restored"], json!([pronoun]));
        assert!(line["scores"]["log_prob"].as_f64().unwrap() < 0.0);
    }
}

#[test]
fn a_turn_sees_its_window_and_nothing_else() {
    let server = Server::shared();
    let turns = ["你妈妈呢", "去上班了", "几点回来", "没说", "那我们先吃吧"];
    for window in [0, 2] {
        let seeing = |mut request: Value| {
            request["context_window"] = json!(window);
            server.lines("/translate", &request)
        };
        for (at, line) in seeing(request(&[], &turns)).iter().enumerate() {
            assert_eq!(*line, seeing(request(&turns[at.saturating_sub(window)..at], &turns[at..=at]))[0]);
        }
    }
}

#[test]
fn a_lone_hao_is_not_a_greeting() {
    let server = Server::shared();
    assert_eq!([english(&server, "好"), english(&server, "你好")], ["Okay.", "Hello."]);
}

#[test]
fn traditional_characters_read_the_same() {
    let server = Server::shared();
    assert_eq!(english(&server, "我們明天去學校嗎？"), english(&server, "我们明天去学校吗？"));
}

#[test]
fn a_turn_with_no_chinese_comes_back_as_it_is() {
    let turns = ["", "  ", "OK, see you!", "😂", "３：３０", "<turn>"];
    let lines = Server::shared().lines("/translate", &request(&[], &turns));
    assert!(lines.iter().map(translation).eq(turns));
    assert!(lines.iter().all(|line| line["scores"]["log_prob"].is_null() && line["restored"] == json!([])));
}

#[test]
fn numbers_and_latin_names_survive() {
    let server = Server::shared();
    let chinese = prop::sample::select(vec!["我见到了", "说", "给你", "个人来了，", "是我的朋友。", "和", "龘"]);
    let literal = prop_oneof!["[1-9][0-9]{2,9}", "[0-9]{1,2}[.:][0-9]{2}", "[A-Z][a-z]{2,7}[A-Z]?", "😂"];
    let check = |parts: Vec<(&str, String)>| {
        let turn = String::from_iter(parts.iter().flat_map(|(chinese, literal)| [*chinese, literal]));
        let english = english(&server, &turn);
        prop_assert!(parts.iter().all(|(_, literal)| english.contains(literal)), "{turn} gave {english}");
        prop_assert!(english.chars().all(|letter| letter.is_ascii() || letter == '😂'), "{turn} gave {english}");
        Ok(())
    };
    TestRunner::new(seeded(24)).run(&prop::collection::vec((chinese, literal), 1..10), check).unwrap();
}

#[test]
fn a_long_turn_is_never_cut_short() {
    let server = Server::shared();
    for pause in ["。", "，", " ", ""] {
        let turn = format!("{}谢谢你的咖啡", format!("今天天气很好{pause}我想去公园{pause}").repeat(18));
        let english = english(&server, &turn).to_lowercase();
        assert!(english.matches("park").count() >= 12 && english.contains("coffee"), "{english}");
    }
}

#[test]
fn a_fault_in_dialogue_is_named() {
    let server = Server::shared();
    for (field, value, status, path, mentions) in [
        ("target", json!("zh"), 422, "target", "zh to en"),
        ("preset", json!("strict"), 422, "preset", "for songs"),
        ("source", json!("en"), 422, "context", "for dialogue"),
        ("context_window", json!(17), 413, "context_window", "limit of 16"),
        ("context", json!(["好", "好".repeat(501)]), 413, "context[1]", "limit of 500"),
        ("lines", json!([{"text": "好", "syllables": 1}]), 422, "lines[0].syllables", "for songs"),
    ] {
        let mut request = request(&[], &["好"]);
        request[field] = value;
        assert_error(&server.post("/translate", request.to_string()), status, Some(path), mentions);
    }
}

#[test]
fn a_gloss_says_what_each_candidate_says() {
    let server = Server::shared();
    let lines = json!([{"text": "I love you"}, {"text": ""}, song()[5], {"text": "Goodbye", "locked": "月亮"}]);
    let plain = server.lines("/translate", &json!({"lines": lines, "alternatives": 2}));
    let glossed = server.lines("/translate", &json!({"lines": lines, "alternatives": 2, "gloss": true}));
    assert!(plain.iter().map(translation).eq(glossed.iter().map(translation)));
    assert!(plain[0].get("gloss").is_none() && glossed[1].get("gloss").is_none());
    assert_eq!(glossed[0]["gloss"], "I love you");
    assert!(glossed[3]["gloss"].as_str().unwrap().to_lowercase().contains("moon"));
    for other in glossed[2]["alternatives"].as_array().unwrap() {
        let alone = json!({"source": "zh", "gloss": true, "lines": [{"text": other["translation"]}]});
        assert_eq!(other["gloss"], server.lines("/translate", &alone)[0]["translation"]);
    }
}
