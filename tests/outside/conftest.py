"""Checks of the running service with tools that share no code with it."""

import os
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
