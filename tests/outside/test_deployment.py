"""The files in docker/: the manifests against their schemas, and two replicas behind a real nginx."""

import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from cantabile_train import service

DOCKER = service.REPOSITORY / "docker"
CLIENTS = 6


def test_the_manifests_follow_their_schemas():
    subprocess.run(["kubernetes-validate", "--strict", DOCKER / "kubernetes.yaml"], check=True)
    subprocess.run(["check-jsonschema", "--builtin-schema", "compose-spec", DOCKER / "compose.yaml"], check=True)


@pytest.fixture
def nginx(free_address, tmp_path):
    """Its own address, and then those that it expects the replicas on."""
    addresses, site = [free_address() for _ in range(3)], (DOCKER / "nginx.conf").read_text()
    for port, address in zip((8080, 8081, 8082), addresses, strict=True):
        site = site.replace(f"127.0.0.1:{port}", address)
    folders = "".join(f"{kind}_temp_path {kind}; " for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    main = f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {folders}\n{site} }}"
    (tmp_path / "nginx.conf").write_text(main)
    with subprocess.Popen(["/usr/sbin/nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "error.log"]) as process:
        yield addresses
        process.terminate()


def test_no_request_is_lost_in_a_rolling_restart(binary, nginx):
    (front, *places), done, served = nginx, threading.Event(), Counter()

    def call(client):
        while not done.is_set():
            text, options = ("Walk me home tonight", {}) if client % 2 else ("回家吧", {"source": "zh"})
            assert len(service.translate(front, [{"text": text}] * 4, options)) == 4
            served[client] += 1

    with ExitStack() as stack, ThreadPoolExecutor(CLIENTS) as pool:
        replicas = [stack.enter_context(service.started(binary, listen=place)) for place in places]
        clients = [pool.submit(call, client) for client in range(CLIENTS)]

        def serve_some():
            wanted = served.total() + 4 * CLIENTS
            while served.total() < wanted and not any(client.done() for client in clients):
                time.sleep(0.05)

        try:
            for index in (0, 1, 0, 1):
                serve_some()
                assert service.metric(places[index], "cantabile_batch_size_lines_count") > 0
                replicas[index].process.terminate()
                assert replicas[index].process.wait() == 0
                replicas[index] = stack.enter_context(service.started(binary, listen=places[index]))
            serve_some()
        finally:
            done.set()
        for client in clients:
            client.result()
    print(f"{served.total()} requests served")
