"""The editor, in a real browser."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from cantabile_train import service

MARKUP = "<img src=x onerror=alert(1)>"
SONG = f"X:1\nT:{MARKUP}\nL:1/4\nK:C\nCEGE C2 z2 | DFAF D2 z2 | CEGE C2 z2 | Z2 | G2 |\n"
SONG += "w: Hold my hand to-night! Walk me to the sea. Hold my hand to-night! " + MARKUP.replace(" ", "~") + "\n"

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


def upload(page, text):
    page.set_input_files("#file", {"name": "song.abc", "mimeType": "text/plain", "buffer": text.encode()})


def settled(page):
    expect(page.locator("#progress")).to_be_hidden()


def test_a_song_is_uploaded_edited_downloaded_and_reopened(page, address):
    page.goto(f"http://{address}/")
    upload(page, SONG)
    first, second, repeat = (page.locator(".line").nth(index) for index in range(3))
    expect(second.locator(".pinyin:not(:empty)")).to_have_count(5)
    settled(page)
    expect(page.locator("#title")).to_have_text(MARKUP)
    expect(page.locator(".english").last).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)

    locked = second.locator(".character").last.inner_text()
    second.locator(".syllable").last.press("Enter")
    second.get_by_role("button", name="Other words").click()
    chosen = second.locator(".choices span").first.inner_text()
    assert all(choice.endswith(locked) for choice in second.locator(".choices span").all_inner_texts())
    second.locator(".choices button").first.click()
    expect(second.locator(".words")).to_have_value(chosen)

    first.locator(".words").fill("今夜牵着我")
    expect(repeat.locator(".pinyin")).to_have_text(["jīn", "yè", "qiān", "zhe", "wǒ"])
    first.locator("summary").click()
    expect(first).to_contain_text(
        "今夜 (jīn yè) is a high and level tone followed by a falling one, but the tune leaps up"
    )
    page.get_by_label("Strictness").select_option("strict")
    expect(page.locator("#message")).to_contain_text("kept on 3 lines")

    page.reload()
    expect(first.locator(".words")).to_have_value("今夜牵着我")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.suggested_filename == "song.zh.abc"
    reopened = json.loads(service.call(address, "/songs/read", download.value.path().read_bytes()))
    sung = "".join(group["lyric"] for line in reopened["parts"][0]["verses"][0]["lines"] for group in line["melody"])
    assert sung[:15] == f"今夜牵着我{chosen}今夜牵着我"


def test_the_example_plays_and_fits_a_phone(page, address):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"http://{address}/")
    page.get_by_role("button", name="Open the example").click()
    expect(page.locator(".pinyin:not(:empty)")).to_have_count(42)
    page.get_by_role("button", name="Play").first.click()
    expect(page.locator(".lit")).to_have_count(1)
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 360


def test_errors_are_shown_in_words_and_a_tune_can_be_chosen(page, address):
    page.goto(f"http://{address}/")
    upload(page, "not a song")
    expect(page.get_by_role("alert")).to_contain_text("format is unknown")
    upload(page, "X:1\nK:C\nC\nw:sun\n\nX:2\nK:C\nCD\nw:moon-light\n")
    page.get_by_label("Tune number").fill("2")
    page.keyboard.press("Enter")
    expect(page.locator(".english")).to_have_text("moonlight")


def test_pasted_lyrics_are_translated_behind_a_key(page, binary, monkeypatch):
    monkeypatch.setenv("CANTABILE_API_KEYS", "open-sesame")
    with service.running(binary) as address:
        page.goto(f"http://{address}/")
        page.get_by_label("Or paste English lyrics").fill("I love you")
        page.get_by_role("button", name="Translate these lyrics").click()
        page.get_by_label("API key").fill("open-sesame")
        page.keyboard.press("Enter")
        expect(page.locator(".words")).to_have_value("我爱你")
