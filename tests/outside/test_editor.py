"""The editor, the reference and CORS, in a real browser."""

import json
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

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
    page.on(
        "request",
        lambda request: re.match("data:|(blob:)?http://127.0.0.1:", request.url) or faults.append(request.url),
    )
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
        page.get_by_label("Show what the Mandarin says").check()
        expect(page.locator(".gloss")).to_have_text("I love you")
        page.locator(".words").fill("我想你")
        expect(page.locator(".gloss")).to_contain_text("miss")


def test_dialogue_and_subtitles_show_their_restored_pronouns(page, address):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"http://{address}/")
    page.get_by_role("link", name="Dialogue").click()
    page.get_by_label("Paste spoken Chinese").fill(f"你妈妈呢\n去上班了\n{MARKUP}")
    page.get_by_role("button", name="Translate this dialogue").click()
    expect(page.locator("#turns li").nth(1).locator("mark")).to_have_text("She")
    expect(page.locator("#turns .english").last).to_have_text(MARKUP)
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 360

    cues = "1\n00:00:01,000 --> 00:00:02,000\n你爸爸呢\n\n2\n00:00:03,000 --> 00:00:04,000\n去上班了\n"
    page.set_input_files("#subtitles", {"name": "film.srt", "mimeType": "text/plain", "buffer": cues.encode("gbk")})
    expect(page.locator("#turns li").nth(1).locator("mark")).to_have_text("He")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the subtitles").click()
    assert download.value.suggested_filename == "film.en.srt"
    assert download.value.path().read_bytes() == service.call(address, "/subtitles/translate", cues.encode())


def test_the_reference_renders_offline_and_calls_the_service(page, address):
    page.goto(f"http://{address}/docs")
    page.get_by_text("Whether the service can translate").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"status": "ready"')


def test_a_page_of_a_configured_origin_may_call_with_a_key(page, binary, tmp_path):
    call = """url => fetch(url, {method: "POST", body: '{"lines": [{"text": "I love you"}]}',
        headers: {Authorization: "Bearer key", "Content-Type": "application/json"}})
        .then(answer => [answer.status, answer.headers.has("X-Request-Id")], () => "blocked")"""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{site.server_port}"
        page.goto(origin)
        for allowed, expected in ((origin, [200, True]), ("", "blocked")):
            with service.started(binary, CANTABILE_API_KEYS="key", CANTABILE_CORS_ORIGINS=allowed) as server:
                assert page.evaluate(call, f"http://{server.address}/translate") == expected
        site.shutdown()
