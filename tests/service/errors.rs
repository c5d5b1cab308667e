use serde_json::{Value, json};

use crate::support::{Reply, Server, melody};

#[track_caller]
pub fn assert_error(reply: &Reply, status: u16, path: Option<&str>, mentions: &str) {
    let error = &reply.json()["error"];
    assert_eq!((reply.status, error["path"].as_str()), (status, path), "{error}");
    assert!(error["code"].is_string() && error["message"].as_str().unwrap().contains(mentions), "{error}");
}

#[test]
fn a_fault_in_a_line_is_named_with_its_path() {
    let server = Server::shared();
    let sung = |group: Value| json!({"text": "hello", "melody": [group]});
    for (line, status, path, mentions) in [
        (sung(json!({"pitches": [60, 62], "durations": [1]})), 422, "melody[0].durations", "one duration for each"),
        (sung(json!({"pitches": [60]})), 422, "melody[0].durations", "missing"),
        (sung(json!({"pitches": [60], "durations": [0]})), 422, "melody[0].durations", "above 0"),
        (sung(json!({"pitches": [], "durations": []})), 422, "melody[0].pitches", "at least one"),
        (sung(json!({"pitches": [128], "durations": [1]})), 422, "melody[0].pitches[0]", "0 to 127"),
        (sung(json!({"pitches": ["H2"], "durations": [1]})), 422, "melody[0].pitches[0]", "F#4"),
        (sung(json!({"pitches": [60], "durations": [1], "rest_before": -1})), 422, "melody[0].rest_before", "from 0"),
        (json!({"text": "hello", "melody": []}), 422, "melody", "empty"),
        (json!({"text": "hello", "melodie": []}), 422, "melodie", "unknown field"),
        (json!({"text": "hello", "syllables": 0}), 422, "syllables", "at least 1"),
        (json!({"text": "hello", "syllables": 3, "melody": melody("60")}), 422, "syllables", "1 groups"),
        (json!({"text": "你好"}), 422, "text", "not English"),
        (json!({"text": "a".repeat(501)}), 413, "text", "limit of 500"),
        (json!({"text": "hello", "syllables": u64::MAX}), 413, "syllables", "limit of 64"),
        (json!({"text": "hello", "melody": melody(&["60"; 65].join(" "))}), 413, "melody", "limit of 64"),
        (json!({"text": "hello", "melody": melody(&["60"; 257].join("+"))}), 413, "melody", "limit of 256"),
    ] {
        let reply = server.post("/translate", json!({"lines": [{"text": "fine"}, line]}).to_string());
        assert_error(&reply, status, Some(&format!("lines[1].{path}")), mentions);
    }
}

#[test]
fn a_fault_in_an_option_is_named() {
    let server = Server::shared();
    for (field, value, status, path, mentions) in [
        ("alternatives", json!(10000), 413, "alternatives", "limit of 10"),
        ("beam", json!(33), 413, "beam", "limit of 32"),
        ("beam", json!(0), 422, "beam", "at least 1"),
        ("preset", json!("loose"), 422, "preset", "balanced"),
        ("weights", json!({"rest": -1}), 422, "weights.rest", "from 0"),
        ("source", json!("fr"), 422, "source", "`en` or `zh`"),
        ("tempo", json!(90), 422, "tempo", "unknown field"),
        ("lines", json!([]), 422, "lines", "at least one"),
        ("lines", json!(vec![json!({"text": "a"}); 513]), 413, "lines", "limit of 512"),
    ] {
        let mut request = json!({"lines": [{"text": "hello"}]});
        request[field] = value;
        assert_error(&server.post("/translate", request.to_string()), status, Some(path), mentions);
    }
}

#[test]
fn what_cannot_be_read_or_routed_gets_the_same_shape_of_error() {
    let server = Server::shared();
    for body in [&b""[..], b"{\"lines\": [", b"hello", b"{\"lines\": [{\"text\": \"\xff\"}]}", b"{\"lines\": []} {}"] {
        assert_error(&server.post("/translate", body), 400, None, "not JSON");
    }
    assert_error(&server.post("/score", vec![b' '; (16 << 20) + 1]), 413, None, "limit of 16777216");
    assert_error(&server.get("/nowhere"), 404, None, "no such route");
    let wrong_method = server.get("/translate");
    assert_error(&wrong_method, 405, None, "method");
    assert_eq!(wrong_method.headers["allow"], "POST");
}

#[test]
fn a_request_saved_by_windows_reads_the_same() {
    let server = Server::shared();
    let clean = "{\"lines\": [{\"text\": \"O’er the hills\"}]}";
    let marked = format!("\u{feff}{clean}\r\n");
    let expected = server.post("/translate", clean).ok().json();
    assert_eq!(server.post("/translate", &marked).json(), expected);
    assert_eq!(
        server.post("/translate", marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).json(),
        expected
    );
}
