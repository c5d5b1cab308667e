"""Turns a recipe and its files into a run that is ready to train."""

from dataclasses import replace
from itertools import chain
from pathlib import Path

from . import checkpoint, model_folder
from .checkpoint import Checkpoint
from .examples import Example
from .lexicon import count_glosses, make_lexicon
from .task import Task
from .warm_start import Pretrained, warm_start


def prepare(task: Task, run: Path, start_from: Path | None, device: str) -> tuple[Checkpoint, dict[str, list[Example]]]:
    """Resumes the run if it exists, else starts from a model folder, else from MiniLM."""
    recipe, resumed = task.recipe, None
    if (run / checkpoint.FILE).exists():
        resumed = Checkpoint.read(run, device)
    elif start_from:
        resumed = Checkpoint(*model_folder.read(start_from))
    if resumed:
        if (found := resumed.network.shape.task) != recipe.task:
            raise ValueError(f"the recipe is for a {recipe.task} model, and this is a {found} model")
        resumed.network.shape = replace(resumed.network.shape, context=recipe.context)
    vocabulary = resumed.vocabulary if resumed else task.choose_vocabulary((pretrained := Pretrained()).latin_pieces)

    sources = task.sources(vocabulary)
    for name in {name for stage in recipe.stages for name in stage.mix}:
        if not sources.get(name):
            raise ValueError(f"a stage draws on source '{name}', which has no usable pairs")
    counted = [(sources[name], source.lexicon) for name, source in recipe.sources.items() if source.lexicon]
    if resumed and not counted:
        return resumed, sources

    if not counted:
        raise ValueError("this recipe counts no lexicon, so it needs --start-from and a model folder")
    # The lexicon is counted at every start, so that pairs added since the last one reach it.
    glosses = count_glosses(counted)
    ready = resumed or Checkpoint(warm_start(pretrained, recipe, vocabulary, glosses), vocabulary)
    for token, further in task.further_glosses(vocabulary, list(chain(*sources.values()))).items():
        glosses[token] += further
    glosses.pop(vocabulary.ids["<unk>"], None)
    shape = ready.network.shape
    ready.network.pointer.use(make_lexicon(glosses, shape.lexicon_rows, shape.infill_rows))
    return ready, sources
