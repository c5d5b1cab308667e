use std::fs;
use std::net::TcpListener;
use std::path::Path;

use serde_json::json;
use tempfile::TempDir;

use crate::support::{Server, cantabile, failure, serve, translation};

fn copy_of_the_model(task: &str) -> TempDir {
    let copy = TempDir::new().unwrap();
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("onnx/models").join(task)).unwrap() {
        let file = file.unwrap();
        fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    copy
}

fn replace_in(file: &Path, old: &str, new: &str) {
    let text = fs::read_to_string(file).unwrap();
    assert!(text.contains(old));
    fs::write(file, text.replace(old, new)).unwrap();
}

#[test]
fn another_model_folder_is_served_and_its_cuda_graphs_run() {
    let [song, dialogue] = ["song", "dialogue"].map(|task| {
        let model = copy_of_the_model(task);
        let manifest = model.path().join("manifest.json");
        replace_in(&manifest, &format!("cantabile-{task}"), "mine");
        // The CPU can run the float16 graphs, slowly, which tests all of that path but the device.
        replace_in(&manifest, ".int8.", ".float16.");
        model
    });
    let server =
        Server::start(serve().arg("--song-model").arg(song.path()).arg("--dialogue-model").arg(dialogue.path()));
    let answer = server.post("/translate", json!({"lines": [{"text": "I love you"}]}).to_string()).ok().json();
    assert_eq!((answer["model"].as_str(), translation(&answer["lines"][0])), (Some("mine"), "我爱你"));
    assert_eq!(
        translation(&server.lines("/translate", &json!({"source": "zh", "lines": [{"text": "我爱你"}]}))[0]),
        "I love you."
    );
    // These graphs give only the likeliest characters, unless a line needs an unlikely one.
    let lines = json!([{"text": "I love you"}, {"text": "I love you", "locked": "_鲸_", "rhymes_with": "花"}]);
    let [free, bound] = &server.lines("/translate", &json!({"lines": lines}))[..] else {
        panic!("there are two lines")
    };
    assert_eq!(
        (translation(free), &bound["syllables"][1]["text"], &bound["rhyme"]),
        ("我爱你", &json!("鲸"), &json!("发花"))
    );
}

#[test]
fn a_damaged_model_fails_the_start_with_the_cause() {
    let damaged = |damage: &dyn Fn(&Path)| {
        let model = copy_of_the_model("song");
        damage(model.path());
        failure(serve().arg("--song-model").arg(model.path()))
    };
    for file in ["manifest.json", "weights.safetensors", "tokenizer.json", "characters.txt", "decoder.int8.onnx"] {
        let printed =
            damaged(&|model| fs::write(model.join(file), &fs::read(model.join(file)).unwrap()[..200]).unwrap());
        assert!(printed.contains(file), "{printed}");
    }
    let newer =
        damaged(&|model| replace_in(&model.join("manifest.json"), "\"format_version\": 1", "\"format_version\": 9"));
    assert!(newer.contains("format_version is 9"), "{newer}");
    assert!(failure(serve().args(["--song-model", "no-such-folder"])).contains("no-such-folder"));
    let mismatched = failure(serve().arg("--dialogue-model").arg(copy_of_the_model("song").path()));
    assert!(mismatched.contains("its task is \"song\""), "{mismatched}");
}

#[test]
fn a_taken_port_fails_the_start() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    assert!(
        failure(cantabile().args(["serve", "--listen", &address])).contains(&format!("cannot listen on {address}"))
    );
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "listen = 'nowhere'\ndevice = 'cuda'\n[limits]\nbeam = 5\nlines = 6").unwrap();
    let variables = [("CANTABILE_LISTEN", "nowhere"), ("CANTABILE_LIMITS_BEAM", "4")];
    let server = Server::start(serve().args(["--device", "cpu", "--config"]).arg(file.path()).envs(variables));
    let limits = &server.get("/info").json()["limits"];
    assert_eq!((&limits["beam"], &limits["lines"]), (&json!(4), &json!(6)));
}

#[test]
fn a_missing_runtime_says_what_to_do() {
    let cache = TempDir::new().unwrap();
    let without_pip = failure(serve().env("CANTABILE_CACHE_DIR", cache.path()).env("PATH", cache.path()));
    assert!(
        without_pip.contains("pip was not found") && without_pip.contains("CANTABILE_RUNTIME_LIBRARY"),
        "{without_pip}"
    );
    assert!(failure(serve().env("CANTABILE_RUNTIME_LIBRARY", "no-such-library.so")).contains("no-such-library.so"));
}

#[cfg(target_os = "linux")]
mod on_linux {
    use std::os::unix::fs::PermissionsExt;
    use std::thread;

    use super::*;

    /// The library that a running server has loaded.
    fn runtime_library() -> String {
        let server = Server::shared();
        let maps = fs::read_to_string(format!("/proc/{}/maps", server.process.id())).unwrap();
        let mapping = maps.lines().find(|mapping| mapping.contains("libonnxruntime.so")).unwrap();
        mapping[mapping.find('/').unwrap()..].to_owned()
    }

    #[test]
    fn cuda_fails_loudly_where_it_cannot_run() {
        let mut command = serve();
        command
            .args(["--device", "cuda"])
            .env("CANTABILE_RUNTIME_LIBRARY", runtime_library())
            .env("CUDA_VISIBLE_DEVICES", "");
        assert!(failure(&mut command).contains("CUDA cannot be used"));
    }

    #[test]
    fn two_first_starts_install_the_runtime_once() {
        let home = TempDir::new().unwrap();
        let (python, calls) = (home.path().join("python3"), home.path().join("calls"));
        let slow_pip = r#"#!/bin/sh
            [ "$3" = install ] || exit 0
            echo "$@" >> "$CALLS"
            for target; do :; done
            mkdir -p "$target/onnxruntime/capi" && sleep 1 && ln -s "$LIBRARY" "$target/onnxruntime/capi/""#;
        fs::write(&python, slow_pip).unwrap();
        fs::set_permissions(&python, fs::Permissions::from_mode(0o755)).unwrap();
        let (path, library) = (format!("{}:/usr/bin:/bin", home.path().display()), runtime_library());
        let start = || {
            let mut command = serve();
            command
                .env("PATH", &path)
                .env("LIBRARY", &library)
                .env("CALLS", &calls)
                .env_remove("CANTABILE_RUNTIME_LIBRARY");
            Server::start(command.env("HOME", home.path()).env_remove("XDG_CACHE_HOME")).into_log()
        };
        let logs = thread::scope(|scope| [scope.spawn(start), scope.spawn(start)].map(|server| server.join().unwrap()));
        assert_eq!(logs.concat().matches("installing Microsoft's onnxruntime").count(), 1);
        assert_eq!(fs::read_to_string(calls).unwrap().matches("onnxruntime==").count(), 1);
        let cached: Vec<_> =
            fs::read_dir(home.path().join(".cache")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
        assert_eq!(cached, ["cantabile"], "ONNX Runtime's telemetry must leave nothing behind");
    }
}
