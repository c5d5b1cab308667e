"""The Prometheus and Grafana files, against a real Prometheus that scrapes the loaded service."""

import json
import subprocess
import time
from urllib.parse import urlencode

import pytest
import yaml

from cantabile_train import service

CONFIG = service.REPOSITORY / "config"
MELODY = [{"pitches": [60, 64], "durations": [1, 1], "rest_before": 1}] * 7


def test_the_configuration_is_valid_and_the_alerts_fire_when_they_should():
    subprocess.run(["promtool", "check", "config", CONFIG / "prometheus/prometheus.yml"], check=True)
    subprocess.run(["promtool", "test", "rules", CONFIG / "prometheus/alerts.test.yml"], check=True)


def test_the_series_follow_the_conventions(address):
    subprocess.run(["promtool", "check", "metrics"], input=service.call(address, "/metrics"), check=True)


@pytest.fixture
def prometheus(address, free_address, tmp_path):
    settings = yaml.safe_load((CONFIG / "prometheus/prometheus.yml").read_text())
    settings["global"]["scrape_interval"] = "300ms"
    settings["rule_files"] = [str(CONFIG / "prometheus" / name) for name in settings["rule_files"]]
    (job,) = settings["scrape_configs"]
    del job["dns_sd_configs"]
    job["static_configs"] = [{"targets": [address]}]
    (tmp_path / "prometheus.yml").write_text(yaml.safe_dump(settings))
    own = free_address()
    flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", f"--web.listen-address={own}"]
    with subprocess.Popen(["prometheus", *flags, "--log.level=error"], cwd=tmp_path) as process:
        yield own
        process.terminate()


def has_figures(prometheus, query):
    try:
        answer = service.call(prometheus, f"/api/v1/query?{urlencode({'query': query})}")
    except (OSError, ValueError):
        return False
    return any(series["value"][1] != "NaN" for series in json.loads(answer)["data"]["result"])


def test_every_dashboard_query_has_figures(address, prometheus):
    panels = json.loads((CONFIG / "grafana/dashboard.json").read_text())["panels"]
    empty = [target["expr"].replace("$__rate_interval", "1m") for panel in panels for target in panel["targets"]]
    assert len(empty) > 15
    deadline = time.monotonic() + 90
    while empty and time.monotonic() < deadline:
        service.translate(address, [{"text": "Moonlight on the water", "melody": MELODY}], {})
        service.translate(address, [{"text": "吃了吗"}], {"source": "zh"})
        with pytest.raises(ValueError, match="422"):
            service.translate(address, [], {})
        time.sleep(0.5)
        empty = [query for query in empty if not has_figures(prometheus, query)]
    assert empty == []
