"""openapi.yaml, as standard tools read it."""

import importlib
import subprocess

from cantabile_train import service

SPEC = service.REPOSITORY / "openapi.yaml"
# A schema cannot say all that is refused, such as a melody with more pitches than durations.
CHECKS = ["--checks", "all", "--exclude-checks", "positive_data_acceptance"]


def test_schemathesis_finds_no_fault(address, tmp_path):
    run = ["schemathesis", "run", SPEC, "--url", f"http://{address}", "--max-examples", "25", "--seed", "1", *CHECKS]
    subprocess.run(run, check=True, cwd=tmp_path)


def test_a_generated_client_translates_both_ways(address, tmp_path, monkeypatch):
    generate = ["openapi-python-client", "generate", "--path", SPEC, "--meta", "none", "--output-path", "generated"]
    subprocess.run(generate, check=True, cwd=tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    package, models, route = (
        importlib.import_module(f"generated{name}") for name in ("", ".models", ".api.lines.translate")
    )
    client = package.Client(f"http://{address}", httpx_args={"trust_env": False})

    song = route.sync(client=client, body=models.TranslateRequest([models.LineRequest("I love you")]))
    assert [syllable.pinyin for syllable in song.lines[0].syllables] == ["wǒ", "ài", "nǐ"]
    talk = route.sync(
        client=client, body=models.TranslateRequest([models.LineRequest("不知道")], source=models.Language.ZH)
    )
    assert talk.lines[0].restored == ["I"]
