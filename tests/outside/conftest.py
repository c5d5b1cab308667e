"""Checks of the running service with tools that share no code with it."""

import os
from pathlib import Path

import pytest

from cantabile_train import service


@pytest.fixture(scope="session")
def address():
    with service.running(Path(os.environ.get("BINARY_UNDER_TEST", service.BINARY))) as address:
        yield address
