use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, Weak};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use ureq::http::{HeaderMap, Request};

pub fn cantabile() -> Command {
    Command::new(env!("CARGO_BIN_EXE_cantabile"))
}

pub fn serve() -> Command {
    let mut command = cantabile();
    command.args(["serve", "--listen", "127.0.0.1:0"]).env("CANTABILE_WORKERS", "2");
    command
}

/// What a command that must fail printed.
pub fn failure(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "{printed}");
    printed
}

pub struct Server {
    pub process: Child,
    pub address: String,
    log: Option<JoinHandle<String>>,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn text(&self) -> &str {
        std::str::from_utf8(&self.body).unwrap()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, 200, "{}", self.text());
        self
    }
}

impl Server {
    /// A server with default settings, which tests that run at the same time share.
    pub fn shared() -> Arc<Self> {
        static RUNNING: Mutex<Weak<Server>> = Mutex::new(Weak::new());
        let mut running = RUNNING.lock().unwrap();
        let server = running.upgrade().unwrap_or_else(|| Arc::new(Self::with(&[])));
        *running = Arc::downgrade(&server);
        server
    }

    pub fn with(variables: &[(&str, &str)]) -> Self {
        Self::start(serve().envs(variables.iter().copied()))
    }

    pub fn start(command: &mut Command) -> Self {
        let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let mut log = String::new();
        let address = lines.find_map(|line| {
            log += &format!("{line}\n");
            Some(line.split_once("listening on http://")?.1.split([' ', '"']).next()?.to_owned())
        });
        let address = address.unwrap_or_else(|| panic!("the server did not start:\n{log}"));
        Self {
            process,
            address,
            log: Some(std::thread::spawn(move || lines.fold(log, |log, line| log + &line + "\n"))),
        }
    }

    /// Stops the server, and gives all that it logged.
    pub fn into_log(mut self) -> String {
        self.process.kill().unwrap();
        self.log.take().unwrap().join().unwrap()
    }

    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> Reply {
        let request = Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().new_agent();
        let (head, mut body) = agent.run(request.body(body.as_ref()).unwrap()).unwrap().into_parts();
        Reply { status: head.status.as_u16(), headers: head.headers, body: body.read_to_vec().unwrap() }
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, &[], "")
    }

    /// With the Content-Type of a bare `curl -d`.
    pub fn post(&self, path: &str, body: impl AsRef<[u8]>) -> Reply {
        self.send("POST", path, &[("content-type", "application/x-www-form-urlencoded")], body)
    }

    #[track_caller]
    pub fn lines(&self, path: &str, request: &Value) -> Vec<Value> {
        self.post(path, request.to_string()).ok().json()["lines"].as_array().unwrap().clone()
    }

    /// The sum over all its labels.
    pub fn metric(&self, series: &str) -> f64 {
        let metrics = self.get("/metrics").ok();
        let rows = metrics
            .text()
            .lines()
            .filter_map(|line| line.strip_prefix(series))
            .filter(|rest| rest.starts_with([' ', '{']));
        let values = rows.map(|row| row.rsplit(' ').next().unwrap().parse::<f64>().unwrap());
        values.reduce(|sum, value| sum + value).unwrap_or_else(|| panic!("there is no series {series}"))
    }

    pub fn wait_for(&self, series: &str, holds: impl Fn(f64) -> bool) {
        let started = Instant::now();
        while !holds(self.metric(series)) {
            assert!(started.elapsed() < Duration::from_secs(120), "{series} never came right");
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

/// From `"60 62+64 r 65"`: groups are separated by spaces, `+` makes a melisma, and `r` is a rest.
pub fn melody(notes: &str) -> Value {
    let mut rest = 0;
    let group = |group: &str| {
        if group == "r" {
            rest = 1;
            return None;
        }
        let pitches: Vec<u8> = group.split('+').map(|pitch| pitch.parse().unwrap()).collect();
        Some(json!({"durations": vec![1; pitches.len()], "pitches": pitches, "rest_before": std::mem::take(&mut rest)}))
    };
    notes.split(' ').filter_map(group).collect()
}

pub fn song() -> Vec<Value> {
    [
        ("Amazing grace, how sweet the sound", "62 67 71+67 71 69 67 64 62"),
        ("That saved a wretch like me", "62 67 71+67 71 69 74"),
        ("I once was lost, but now am found", "71 74+71 74+71 67 r 62 64+67 67+64 62"),
        ("Was blind, but now I see", "62 67 71+67 r 71 69 67"),
        ("Twinkle, twinkle, little star", "60 60 67 67 69 69 67"),
        ("How I wonder what you are", "65 65 64 r 64 62 62 60"),
        ("The water is wide, I cannot get over", "60 65 67 69 r 70 69 67 65 62 60"),
        ("And neither have I wings to fly", "60 65 64 65 67 r 69 70+69 67"),
        (
            "Give me a boat that can carry two, and both shall row, my love and I, across the sea",
            "69 70 72 72 70 69 67 69 65 r 62 60 62 64 65 r 65 67 69 70 69 67 65 64 65",
        ),
        ("Home", "65+64"),
    ]
    .map(|(text, notes)| json!({"text": text, "melody": melody(notes)}))
    .into()
}

pub fn translation(line: &Value) -> &str {
    line["translation"].as_str().unwrap()
}

/// The number of characters in a text that has only Han ones.
#[track_caller]
pub fn han_length(text: &str) -> usize {
    assert!(text.chars().all(|character| ('\u{4e00}'..='\u{9fff}').contains(&character)), "{text}");
    text.chars().count()
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, max_shrink_iters: 50, ..Config::default() }
}
