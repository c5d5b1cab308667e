"""Real song files: read as their sidecars say, and written so that music21 and mido find the same music."""

import io
import json
import os
import re
from pathlib import Path

import mido
import music21
import pytest
import yaml

from cantabile_train import service

SCORES = Path(os.environ.get("SAMPLE_SCORES", service.REPOSITORY.parent / "shared/data/scores"))
SAMPLES = sorted(path.with_name(path.name.removesuffix(".expected.json")) for path in SCORES.glob("*.expected.json"))
EXAMPLE = service.REPOSITORY / "examples/twinkle.abc"
ENGLISH = [EXAMPLE, *(path for path in SAMPLES if not re.search("japanese|elisions", path.name))]
HAN = "[\u4e00-\u9fff]"


def each(paths, *suffixes):
    chosen = [path for path in paths if not suffixes or path.suffix in suffixes]
    return pytest.mark.parametrize("path", chosen, ids=lambda path: path.name)


def read(address, data):
    return json.loads(service.call(address, "/songs/read", data))


def translate(address, path, query=""):
    return service.call(address, f"/songs/translate?beam=1&{query}", path.read_bytes())


def syllables(verse):
    return [group for line in verse["lines"] for group in line["melody"]]


def letters(text):
    return re.sub(r"[\W_]", "", text).lower()


@each(SAMPLES)
def test_a_file_reads_as_its_sidecar_says(address, path):
    expected = json.loads(Path(f"{path}.expected.json").read_text("utf-8"))
    song = read(address, path.read_bytes())
    verses = song["parts"][0]["verses"]
    found, wanted = syllables(verses[0]), expected["syllables"]
    assert len(verses) == expected["verses"]
    assert letters("".join(group["lyric"] for group in found)) == letters("".join(group["text"] for group in wanted))
    assert [group["pitches"] for group in found] == [group["pitches"] for group in wanted]
    for index, (ours, theirs) in enumerate(zip(found, wanted, strict=True)):
        assert ours["durations"] == pytest.approx(theirs["durations"], abs=1e-3), index
        assert letters(ours["lyric"]) == letters(theirs["text"]) or song["format"] == "ustx", index
        is_singing_gap = song["format"] == "ultrastar" and ours["rest_before"] == 0
        assert ours["rest_before"] == pytest.approx(theirs["rest_before"], abs=1e-3) or is_singing_gap, index
    if song["format"] == "ultrastar":
        assert len(verses[0]["lines"]) >= len({group["line"] for group in wanted})
    assert any("not English" in warning for warning in song["warnings"]) or "japanese" not in path.name


@each(SCORES.glob("arne_*"))
def test_an_ossia_is_not_taken_for_the_melody(address, path):
    assert 130 <= len(syllables(read(address, path.read_bytes())["parts"][0]["verses"][0])) <= 134


@each(ENGLISH)
def test_the_translated_file_has_one_character_on_each_of_the_same_syllables(address, path):
    before, after = read(address, path.read_bytes()), read(address, translate(address, path))
    foreign = " ".join(before["warnings"])
    for old_part, new_part in zip(before["parts"], after["parts"], strict=True):
        for old, new in zip(old_part["verses"], new_part["verses"], strict=True):
            texts = [line["text"] for line in old["lines"] for _ in line["melody"]]
            for text, english, mandarin in zip(texts, syllables(old), syllables(new), strict=True):
                assert (mandarin["pitches"], mandarin["durations"]) == (english["pitches"], english["durations"])
                assert (
                    mandarin["lyric"] == english["lyric"]
                    if f"“{text}”" in foreign
                    else re.fullmatch(HAN, mandarin["lyric"])
                )


def parse(data, path):
    path.write_bytes(data)
    return music21.converter.parse(path, forceSource=True)


@each([path for path in ENGLISH if "timewise" not in path.name], ".xml", ".musicxml", ".mxl")
def test_music21_finds_the_same_notes_under_the_mandarin(address, path, tmp_path):
    def notes(data):
        score = parse(data, tmp_path / path.name)
        return [note for part in score.parts for note in part.flatten().notesAndRests]

    for old, new in zip(notes(path.read_bytes()), notes(translate(address, path)), strict=True):
        assert (old.offset, old.quarterLength, old.pitches) == (new.offset, new.quarterLength, new.pitches)
        english, mandarin = ([lyric.text for lyric in note.lyrics if letters(lyric.text or "")] for note in (old, new))
        assert len(english) == len(mandarin)
        assert all(re.fullmatch(rf"(\d\. )?{HAN}", text) for text in mandarin) or "dorico" in path.name


@each(ENGLISH, ".mid", ".kar")
def test_mido_finds_every_other_event_where_it_was(address, path):
    def events(data):
        return [event for track in mido.MidiFile(file=io.BytesIO(data), charset="utf-8").tracks for event in track]

    pairs = zip(events(path.read_bytes()), events(translate(address, path)), strict=True)
    changed = [(old, new) for old, new in pairs if old != new]
    assert changed
    assert all(
        new == old.copy(text=new.text) and re.fullmatch(rf"[\\/]?(\d\. )?{HAN}[\\/\s]*", new.text)
        for old, new in changed
    )


@each([path for path in ENGLISH if path.suffix not in (".xml", ".musicxml", ".mxl")])
def test_music21_opens_another_format_as_a_score(address, path, tmp_path):
    sung = syllables(read(address, path.read_bytes())["parts"][0]["verses"][0])
    part = parse(translate(address, path, "format=mxl"), tmp_path / "new.mxl").parts[0]
    worded = [note for note in part.flatten().notes if any(lyric.number == 1 for lyric in note.lyrics)]
    assert [note.pitch.midi for note in worded] == [group["pitches"][0] for group in sung]
    bars = list(part.getElementsByClass("Measure"))
    assert all(bar.duration.quarterLength == bar.barDuration.quarterLength for bar in bars[1:])


@each([EXAMPLE])
def test_a_yaml_reader_opens_a_new_project(address, path):
    sung = syllables(read(address, path.read_bytes())["parts"][0]["verses"][0])
    notes = yaml.safe_load(translate(address, path, "format=ustx"))["voice_parts"][0]["notes"]
    assert [note["tone"] for note in notes] == [pitch for group in sung for pitch in group["pitches"]]
    assert sum(bool(re.fullmatch(HAN, note["lyric"])) for note in notes) == len(sung)
