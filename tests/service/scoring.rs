use serde_json::{Value, json};

use crate::support::{Server, melody};

fn score(server: &Server, mandarin: &str, notes: &str) -> Value {
    server.lines("/score", &json!({"lines": [{"translation": mandarin, "melody": melody(notes)}]})).remove(0)
}

#[test]
fn a_line_is_scored_syllable_by_syllable() {
    let line = score(&Server::shared(), "月光，照大地。", "60 65 r 67+64 62 r 64");
    let fits: Vec<_> = line["syllables"].as_array().unwrap().iter().map(|syllable| &syllable["fits"]).collect();
    let fit = |inter: Option<bool>, intra: Option<bool>, rest: Option<bool>| json!({"inter": inter, "intra": intra, "rest": rest});
    let (yes, no) = (Some(true), Some(false));
    assert_eq!(
        fits,
        [&fit(None, None, None), &fit(yes, None, None), &fit(yes, yes, yes), &fit(yes, None, None), &fit(no, None, no)]
    );
    let scores = json!({"inter": 0.75, "inter_in_words": 0.5, "intra": 1.0, "rest": 0.5, "missed_rests": 1, "length_error": 0, "log_prob": null});
    assert_eq!(line["scores"], scores);
}

#[test]
fn every_pair_of_tones_fits_the_moves_of_the_papers_figure() {
    let table = [
        ["-1 0 1", "-1 0", "-2 -1", "1", "-1 0"],
        ["0 1", "0 1", "-2 -1", "1", "-1 0"],
        ["1 2", "1 2", "-2 -1", "2", "1 2"],
        ["2", "2", "-2 -1", "-2 -1", "-2 -1"],
        ["0 1", "0 1", "-2 -1", "1 2", "-1 0 1"],
    ];
    let (server, tones) = (Server::shared(), ["妈", "麻", "马", "骂", "吗"]);
    for (previous, row) in tones.iter().zip(table) {
        for (next, moves) in tones.iter().zip(row) {
            let fits = |(_, pitch): &(i32, i32)| {
                score(&server, &format!("{previous}，{next}"), &format!("60 {pitch}"))["scores"]["inter"] == 1.0
            };
            let fitting: Vec<_> =
                (-2..).zip([57, 58, 60, 61, 63]).filter(fits).map(|(size, _)| size.to_string()).collect();
            assert_eq!(fitting.join(" "), moves, "{previous}{next}");
        }
    }
}

#[test]
fn a_rare_reading_is_not_chosen_because_its_tone_fits() {
    let syllable = &score(&Server::shared(), "王", "67+60")["syllables"][0];
    assert_eq!((&syllable["pinyin"], &syllable["fits"]["intra"]), (&json!("wáng"), &json!(false)));
}

#[test]
fn yi_is_scored_as_it_is_sung() {
    let line = score(&Server::shared(), "一夜", "60 62");
    assert_eq!((&line["syllables"][0]["tone"], &line["scores"]["inter"]), (&json!(2), &json!(1.0)));
}

#[test]
fn a_wrong_length_is_reported_and_nothing_is_dropped() {
    let server = Server::shared();
    let long = score(&server, "月亮代表", "60 62");
    assert_eq!((&long["scores"]["length_error"], long["syllables"].as_array().unwrap().len()), (&json!(2), 4));
    assert_eq!(score(&server, "月", "60 62 64")["scores"]["length_error"], -2);
}

#[test]
fn pitches_may_be_names() {
    let line = json!({"translation": "啊", "melody": [{"pitches": ["F#4", 60.0, "Bb3"], "durations": [1, 1, 1]}]});
    assert_eq!(
        Server::shared().lines("/score", &json!({"lines": [line]}))[0]["syllables"][0]["pitches"],
        json!([66, 60, 58])
    );
}
