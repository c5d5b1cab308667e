//! Damages song files at random. For a longer run, set `FUZZ_ROUNDS`, and `FUZZ_SEEDS` to a folder of more files.

use std::panic::catch_unwind;

use cantabile::config::Limits;
use cantabile::formats::{Format, Layout, SongFile, Words};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;

use crate::samples::{EXAMPLE, MOON, in_every_format};
use crate::support::seeded;

const SYNTAX: &str = "- _ * | ~ \\ \n % & [ ] ( (3 (0: { } \" ! > <<< / /0 ^ , ' : 0 -1 99999999999999999999 1e308 nan é 月 z Z V: [V:2] K: w: +: \
    L:1/0 M:0/4 P2 # + +~ <chord/> <grace/> <rest/> <lyric/> <voice>2</voice> <tie\ttype='stop'/> <backup><duration>9</duration></backup>";

/// Where, how many bytes to take out, and what to put in.
type Change = (Index, usize, Vec<u8>);

fn read_and_write(bytes: &[u8], on_each_note: bool) {
    let limits = Limits::default();
    let Ok(file) = SongFile::read(bytes, None, &limits) else { return };
    let mut words = Words::default();
    for line in file.song.parts.iter().flat_map(|part| &part.verses).flat_map(|verse| &verse.lines) {
        let length = line.syllables.iter().map(|sung| if on_each_note { sung.group.notes().len() } else { 1 }).sum();
        words.set(line, vec![("月".into(), "yuè".into()); length]);
    }
    for format in [file.format, Format::Musicxml, Format::Ustx] {
        let written = file.write(format, &words, Layout { pinyin: on_each_note, keep_original: false }).unwrap();
        let error = SongFile::read(&written, None, &limits).err().map(|error| error.to_string()).unwrap_or_default();
        assert!(!error.contains("damaged"), "{format:?} was written badly: {error}");
    }
}

#[test]
fn a_damaged_file_is_refused_or_written_back_whole_and_never_panics() {
    let mut seeds: Vec<Vec<u8>> =
        in_every_format(MOON).into_iter().map(|(_, bytes)| bytes).chain([EXAMPLE.into()]).collect();
    let folder = std::env::var_os("FUZZ_SEEDS").into_iter().flat_map(|folder| std::fs::read_dir(folder).unwrap());
    seeds.extend(folder.map(|file| std::fs::read(file.unwrap().path()).unwrap()));
    let syntax = prop::sample::select(SYNTAX.split(' ').collect::<Vec<_>>()).prop_map(|text| text.as_bytes().to_vec());
    let change = (any::<Index>(), 0..4usize, prop_oneof![3 => syntax, 1 => prop::collection::vec(any::<u8>(), 0..3)]);
    let cases = (any::<Index>(), prop::collection::vec(change, 1..5), any::<bool>());
    let check = |(seed, changes, on_each_note): (Index, Vec<Change>, bool)| {
        let mut bytes = seed.get(&seeds).clone();
        for (at, removed, inserted) in changes {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + removed), inserted);
        }
        prop_assert!(
            catch_unwind(|| read_and_write(&bytes, on_each_note)).is_ok(),
            "{:.2000}",
            String::from_utf8_lossy(&bytes)
        );
        Ok(())
    };
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
    TestRunner::new(seeded(rounds)).run(&cases, check).unwrap();
}
