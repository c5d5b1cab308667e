use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread;

use serde_json::json;

use crate::support::{Server, han_length, song, translation};

fn album(lines: usize) -> String {
    json!({"lines": song().iter().cycle().take(lines).collect::<Vec<_>>()}).to_string()
}

fn begin_post(server: &Server, declared: usize, body: &str) -> TcpStream {
    let mut stream = TcpStream::connect(&server.address).unwrap();
    write!(stream, "POST /translate HTTP/1.1\r\nHost: test\r\nContent-Length: {declared}\r\n\r\n{body}").unwrap();
    stream
}

#[test]
fn the_served_spec_is_the_committed_one() {
    let served = Server::shared().get("/openapi.yaml").ok();
    let committed = include_str!("../../openapi.yaml").replace("\r\n", "\n");
    assert!(served.text() == committed, "openapi.yaml has drifted; run `cargo run -- openapi > openapi.yaml`");
}

#[test]
fn the_service_describes_itself() {
    let server = Server::shared();
    server.get("/health").ok();
    server.get("/ready").ok();
    let info = server.get("/info").ok().json();
    assert_eq!((&info["device"], &info["limits"]["lines"]), (&json!("cpu"), &json!(512)));
    for field in ["encoder_layers", "decoder_layers", "width", "heads", "feed_forward", "target_vocabulary"] {
        assert!(["song", "dialogue"].iter().all(|task| info["models"][task][field].as_u64().unwrap() > 0), "{field}");
    }
}

#[test]
fn concurrent_requests_share_batches_and_keep_their_own_text() {
    let (server, lines) = (Server::with(&[]), song());
    let requests: Vec<_> =
        lines[..8].iter().cycle().zip(0..30).map(|(line, at)| json!({"lines": [line], "beam": 4 + at % 7})).collect();
    let alone: Vec<_> = requests.iter().map(|request| server.lines("/translate", request)).collect();
    thread::scope(|scope| {
        for (request, expected) in requests.iter().zip(&alone) {
            scope.spawn(|| assert_eq!(server.lines("/translate", request), *expected));
        }
    });
    assert_eq!(server.metric("cantabile_batch_size_requests_sum"), 60.0);
    assert!(server.metric("cantabile_batch_size_requests_count") < 60.0);
    assert_eq!(server.metric("cantabile_lines_translated_total"), 60.0);
}

#[test]
fn a_flood_gets_only_200_and_429() {
    let server = Server::with(&[("CANTABILE_LIMITS_LINES", "10"), ("CANTABILE_LIMITS_QUEUED_LINES", "20")]);
    let replies: Vec<_> = thread::scope(|scope| {
        let clients: Vec<_> = (0..20).map(|_| scope.spawn(|| server.post("/translate", album(10)))).collect();
        server.get("/health").ok();
        clients.into_iter().map(|client| client.join().unwrap()).collect()
    });
    let (served, refused): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 200);
    assert!(!served.is_empty() && !refused.is_empty());
    assert!(refused.iter().all(|reply| reply.status == 429 && reply.headers.contains_key("retry-after")));
    assert_eq!(server.metric("cantabile_lines_translated_total"), 10.0 * served.len() as f64);
}

#[test]
fn the_largest_line_is_served_under_the_smallest_batch() {
    let text = "We will walk beside the quiet river until morning. ".repeat(10);
    let request = json!({"lines": [{"text": text[..500], "syllables": 64}], "beam": 32});
    assert_eq!(
        han_length(translation(&Server::with(&[("CANTABILE_BATCH_ROWS", "1")]).lines("/translate", &request)[0])),
        64
    );
}

#[test]
fn the_lines_of_a_client_that_disconnects_are_dropped() {
    let (server, body) = (Server::with(&[]), album(512));
    let client = begin_post(&server, body.len(), &body);
    server.wait_for("cantabile_searching_lines", |lines| lines > 0.0);
    drop(client);
    server.wait_for("cantabile_lines_cancelled_total", |lines| lines > 0.0);
    server.wait_for("cantabile_queue_lines", |lines| lines == 0.0);
    server.wait_for("cantabile_searching_lines", |lines| lines == 0.0);
    assert_eq!(server.metric("cantabile_lines_translated_total"), 0.0);
}

#[test]
fn large_bodies_share_a_bound_and_never_shut_out_a_small_one() {
    let server = Server::with(&[("CANTABILE_LIMITS_BODY_BYTES", "100000"), ("CANTABILE_LIMITS_HELD_BYTES", "100000")]);
    let small = json!({"lines": [{"translation": ""}]}).to_string();
    let large = small.clone() + &" ".repeat(60_000);
    // The stalled upload may itself be the one refused, if the two arrive together.
    let stalled = (0..200).find_map(|_| {
        let stalled = begin_post(&server, 100_000, &large);
        (server.get("/health").status == 200 && server.post("/score", &large).status == 429).then_some(stalled)
    });
    server.post("/score", &small).ok();
    drop(stalled.unwrap());
    assert!((0..2000).any(|_| server.post("/score", &large).status == 200));
}

#[cfg(target_os = "linux")]
#[test]
fn workers_follow_the_cores_that_the_process_may_use() {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let allowed = status.lines().find_map(|row| row.strip_prefix("Cpus_allowed_list:")).unwrap();
    let mut command = std::process::Command::new("taskset");
    command.args(["--cpu-list", allowed.trim().split(['-', ',']).next().unwrap(), env!("CARGO_BIN_EXE_cantabile")]);
    assert_eq!(
        Server::start(command.args(["serve", "--listen", "127.0.0.1:0"])).metric("cantabile_healthy_workers"),
        1.0
    );
}

#[test]
fn a_passed_deadline_gets_504() {
    let server = Server::with(&[("CANTABILE_TIMEOUTS_REQUEST_SECONDS", "0.01")]);
    assert_eq!(server.post("/translate", album(200)).status, 504);
}

#[test]
fn slow_clients_are_cut_off() {
    let server =
        Server::with(&[("CANTABILE_TIMEOUTS_HEADER_SECONDS", "0.5"), ("CANTABILE_TIMEOUTS_BODY_SECONDS", "0.2")]);
    let mut silent = TcpStream::connect(&server.address).unwrap();
    let mut status = [0; 12];
    begin_post(&server, 100, "{").read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 408");
    assert_eq!(silent.read(&mut status).unwrap(), 0);
}

#[cfg(unix)]
#[test]
fn sigterm_lets_accepted_requests_finish() {
    let mut server = Server::with(&[]);
    thread::scope(|scope| {
        let client = scope.spawn(|| server.post("/translate", album(100)));
        server.wait_for("cantabile_batch_size_lines_count", |batches| batches > 0.0);
        let kill = format!("kill -TERM {}", server.process.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(client.join().unwrap().ok().json()["lines"].as_array().unwrap().len(), 100);
    });
    assert!(server.process.wait().unwrap().success());
}

#[test]
fn a_key_guards_the_work_and_neither_keys_nor_lyrics_are_logged() {
    let server = Server::with(&[
        ("CANTABILE_API_KEYS", "first,hush-hush"),
        ("CANTABILE_LOG_LEVEL", "debug"),
        ("CANTABILE_LOG_FORMAT", "json"),
    ]);
    let body = json!({"lines": [{"text": "nightingale"}]}).to_string();
    let status =
        |key| server.send("POST", "/translate", &[("authorization", key), ("x-request-id", "mine")], &body).status;
    assert_eq!(
        ["", "Bearer ", "Bearer hush", "Basic hush-hush", "Bearer hush-hush"].map(status),
        [401, 401, 401, 401, 200]
    );
    server.get("/nightingale");
    assert!(!server.get("/metrics").ok().text().contains("nightingale"));
    let log = server.into_log();
    assert!(log.contains("\"id\":\"mine\"") && !log.contains("hush") && !log.contains("nightingale"), "{log}");
}

#[test]
fn only_a_configured_origin_passes_the_preflight() {
    let server = Server::with(&[("CANTABILE_CORS_ORIGINS", "https://choir.example"), ("CANTABILE_API_KEYS", "key")]);
    let allowed = |origin| {
        let reply =
            server.send("OPTIONS", "/translate", &[("origin", origin), ("access-control-request-method", "POST")], "");
        reply.ok().headers.contains_key("access-control-allow-origin")
    };
    assert_eq!(["https://choir.example", "https://other.example"].map(allowed), [true, false]);
}
