use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::samples::EXAMPLE;
use crate::support::{Server, cantabile, failure};

fn folder_with_a_song() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("song.abc"), EXAMPLE).unwrap();
    folder
}

fn translate(folder: &TempDir, arguments: &str) -> Command {
    let mut command = cantabile();
    command.current_dir(folder).arg("translate").args(arguments.split(' '));
    command
}

#[test]
fn the_command_writes_what_the_service_would_and_prints_each_line() {
    let folder = folder_with_a_song();
    for (output, format) in [("song.zh.abc", "abc"), ("SONG.XML", "musicxml"), ("song.txt", "text")] {
        let finished = translate(&folder, &format!("song.abc -o {output} --pinyin --preset strict")).output().unwrap();
        assert!(finished.status.success(), "{finished:?}");
        let served =
            Server::shared().post(&format!("/songs/translate?format={format}&pinyin=true&preset=strict"), EXAMPLE).ok();
        assert_eq!(fs::read_to_string(folder.path().join(output)).unwrap(), served.text());
        assert_eq!(String::from_utf8(finished.stdout).unwrap().matches("How I wonder what you are!").count(), 2);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 4);
}

#[test]
fn a_failure_leaves_every_file_as_it_was() {
    let folder = folder_with_a_song();
    fs::write(folder.path().join("earlier.abc"), "kept").unwrap();
    for (arguments, cause) in [
        ("song.abc -o ./song.abc", "the output is the input"),
        ("song.abc -o earlier.abc --beam 99", "limit of 32"),
        ("song.abc -o song.mid", "cannot be written as MIDI"),
        ("song.abc -o nowhere/song.abc", "no such folder"),
        ("earlier.abc -o new.abc", "format is unknown"),
        ("missing.abc -o new.abc", "cannot read missing.abc"),
    ] {
        let printed = failure(&mut translate(&folder, arguments));
        assert!(printed.contains(cause), "{printed}");
    }
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(
        (read("song.abc").as_str(), read("earlier.abc").as_str(), fs::read_dir(&folder).unwrap().count()),
        (EXAMPLE, "kept", 2)
    );
}
