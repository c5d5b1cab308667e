use midly::{MetaMessage, TrackEventKind};
use serde_json::{Value, json};

use crate::errors::assert_error;
use crate::samples::*;
use crate::support::Server;

pub fn read(server: &Server, file: impl AsRef<[u8]>) -> Value {
    server.post("/songs/read", file).ok().json()
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

/// Each verse of the first part, as `lyric:pitch+pitch`, with ` / ` between lines.
pub fn verses(song: &Value) -> Vec<String> {
    let group = |group: &Value| {
        format!(
            "{}:{}",
            group["lyric"].as_str().unwrap(),
            items(&group["pitches"]).map(Value::to_string).collect::<Vec<_>>().join("+")
        )
    };
    let line = |line: &Value| items(&line["melody"]).map(group).collect::<Vec<_>>().join(" ");
    items(&song["parts"][0]["verses"])
        .map(|verse| items(&verse["lines"]).map(line).collect::<Vec<_>>().join(" / "))
        .collect()
}

pub fn texts(song: &Value) -> Vec<&str> {
    items(&song["parts"][0]["verses"][0]["lines"]).map(|line| line["text"].as_str().unwrap()).collect()
}

fn groups(song: &Value, field: &str) -> Value {
    items(&song["parts"][0]["verses"][0]["lines"])
        .flat_map(|line| items(&line["melody"]))
        .map(|group| group[field].clone())
        .collect()
}

#[test]
fn wordless_notes_and_extenders_make_a_melisma() {
    let server = Server::shared();
    let snow = [note('C', &word("snow")), note('D', ""), note('E', ""), note('F', &word("falls"))];
    assert_eq!(verses(&read(&server, score(&[&snow]))), ["snow:60+62+64 falls:65"]);
    let sea = [note('C', &word("sea")), note('D', r#"<lyric><extend type="stop"/></lyric>"#)];
    assert_eq!(verses(&read(&server, score(&[&sea]))), ["sea:60+62"]);
}

#[test]
fn a_tied_chord_is_its_top_note_and_a_wordless_voice_is_not_sung() {
    let notes = [
        marked_note("", 'C', 2, &format!("<voice>1</voice>{}", word("home"))),
        marked_note("<chord/>", 'E', 2, r#"<tie type="start"/><voice>1</voice>"#),
        note('E', r#"<tie type="stop"/><voice>1</voice>"#),
        "<backup><duration>3</duration></backup>".into(),
        marked_note("", 'G', 3, "<voice>2</voice>"),
    ];
    let song = read(&Server::shared(), score(&[&notes]));
    assert_eq!((verses(&song), groups(&song, "durations")), (vec!["home:64".to_owned()], json!([[3.0]])));
}

#[test]
fn elided_words_share_a_note_and_a_verse_label_is_not_a_word() {
    let server = Server::shared();
    let elided = |first, second| format!("<lyric><text>{first}</text><elision/><text>{second}</text></lyric>");
    let song = read(&server, score(&[&[note('C', &elided("the", "old")), note('D', &word("oak"))]]));
    assert_eq!((texts(&song), groups(&song, "lyric")), (vec!["the old oak"], json!(["the old", "oak"])));
    for labelled in [word("2. Rain"), word("2.\u{a0}Rain"), elided("2.", "Rain")] {
        assert_eq!(texts(&read(&server, score(&[&[note('C', &labelled)]]))), ["Rain"]);
    }
}

#[test]
fn a_refrain_written_once_is_no_melisma_of_the_second_verse() {
    let both = |first, second| lyric("part1verse1", "single", first) + &lyric("part1verse2", "single", second);
    let notes = [
        note('C', &both("sun", "moon")),
        note('D', &both("rise", "set")),
        note('E', &lyric("part1verse1", "single", "sing")),
    ];
    assert_eq!(verses(&read(&Server::shared(), score(&[&notes]))), ["sun:60 rise:62 sing:64", "moon:60 set:62"]);
}

#[test]
fn karaoke_words_in_a_track_of_their_own_find_their_melody() {
    let words = ["@TDemo", "\\Blue", " sky", "/Green", " hill"];
    let words = [0, 0, 96, 192, 288]
        .into_iter()
        .zip(words)
        .map(|(tick, text)| (tick, TrackEventKind::Meta(MetaMessage::Text(text.as_bytes()))));
    let melody = (0..4).flat_map(|at| played(96 * at, 1, 60 + at as u8));
    let song = read(&Server::shared(), midi(vec![words.collect(), played(0, 4, 36).into(), melody.collect()]));
    assert_eq!((verses(&song), &song["title"]), (vec!["Blue:60 sky:61 / Green:62 hill:63".to_owned()], &json!("Demo")));
    assert_eq!(groups(&song, "rest_before"), json!([0.0, 0.0, 0.0, 0.0]));
}

#[test]
fn midi_lyrics_hold_notes_end_lines_and_come_in_either_encoding() {
    let server = Server::shared();
    assert_eq!(
        verses(&read(&server, midi_with_lyrics(&[b"star ", b"", b"light\r", b"shine"]))),
        ["star:60+62 light:64 / shine:65"]
    );
    assert_eq!(texts(&read(&server, midi_with_lyrics(&[b"\x6f\xe2\x80\x99\x65\x72"]))), ["o’er"]);
    assert_eq!(texts(&read(&server, midi_with_lyrics(&[b"the ", b"caf\xe9"]))), ["the café"]);
}

#[test]
fn ultrastar_has_decimal_commas_relative_beats_and_gaps_that_are_no_rests() {
    let server = Server::shared();
    let file =
        "#BPM:210,5\n#RELATIVE:yes\n: 0 3 0 Hel\n: 4 2 2 lo\n: 7 2 4 ~\n: 24 4 5  you\n- 30 32\nF 4 4 0 there\nE";
    let song = read(&server, file);
    assert_eq!(
        (texts(&song), groups(&song, "rest_before")),
        (vec!["Hello you", "there"], json!([0.0, 0.0, 3.75, 2.0]))
    );
    assert_eq!(groups(&song, "pitched"), json!([null, null, null, false]));
    assert!(server.post("/songs/translate?format=ustx", file).ok().text().contains("bpm: 210.5"));
}

#[test]
fn a_ust_keeps_its_last_note_with_or_without_an_end() {
    let (server, file) = (
        Server::shared(),
        "[#SETTING]\n[#0000]\nLength=480\nLyric=go\nNoteNum=60\n[#0001]\nLength=480\nLyric=home\nNoteNum=62",
    );
    for ending in ["", "\n[#TRACKEND]\n"] {
        assert_eq!(verses(&read(&server, format!("{file}{ending}"))), ["go:60 home:62"]);
    }
}

#[test]
fn abc_has_keys_accidentals_ties_tuplets_and_broken_rhythms() {
    let file = "X:1\nM:4/4\nL:1/8\nK:Edor\n\"Em\"F>=F {g}F2 (3[Gc]AB ^G2-|G2 !fermata!G2 z2 [K:Bb]B,//e'/|]\nw: one two three four__ five * six sev-en";
    let song = read(&Server::shared(), file);
    assert_eq!(verses(&song), ["one:66 two:65 three:65 four:73+69+71 five:68 six:67 sev:58 en:87"]);
    assert_eq!(
        groups(&song, "durations"),
        json!([[0.75], [0.25], [1.0], [0.3333, 0.3333, 0.3333], [2.0], [1.0], [0.125], [0.25]])
    );
    assert_eq!(
        verses(&read(&Server::shared(), "X:1\nK:C\nCDE|FG|\nw: sun | moon\n+: star")),
        ["sun:60+62+64 moon:65 star:67"]
    );
}

#[test]
fn prose_after_an_abc_tune_is_not_music() {
    assert_eq!(verses(&read(&Server::shared(), "X:1\nK:C\nC|\nw:home\n\nA ballad, collected in Devon.")), ["home:60"]);
}

#[test]
fn a_hymn_with_no_rests_is_cut_at_its_punctuation() {
    let lines = [
        "Twinkle, twinkle, little star,",
        "How I wonder what you are!",
        "Up above the world so high,",
        "Like a diamond in the sky.",
    ];
    assert_eq!(texts(&read(&Server::shared(), EXAMPLE))[..4], lines);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let server = Server::shared();
    for (extension, bytes) in in_every_format(&[("the", 0, 1), ("café", 2, 2), ("light", 4, 1)]).into_iter().skip(2) {
        let (expected, text) = (read(&server, &bytes), String::from_utf8(bytes).unwrap());
        assert_eq!(texts(&expected), ["the café light"], "{extension}");
        let marked = format!("\u{feff}{text}");
        let saved: [Vec<u8>; 6] = [
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            marked.into(),
            text.chars().map(|character| character as u8).collect(),
            text.replace('\n', "\r\n").into(),
            format!("\n{}", text.replace('\n', "\n\n")).into(),
        ];
        saved.iter().for_each(|variant| assert_eq!(read(&server, variant), expected, "{extension}"));
    }
}

#[test]
fn a_bad_file_gets_an_error_that_names_the_cause() {
    let server = Server::with(&[("CANTABILE_LIMITS_UNZIPPED_BYTES", "100000"), ("CANTABILE_LIMITS_FILE_NOTES", "100")]);
    let secret = tempfile::NamedTempFile::new().unwrap();
    let with_entity = |entity: &str| {
        score(&[&[note('C', &word("&e;"))]])
            .replace("<score-p", &format!("<!DOCTYPE s [<!ENTITY e {entity}>]><score-p"))
    };
    let nested = format!("<score-partwise>{}", "<a>".repeat(100_000));
    let mut bad: Vec<(Vec<u8>, u16, &str)> = vec![
        (Vec::new(), 400, "empty"),
        (b"%PDF-1.7 \xff\xfe".into(), 400, "format is unknown"),
        (format!("<score-partwise {}/>", "a='1' ".repeat(501)).into(), 413, "attributes"),
        (b"<html/>".into(), 400, "<html>"),
        (nested.into(), 400, "damaged"),
        (score(&[&[note('C', "")]]).into(), 422, "no lyrics"),
        (score(&[&[note('C', &word("6/5"))]]).into(), 422, "no lyrics"),
        (midi(vec![played(0, 1, 60).into()]), 422, "no lyrics"),
        (format!("{EXAMPLE}\nX:7\nT:Other\nK:C\nC\nw:la").into(), 422, "7 (Other)"),
        (zipped(&vec![b' '; 100_001]), 413, "100000 bytes unzipped"),
        (with_entity("'laugh'").into(), 413, "entity"),
        (with_entity(&format!("SYSTEM 'file://{}'", secret.path().display())).into(), 413, "entity"),
        (format!("X:1\nK:C\n{}", "C".repeat(101)).into(), 413, "100 notes"),
        (b"#TITLE:Song\n: 0 4 0 go\n: 4 x".into(), 400, "line 3"),
        (b"X:1\nK:C\nZ4000000000 C\nw:go".into(), 413, "in length"),
    ];
    bad.extend(
        in_every_format(MOON)
            .into_iter()
            .take(3)
            .map(|(_, whole)| (whole[..whole.len() - 20].to_vec(), 400, "cut short")),
    );
    for (file, status, mentions) in bad {
        assert_error(&server.post("/songs/read", file), status, None, mentions);
    }
}

#[test]
fn a_tune_part_or_verse_can_be_chosen() {
    let (server, book) = (Server::shared(), "X:1\nK:C\nC\nw:one\n\nX:7\nK:C\nV:S\nC\nw:two\nV:A\nD\nw:three\nw:four");
    assert_eq!(verses(&server.post("/songs/read?tune=7&part=a&verse=2", book).ok().json()), ["four:62"]);
    assert_error(&server.post("/songs/read?tune=7&part=3", book), 422, Some("part"), "1 (S), 2 (A)");
    assert_error(&server.post("/songs/read?tune=7&verse=3", book), 422, Some("verse"), "1, 2");
    assert_error(&server.post("/songs/read?tune=x", book), 422, Some("tune"), "digit");
    assert_error(&server.post("/songs/read?tone=7", book), 422, Some("tone"), "unknown field");
}
