//! Rhyme, locks, the glossary, readings and script.

use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::errors::assert_error;
use crate::reading::{items, read, texts};
use crate::samples::EXAMPLE;
use crate::support::{Server, han_length, melody, seeded, song, translation};

fn last(line: &Value) -> char {
    translation(line).chars().last().unwrap()
}

#[test]
fn couplets_rhyme_on_different_characters_and_so_do_their_alternatives() {
    let lines =
        Server::shared().lines("/translate", &json!({"lines": song()[..8], "rhyme": "AABB", "alternatives": 2}));
    for couplet in lines.chunks(2) {
        assert!(couplet[0]["rhyme"].is_string());
        assert_ne!(last(&couplet[0]), last(&couplet[1]));
        assert!(
            items(&couplet[1]["alternatives"]).chain([&couplet[1]]).all(|other| other["rhyme"] == couplet[0]["rhyme"])
        );
    }
}

#[test]
fn auto_rhymes_a_file_where_its_english_does() {
    let song = Server::shared().post("/songs/translate?rhyme=auto&format=json", EXAMPLE).ok().json();
    let rhymes: Vec<_> = items(&song["parts"][0]["verses"][0]["lines"]).map(|line| &line["rhyme"]).collect();
    assert_eq!((rhymes[0], rhymes[2], rhymes[4]), (rhymes[1], rhymes[3], rhymes[5]));
}

#[test]
fn a_line_rhymes_with_a_given_character_or_a_locked_partner() {
    let server = Server::shared();
    let line = &server.lines(
        "/translate",
        &json!({"lines": [{"text": "I miss the moonlight", "syllables": 6, "rhymes_with": "光"}]}),
    )[0];
    assert!(line["rhyme"] == "江阳" && last(line) != '光', "{line}");
    let lines = json!([{"text": "I wait for you"}, {"text": "Play the music", "locked": "__音乐"}]);
    assert!(
        server.lines("/translate", &json!({"lines": lines, "rhyme": "AA"})).iter().all(|line| line["rhyme"] == "乜斜")
    );
}

#[test]
fn locks_and_terms_hold_on_every_line() {
    let server = Server::shared();
    let locks = prop::collection::vec(prop::sample::select(&['_', '_', '_', '_', '_', '月', '愛', '龘'][..]), 6..12);
    let text = prop::sample::select(&["Grace, come home", "I walked by the river with Grace", "Oh GRACE's river"][..]);
    let check = |(locks, text, rhyme): (Vec<char>, &str, bool)| {
        let locked = String::from_iter(&locks);
        let lines = json!([{"text": text, "syllables": locks.len(), "locked": locked}, {"text": "Stay with me"}]);
        let request = json!({"lines": lines, "glossary": {"Grace": "格蕾丝", "river": "江"}, "alternatives": 1, "rhyme": if rhyme { "AA" } else { "off" }});
        let reply = server.post("/translate", request.to_string());
        let has_room = locked.contains("___") && (!text.contains("river") || locked.matches('_').count() > 3);
        prop_assert_eq!(reply.status, if has_room { 200 } else { 422 }, "{}", reply.text());
        for line in reply.json()["lines"].get(0).into_iter().flat_map(|line| items(&line["alternatives"]).chain([line]))
        {
            let mandarin = translation(line);
            prop_assert_eq!(han_length(mandarin), locks.len());
            prop_assert!(
                mandarin.contains("格蕾丝") && (mandarin.contains('江') || !text.contains("river")),
                "{}",
                mandarin
            );
            prop_assert!(
                mandarin.chars().zip(&locks).all(|(found, &lock)| lock == '_' || found == lock),
                "{}",
                mandarin
            );
        }
        Ok(())
    };
    TestRunner::new(seeded(12)).run(&(locks, text, any::<bool>()), check).unwrap();
}

#[test]
fn a_name_is_not_the_word_that_it_is_spelled_like() {
    let lines = json!([{"text": "Grace, come home", "syllables": 6}, {"text": "Saved by your grace", "syllables": 6}]);
    let lines = Server::shared().lines("/translate", &json!({"lines": lines, "glossary": {"Grace": "格蕾丝"}}));
    assert_eq!([0, 1].map(|line| translation(&lines[line]).contains("格蕾丝")), [true, false]);
    assert!(translation(&lines[0]).contains('回') && !translation(&lines[0]).contains('恩'), "{}", lines[0]);
}

#[test]
fn a_kept_term_takes_its_english_syllables() {
    let (server, glossary) = (Server::shared(), json!({"Lucy": "Lucy"}));
    let notes = melody("60 62 64 65 67");
    let line = &server
        .lines("/translate", &json!({"lines": [{"text": "I love you, Lucy", "melody": notes}], "glossary": glossary}))
        [0];
    assert_eq!((han_length(&translation(line).replace("Lucy", "")), &line["scores"]["length_error"]), (3, &json!(0)));
    let scored = server.lines(
        "/score",
        &json!({"lines": [{"translation": translation(line), "melody": notes}], "glossary": glossary}),
    );
    assert_eq!(scored[0]["syllables"], line["syllables"]);
    let file = server
        .post("/songs/translate?glossary=%7B%22Lucy%22:%22Lucy%22%7D", "X:1\nK:C\nCDEFG\nw:I love you, Lu-cy")
        .ok();
    assert!(texts(&read(&server, file.body))[0].contains("Lucy"));
}

#[test]
fn an_impossible_demand_says_why() {
    let server = Server::shared();
    for (mut request, lines, path, mentions) in [
        (
            json!({"glossary": {"Grace": "格蕾丝"}}),
            json!([{"text": "Grace, come home", "syllables": 2}]),
            "lines[0].text",
            "cannot fit",
        ),
        (json!({"glossary": {"Grace": "Gracie"}}), json!([{"text": "home"}]), "glossary.Grace", "Han characters"),
        (json!({}), json!([{"text": "come home", "locked": "回__"}]), "lines[0].locked", "3 places"),
        (json!({}), json!([{"text": "come home", "locked": "a_"}]), "lines[0].locked", "only Han"),
        (
            json!({}),
            json!([{"text": "come home", "locked": "_家", "rhymes_with": "光"}]),
            "lines[0].rhymes_with",
            "fixed",
        ),
        (json!({}), json!([{"text": "come home", "rhymes_with": "x"}]), "lines[0].rhymes_with", "Han character"),
        (json!({}), json!([{"text": "come home", "readings": {"0": "hui2"}}]), "lines[0].readings.0", "locked"),
        (
            json!({"rhyme": "AA"}),
            json!([{"text": "moon light", "locked": "_光"}, {"text": "come home", "locked": "_家"}]),
            "lines[1].locked",
            "rhyme scheme",
        ),
        (json!({"rhyme": "yes"}), json!([{"text": "home"}]), "rhyme", "AABB"),
    ] {
        request["lines"] = lines;
        assert_error(&server.post("/translate", request.to_string()), 422, Some(path), mentions);
    }
}

#[test]
fn the_users_readings_are_used_and_cause_their_sandhi() {
    let server = Server::shared();
    let line = |readings: Value| json!({"lines": [{"translation": "不长绿", "melody": melody("60 62 64"), "readings": readings}]});
    let scored = server.lines("/score", &line(json!({"1": "zhàng", "2": "LV3"})));
    assert_eq!(
        items(&scored[0]["syllables"]).map(|syllable| &syllable["pinyin"]).collect::<Vec<_>>(),
        ["bú", "zhàng", "lǚ"]
    );
    assert_error(
        &server.post("/score", line(json!({"1": "lung2"})).to_string()),
        422,
        Some("lines[0].readings.1"),
        "chang2",
    );
    assert_error(
        &server.post("/score", line(json!({"3": "lu4"})).to_string()),
        422,
        Some("lines[0].readings.3"),
        "from 0",
    );
}

#[test]
fn traditional_script_is_converted_by_whole_lines_and_can_be_scored() {
    let (server, notes) = (Server::shared(), melody("60 62 64 65 67 65 64 62 60"));
    let line = json!({"text": "The white-haired queen walked far", "melody": notes, "locked": "白发的王后走了千里"});
    let answer = &server.lines("/translate", &json!({"lines": [line], "script": "traditional"}))[0];
    assert_eq!((translation(answer), &answer["syllables"][1]["pinyin"]), ("白髮的王后走了千里", &json!("fà")));
    let scored = server.lines("/score", &json!({"lines": [{"translation": translation(answer), "melody": notes}]}));
    assert_eq!(scored[0]["syllables"], answer["syllables"]);
}

#[test]
fn asking_for_alternatives_does_not_change_the_first_choice() {
    let server = Server::shared();
    let first_choices = |alternatives: usize| {
        let lines = server.lines("/translate", &json!({"lines": song()[..6], "alternatives": alternatives}));
        lines.iter().map(|line| translation(line).to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(first_choices(4), first_choices(0));
}
