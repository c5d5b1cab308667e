use std::fs;

use encoding_rs::{BIG5, GBK};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::json;

use crate::errors::assert_error;
use crate::support::{Server, cantabile, failure, seeded, translation};

const ROUTE: &str = "/subtitles/translate";
const SRT: &str = "7\n00:00:01,000 --> 00:00:02,500 X1:40 X2:600\n你妈妈呢\n\n\
    8\n00:00:03,000 --> 00:00:04,000\n{\\an8}<i>去上班了</i>\n\n\
    9\n00:00:05,000 --> 00:00:06,000\n- 谢谢\n- OK\n\n\
    10\n00:00:07,000 --> 00:00:08,000\n\n";
const VTT: &str = "WEBVTT - 第一集\nKind: captions\n\nSTYLE\n::cue(.loud) { color: red }\n\nNOTE 不要翻译\n这一行也是\n\n\
    开场\n00:01.000 --> 00:02.000 align:start line:10%\n<v 妈妈><c.loud>谢谢</c>\n\n\
    01:00:03.000 --> 01:00:04.000\n我在AT&amp;T工作\n";

fn translated(query: &str, file: impl AsRef<[u8]>) -> String {
    Server::shared().post(&format!("{ROUTE}{query}"), file).ok().text().to_owned()
}

#[test]
fn only_the_words_change_and_earlier_cues_are_the_context() {
    let turns = ["你妈妈呢", "去上班了", "谢谢"];
    let lines = turns.map(|text| json!({"text": text}));
    let english = Server::shared().lines("/translate", &json!({"source": "zh", "lines": lines}));
    let expected =
        turns.iter().zip(&english).fold(SRT.to_owned(), |file, (turn, line)| file.replace(turn, translation(line)));
    assert_eq!(translated("", SRT), expected);
    assert!(expected.contains("<i>She"), "{expected}");

    let bilingual = translated("?bilingual=true", SRT);
    let under = format!("- 谢谢\n- OK\n- {}\n\n10\n", translation(&english[2]));
    assert!(bilingual.contains(&under) && bilingual.contains("去上班了</i>\n{\\an8}<i>She"), "{bilingual}");
}

#[test]
fn webvtt_keeps_its_notes_styles_names_and_settings() {
    let english = translated("", VTT);
    assert!(english.starts_with(&VTT[..VTT.find("谢谢").unwrap()]), "{english}");
    assert!(english.contains("<c.loud>Thank") && english.contains("</c>\n\n01:00:03.000 --> 01:00:04.000\n"));
    assert!(english.contains("AT&amp;T") && !english.contains("工作"), "{english}");
}

#[test]
fn every_way_of_saving_a_file_gives_the_same_words() {
    let clean = translated("", SRT);
    let marked = format!("\u{feff}{SRT}");
    let traditional = SRT.replace("妈", "媽").replace("谢", "謝");
    for saved in [
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        GBK.encode(SRT).0.into(),
        GBK.encode(&traditional).0.into(),
        BIG5.encode(&traditional).0.into(),
    ] {
        assert_eq!(translated("", saved), clean);
    }
    for (old, new) in [("\n", "\r\n"), ("\n", "\r"), ("\n\n", "\n\n \n\n"), ("\n\n", "\n"), (",", ".")] {
        assert_eq!(translated("", SRT.replace(old, new)), clean.replace(old, new), "{new:?}");
    }
    let unmarked = Vec::from_iter(SRT.encode_utf16().flat_map(u16::to_le_bytes));
    assert_error(&Server::shared().post(ROUTE, &unmarked), 400, None, "name its `encoding`");
    assert_eq!(translated("?encoding=utf-16", unmarked), clean);
}

#[test]
fn a_malformed_cue_is_reported_with_its_line() {
    let server = Server::with(&[("CANTABILE_LIMITS_CUES", "4")]);
    for (file, status, mentions) in [
        (SRT.replace("03,000 -->", "03,000 ->"), 400, "line 6"),
        (SRT.replace("00:00:03,000", "00:00:63,000"), 400, "line 6"),
        (SRT.replace("00:00:03,000 --> 00:00:04,000\n", ""), 400, "line 6"),
        (SRT.replace("00:00:04,000", "00:00:02,000"), 422, "line 6"),
        (SRT.replace("去上班了", &"好".repeat(501)), 413, "line 6"),
        (VTT.replace("01:00:04.000", "soon"), 400, "line 14"),
        (SRT.repeat(2), 413, "limit of 4 cues"),
        (String::new(), 400, "no cues"),
    ] {
        assert_error(&server.post(ROUTE, file), status, None, mentions);
    }
}

#[test]
fn a_damaged_file_is_translated_whole_or_refused() {
    let server = Server::shared();
    let damage = prop::sample::select(vec!["", "\n", "\n\n", "<", "</b>", "{\\", "-", "-->", "&", "5", "<rt>", "é"]);
    let check = |(file, changes): (&str, Vec<(prop::sample::Index, &str)>)| {
        let mut pieces = Vec::from_iter(file.chars().map(String::from));
        changes.into_iter().for_each(|(at, new)| *at.get_mut(&mut pieces) = new.into());
        let (file, timings) = (pieces.concat(), |text: &str| text.matches(" --> ").count());
        let reply = server.post(&format!("{ROUTE}?beam=1"), &file);
        prop_assert!([200, 400, 422].contains(&reply.status), "{file}");
        prop_assert!(reply.status != 200 || timings(reply.text()) == timings(&file), "{file}");
        Ok(())
    };
    let cases =
        (prop::sample::select(vec![SRT, VTT]), prop::collection::vec((any::<prop::sample::Index>(), damage), 1..4));
    TestRunner::new(seeded(100)).run(&cases, check).unwrap();
}

#[test]
fn the_command_writes_what_the_service_would() {
    let folder = tempfile::TempDir::new().unwrap();
    fs::write(folder.path().join("FILM.SRT"), GBK.encode(SRT).0).unwrap();
    let command = |arguments: &str| {
        let mut command = cantabile();
        command.current_dir(&folder).args(["translate", "FILM.SRT"]).args(arguments.split(' '));
        command
    };
    assert!(command("-o film.en.srt --bilingual --context-window 1").output().unwrap().status.success());
    let written = fs::read_to_string(folder.path().join("film.en.srt")).unwrap();
    assert_eq!(written, translated("?bilingual=true&context_window=1", SRT));
    assert!(failure(&mut command("-o film.vtt")).contains("keep their format"));
    assert!(failure(&mut command("-o film.en.srt --pinyin")).contains("option for songs"));
}
