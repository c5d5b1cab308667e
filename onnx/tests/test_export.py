"""The exported graphs compute what PyTorch does."""

import pytest
import torch
from safetensors.torch import load_file

from cantabile_train.agreement import compare
from cantabile_train.cli import HOME
from cantabile_train.corpus import held_back
from cantabile_train.examples import make_examples
from cantabile_train.export import write_graphs
from cantabile_train.model_folder import WEIGHTS, read_network, stored_weights
from cantabile_train.vocabulary import Vocabulary

SHIPPED = HOME / "models/song"


@pytest.fixture(scope="module")
def network():
    return read_network(SHIPPED)


@pytest.fixture(scope="module")
def examples():
    return make_examples(held_back(HOME / "data/lyrics")[:40], "lyrics", Vocabulary.read(SHIPPED))


def test_the_graphs_are_the_same_computation(network, examples, tmp_path):
    (tmp_path / WEIGHTS).write_bytes((SHIPPED / WEIGHTS).read_bytes())
    write_graphs(network, tmp_path, "float32", {})
    agreement = compare(network, tmp_path, "float32", examples)
    assert abs(agreement.divergence) < 1e-5
    assert agreement.same_choice == 1


def test_the_shipped_int8_graphs_lose_little(network, examples):
    agreement = compare(network, SHIPPED, "int8", examples)
    assert agreement.divergence < 0.02
    assert agreement.exported_loss < agreement.loss + 0.03


def test_the_shipped_cuda_graphs_agree_on_the_cpu(network, examples):
    assert abs(compare(network, SHIPPED, "float16", examples[:8]).divergence) < 1e-3


def test_reading_weights_back_and_storing_them_again_loses_nothing(network):
    torch.testing.assert_close(stored_weights(network), load_file(SHIPPED / WEIGHTS))
