"""The exported graphs compute what PyTorch does."""

from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file

from cantabile_train import model_folder
from cantabile_train.agreement import compare
from cantabile_train.dialogue.task import DialogueTask
from cantabile_train.export import write_graphs
from cantabile_train.model_folder import WEIGHTS, stored_weights
from cantabile_train.recipe import Recipe
from cantabile_train.song.task import SongTask
from cantabile_train.task import HOME, Folders


@pytest.fixture(scope="module", params=[("song", SongTask), ("dialogue", DialogueTask)], ids=["song", "dialogue"])
def shipped(request):
    name, task = request.param
    network, vocabulary = model_folder.read(HOME / "models" / name)
    examples = task(Recipe.read(HOME / f"recipes/{name}.toml"), Folders()).held_back(vocabulary)[:40]
    return HOME / "models" / name, network, vocabulary, examples


def test_the_graphs_are_the_same_computation(shipped, tmp_path, monkeypatch):
    folder, network, vocabulary, examples = shipped
    (tmp_path / WEIGHTS).write_bytes((folder / WEIGHTS).read_bytes())
    for context in ["none"] if vocabulary.task == "song" else ["concatenated", "mention"]:
        monkeypatch.setattr(network, "shape", replace(network.shape, context=context))
        write_graphs(network, vocabulary, tmp_path, "float32", {})
        agreement = compare(network, tmp_path, "float32", examples)
        assert abs(agreement.divergence) < 1e-5
        assert agreement.same_choice == 1


def test_the_shipped_int8_graphs_lose_little(shipped):
    folder, network, _, examples = shipped
    agreement = compare(network, folder, "int8", examples)
    assert agreement.divergence < 0.02
    assert agreement.exported_loss < agreement.loss + 0.03


def test_the_shipped_cuda_graphs_agree_on_the_cpu(shipped):
    folder, network, _, examples = shipped
    assert abs(compare(network, folder, "float16", examples[:8]).divergence) < 1e-3


def test_reading_weights_back_and_storing_them_again_loses_nothing(shipped):
    folder, network, _, _ = shipped
    torch.testing.assert_close(stored_weights(network), load_file(folder / WEIGHTS))
