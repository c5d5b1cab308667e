"""Checks of the running service with tools that share no code with it."""

import os
import socket
from pathlib import Path

import pytest

from cantabile_train import service


@pytest.fixture(scope="session")
def binary():
    return Path(os.environ.get("BINARY_UNDER_TEST", service.BINARY))


@pytest.fixture(scope="session")
def address(binary):
    with service.running(binary) as address:
        yield address


@pytest.fixture
def free_address():
    def find():
        with socket.create_server(("127.0.0.1", 0)) as listener:
            return f"127.0.0.1:{listener.getsockname()[1]}"

    return find
