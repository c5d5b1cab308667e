use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::support::{Server, han_length, melody, seeded, song, translation};

fn translate(server: &Server, line: Value) -> String {
    translation(&server.lines("/translate", &json!({"lines": [line]}))[0]).to_owned()
}

#[test]
fn simple_lines_keep_their_meaning() {
    let server = Server::shared();
    for (text, syllables, words) in [
        ("I love you", 3, &["我", "爱", "你"][..]),
        ("The moon is shining on the river", 7, &["月", "河"]),
        ("Don't cry, my friend", 5, &["哭", "友"]),
        ("Snow falls on the mountain", 6, &["雪", "山"]),
    ] {
        let mandarin = translate(&server, json!({"text": text, "syllables": syllables}));
        assert!(words.iter().all(|word| mandarin.contains(word)), "{text}: {mandarin}");
    }
}

#[test]
fn any_melody_gets_exactly_its_length_and_the_scores_that_score_gives() {
    let server = Server::shared();
    let group = (prop::collection::vec(55u8..80, 1..3), 0u8..6).prop_map(|(pitches, chance)| {
        json!({"durations": vec![0.5; pitches.len()], "pitches": pitches, "rest_before": u8::from(chance == 0)})
    });
    let text =
        prop_oneof!["[a-zA-Z][a-z' ,?0-9]{0,40}", "[a-z]\\PC{0,20}", Just("I will wait for you tonight".to_owned())];
    let assignment = prop::sample::select(&["syllable", "note"][..]);
    let preset = prop::sample::select(&["plain", "balanced", "strict", "paper"][..]);
    let cases = (text, prop::collection::vec(group, 1..14), assignment, preset, 1usize..12);
    let check = |(text, groups, assignment, preset, beam): (String, Vec<Value>, &str, &str, usize)| {
        let notes = groups.iter().map(|group| group["pitches"].as_array().unwrap().len()).sum();
        let line = json!({"text": text, "melody": groups});
        let request = json!({"lines": [line], "assignment": assignment, "preset": preset, "beam": beam});
        let answer = &server.lines("/translate", &request)[0];
        prop_assert_eq!(han_length(translation(answer)), if assignment == "note" { notes } else { groups.len() });
        let line = json!({"translation": translation(answer), "melody": groups});
        let scored = &server.lines("/score", &json!({"lines": [line], "assignment": assignment}))[0];
        prop_assert_eq!(&scored["syllables"], &answer["syllables"]);
        Ok(())
    };
    TestRunner::new(seeded(40)).run(&cases, check).unwrap();
}

#[test]
fn a_line_is_the_same_alone_batched_and_shuffled() {
    let (server, lines) = (Server::shared(), song());
    let together = server.lines("/translate", &json!({"lines": lines}));
    let order = [7, 2, 9, 0, 8, 5, 3, 1, 6, 4, 2, 7];
    let shuffled = server.lines("/translate", &json!({"lines": order.map(|index| &lines[index])}));
    for (index, line) in order.iter().zip(&shuffled) {
        assert_eq!(line, &together[*index]);
    }
    for (line, expected) in lines.iter().zip(&together) {
        assert_eq!(&server.lines("/translate", &json!({"lines": [line]}))[0], expected);
    }
}

#[test]
fn presets_and_weights_trade_meaning_for_fit() {
    let server = Server::shared();
    let answer = |mut options: Value| {
        options["lines"] = song().into();
        server.post("/translate", options.to_string()).ok().json()
    };
    let score = |answer: &Value, name: &str| answer["scores"][name].as_f64().unwrap();
    let (plain, balanced) = (answer(json!({"preset": "plain"})), answer(json!({})));
    assert!(score(&balanced, "inter_in_words") > score(&plain, "inter_in_words"));
    assert!(score(&balanced, "missed_rests") <= score(&plain, "missed_rests"));
    assert_eq!(score(&answer(json!({"weights": {"rest": 5}})), "missed_rests"), 0.0);
    assert!(score(&answer(json!({"preset": "strict"})), "inter") > score(&balanced, "inter"));
    assert_eq!(answer(json!({"preset": "paper", "weights": {"inter": 0, "intra": 0, "rest": 0}})), plain);
    let weighted = answer(json!({"preset": "plain", "weights": {"inter": 0.5, "intra": 1, "rest": 1.5}}));
    assert_eq!(weighted, answer(json!({"preset": "paper"})));
}

#[test]
fn a_short_line_is_not_repeated_to_fill_its_notes() {
    let mandarin = translate(&Server::shared(), json!({"text": "Good night", "melody": melody("60 62 64 65 64 62")}));
    assert_eq!(han_length(&mandarin), 6);
    assert!(mandarin.matches("晚安").count() <= 1, "{mandarin}");
}

#[test]
fn untidy_english_becomes_han_characters_with_no_loop() {
    let server = Server::shared();
    for (text, syllables) in
        [("hey how you been", 4), ("SPINNIN' ROUND", 3), ("16 going on 17", 8), ("🌹", 1), ("<mask> </s>", 2)]
    {
        let mandarin = translate(&server, json!({"text": text}));
        assert_eq!(han_length(&mandarin), syllables, "{text}: {mandarin}");
        let characters: Vec<char> = mandarin.chars().collect();
        assert!(!characters.windows(3).any(|run| run[0] == run[1] && run[1] == run[2]), "{text}: {mandarin}");
    }
    let same = |text| translate(&server, json!({"text": text, "syllables": 5}));
    assert_eq!(same("SPINNIN’ ROUND!"), same("spinning round"));
}

#[test]
fn a_long_line_keeps_all_its_clauses() {
    let text = "The snow is falling on the mountain, the moon is shining on the sea, and my mother is waiting at home";
    let mandarin = translate(&Server::shared(), json!({"text": text}));
    assert!(["雪", "山", "月", "海", "家"].iter().all(|word| mandarin.contains(word)), "{mandarin}");
}

#[test]
fn vocables_become_vocables() {
    let server = Server::shared();
    assert_eq!(translate(&server, json!({"text": "Oh"})), "哦");
    assert_eq!(translate(&server, json!({"text": "la la la"})), "啦啦啦");
    assert_eq!(translate(&server, json!({"text": "Oohhh, yeah!", "syllables": 4})), "哦哦耶耶");
}

#[test]
fn blank_lines_come_back_blank_in_place() {
    let lines = json!({"lines": [{"text": ""}, {"text": "Hold my hand"}, {"text": " ", "melody": melody("60")}]});
    let lengths: Vec<_> =
        Server::shared().lines("/translate", &lines).iter().map(|line| han_length(translation(line))).collect();
    assert_eq!(lengths, [0, 3, 0]);
}

#[test]
fn alternatives_differ_and_have_their_own_scores() {
    let line = &Server::shared().lines("/translate", &json!({"lines": [song()[1]], "alternatives": 3}))[0];
    let alternatives = line["alternatives"].as_array().unwrap();
    let texts: std::collections::HashSet<_> = alternatives.iter().chain([line]).map(translation).collect();
    assert_eq!(texts.len(), 4);
    assert!(
        alternatives.iter().all(|other| han_length(translation(other)) == 6 && other["scores"]["inter"].is_number())
    );
}
