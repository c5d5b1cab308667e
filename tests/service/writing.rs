use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::errors::assert_error;
use crate::reading::{items, read, texts, verses};
use crate::samples::*;
use crate::support::{Reply, Server, han_length, seeded, translation};

fn write(server: &Server, query: &str, file: impl AsRef<[u8]>, lines: &Value) -> Reply {
    let field = |name: &str| format!("--cut\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n").into_bytes();
    let body =
        [&field("file"), file.as_ref(), b"\r\n", &field("lines"), lines.to_string().as_bytes(), b"\r\n--cut--\r\n"]
            .concat();
    server.send(
        "POST",
        &format!("/songs/write?{query}"),
        &[("content-type", "multipart/form-data; boundary=cut")],
        body,
    )
}

#[test]
fn any_tune_comes_back_from_any_format_with_the_new_words_on_the_same_notes() {
    let server = Server::shared();
    let word = prop::sample::select(&["night", "Sing", "love,", "we", "the", "home.", "true"][..]);
    let tunes = prop::collection::vec((word, 0..7usize, 1..6u32), 1..30);
    let check = |tune: Vec<(&'static str, usize, u32)>| {
        let characters = || "春江花月夜白云千里远".chars().cycle();
        let expected: Vec<_> = tune
            .iter()
            .zip(characters())
            .map(|(&(_, step, quarters), new)| json!([new, [SCALE[step]], [f64::from(quarters)]]))
            .collect();
        for (extension, file) in in_every_format(&tune) {
            let (song, mut unused) = (read(&server, &file), characters());
            let lines = items(&song["parts"][0]["verses"][0]["lines"])
                .map(|line| unused.by_ref().take(items(&line["melody"]).count()).collect::<String>())
                .collect();
            for query in ["", "format=mxl", "format=ustx"] {
                let song = read(&server, write(&server, query, &file, &lines).ok().body);
                let groups = items(&song["parts"][0]["verses"][0]["lines"]).flat_map(|line| items(&line["melody"]));
                let found: Vec<_> =
                    groups.map(|group| json!([group["lyric"], group["pitches"], group["durations"]])).collect();
                prop_assert_eq!(&found, &expected, "{} {}", extension, query);
            }
        }
        Ok(())
    };
    TestRunner::new(seeded(12)).run(&tunes, check).unwrap();
}

#[test]
fn only_the_words_of_a_score_change() {
    let with = |first: &str, last: &str| {
        score(&[&[note('C', first), note('D', ""), note('E', ""), note('F', last)], &[note('G', "")]])
    };
    let written = write(&Server::shared(), "", with(&word("2. snow"), &word("falls")), &json!(["雪落"])).ok();
    assert_eq!(written.text(), with(&word("2. 雪").replace("</text>", "</text><extend/>"), &word("落")));
}

#[test]
fn a_character_can_go_on_every_note() {
    let server = Server::shared();
    for file in [
        score(&[&[note('C', &word("snow")), note('D', ""), note('E', &word("falls"))]]).into(),
        b"X:1\nK:C\nCDE\nw:snow_ falls".into(),
        midi_with_lyrics(&[b"snow ", b"*", b"falls"]),
    ] {
        assert_eq!(
            verses(&read(&server, write(&server, "", &file, &json!(["雪花落"])).ok().body)),
            ["雪:60 花:62 落:64"]
        );
        let translated = read(&server, server.post("/songs/translate?assignment=note", &file).ok().body);
        assert_eq!(han_length(&texts(&translated)[0].replace(' ', "")), 3);
    }
}

#[test]
fn added_lines_get_numbers_of_their_own() {
    let server = Server::shared();
    let file =
        score(&[&[note('C', &(lyric("part1verse1", "single", "sun") + &lyric("part1verse2", "single", "moon")))]]);
    let written = write(&server, "pinyin=true&keep_original=true", file, &json!(["日", {"translation": "月"}])).ok();
    let document = roxmltree::Document::parse(written.text()).unwrap();
    let lyrics: Vec<_> = document
        .descendants()
        .filter(|node| node.has_tag_name("text"))
        .map(|text| (text.parent().unwrap().attribute("number").unwrap(), text.text().unwrap()))
        .collect();
    assert_eq!(
        lyrics,
        [("part1verse1", "sun"), ("part1verse2", "moon"), ("3", "日"), ("4", "rì"), ("5", "月"), ("6", "yuè")]
    );
    let abc =
        write(&server, "pinyin=true&keep_original=true", "X:1\r\nK:C\r\nCDE\r\nw:moon-_light\r\n", &json!(["月光"]))
            .ok();
    assert_eq!(abc.text(), "X:1\r\nK:C\r\nCDE\r\nw:moon-_light\r\nw: 月 _ 光\r\nw: yuè _ guāng\r\n");
}

#[test]
fn no_english_is_left_on_a_grace_note() {
    let server = Server::shared();
    let grace =
        format!("<note><grace/><pitch><step>D</step><octave>4</octave></pitch>{}</note>", lyric("1", "begin", "a"));
    let file = score(&[&[grace, marked_note("", 'C', 2, &lyric("1", "end", "way"))]]);
    assert_eq!(verses(&read(&server, &file)), ["away:60"]);
    let written = write(&server, "", file, &json!(["走"])).ok();
    assert_eq!(
        (written.text().matches("<text>").count(), verses(&read(&server, &written.body))),
        (1, vec!["走:60".to_owned()])
    );
}

#[test]
fn markup_in_lyrics_stays_text() {
    let server = Server::shared();
    let file = midi_with_lyrics(&[b"salt ", b"& ", b"<sea>"]);
    for format in ["musicxml", "ustx"] {
        assert_eq!(
            texts(&read(&server, write(&server, &format!("format={format}"), &file, &json!([""])).ok().body)),
            ["salt & <sea>"]
        );
    }
}

#[test]
fn midi_lyrics_are_written_as_utf8() {
    let written = write(&Server::shared(), "pinyin=true", midi_with_lyrics(&[b"moon"]), &json!(["月"])).ok();
    assert!(written.body.windows(6).any(|event| event == b"\xff\x05\x03\xe6\x9c\x88"));
    assert!(written.headers["cantabile-warnings"].to_str().unwrap().contains("pinyin"));
}

#[test]
fn a_ustx_word_is_spread_over_its_plus_signs() {
    let with = |lyrics: [&str; 3]| ustx((0..).zip(lyrics).map(|(at, lyric)| (lyric.to_owned(), 60 + at as u8, at, 1)));
    let (server, file) = (Server::shared(), with(["'window'", "+~", "+"]));
    assert_eq!(
        (texts(&read(&server, &file)), verses(&read(&server, &file))),
        (vec!["window"], vec!["window:60+61 :62".to_owned()])
    );
    assert_eq!(write(&server, "", file, &json!(["窗户"])).ok().text(), with(["窗", "+~", "户"]));
}

#[test]
fn a_chorus_and_its_choir_parts_get_the_same_words() {
    let server = Server::shared();
    let lower: Vec<_> = MOON.iter().map(|&(text, step, quarters)| (text, 6 - step, quarters)).collect();
    let twice = |tune: &Tune| {
        [notes_of(tune), vec!["<note><rest/><duration>4</duration></note>".into()], notes_of(tune)].concat()
    };
    let song = server.post("/songs/translate?format=json", score(&[&twice(MOON), &twice(&lower)])).ok().json();
    let lines: Vec<_> = items(&song["parts"]).flat_map(|part| items(&part["verses"][0]["lines"])).collect();
    assert_eq!(lines.iter().map(|line| translation(line)).collect::<Vec<_>>(), [translation(lines[0]); 4]);
    assert_ne!(lines[0]["syllables"], lines[2]["syllables"]);
}

#[test]
fn lines_that_are_read_can_be_translated_and_written_back_unchanged() {
    let server = Server::shared();
    let song = read(&server, EXAMPLE);
    let answer =
        server.post("/translate", json!({"lines": song["parts"][0]["verses"][0]["lines"]}).to_string()).ok().json();
    assert_eq!(
        write(&server, "", EXAMPLE, &answer["lines"]).ok().text(),
        server.post("/songs/translate", EXAMPLE).ok().text()
    );
}

#[test]
fn latin_is_left_as_it_is_with_a_warning() {
    let server = Server::shared();
    let file = "X:1\nL:1/4\nK:C\nCDEFG2 z2 | CDEFGABc2 |\nw: An-gels sing to-night! Glo-ria in ex-cel-sis De-o!\n";
    let reply = server.post("/songs/translate?format=text", file).ok();
    assert_eq!(reply.text().lines().last(), Some("Gloria in excelsis Deo!"));
    let warnings: Value = serde_json::from_slice(reply.headers["cantabile-warnings"].as_bytes()).unwrap();
    assert!(warnings[0].as_str().unwrap().contains("“Gloria in excelsis Deo!”"));
    assert_error(&server.post("/songs/translate", "X:1\nK:C\nCD\nw: ど れ"), 422, None, "not English");
}

#[test]
fn words_that_cannot_go_into_the_file_are_refused() {
    let (server, file) = (Server::shared(), "X:1\nK:C\nCD\nw: moon-light");
    assert_error(&write(&server, "", file, &json!(["月"])), 422, Some("lines[0].translation"), "needs 2");
    assert_error(&write(&server, "", file, &json!(["月光", "星光"])), 422, Some("lines"), "has 1 lines");
    assert_error(&write(&server, "format=midi", file, &json!(["月光"])), 422, None, "ABC cannot be written as MIDI");
    assert_error(&server.post("/songs/write", file), 400, None, "multipart");
}

#[test]
fn a_file_larger_than_the_queue_is_fed_in_portions() {
    let server = Server::with(&[("CANTABILE_LIMITS_LINES", "1"), ("CANTABILE_LIMITS_QUEUED_LINES", "1")]);
    assert_eq!(
        server.post("/songs/translate", EXAMPLE).ok().text(),
        Server::shared().post("/songs/translate", EXAMPLE).ok().text()
    );
}
