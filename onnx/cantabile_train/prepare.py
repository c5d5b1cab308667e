"""Turns a recipe and its files into a run that is ready to train."""

from pathlib import Path

from . import checkpoint, model_folder
from .checkpoint import Checkpoint
from .corpus import Pair
from .examples import Example, make_examples
from .lexicon import count_glosses, make_lexicon
from .recipe import Recipe
from .vocabulary import Vocabulary, choose_characters, choose_pieces, tokenizer_json
from .warm_start import Pretrained, warm_start

# How much a pair counts when the vocabulary is chosen: a song's words matter most, a dictionary's least.
VOCABULARY_WEIGHTS = {"lyrics": 8.0, "prose": 1.0, "words": 0.15, "infill": 1.0}


def choose_vocabulary(recipe: Recipe, pairs: dict[str, list[Pair]], pretrained: Pretrained) -> Vocabulary:
    weighted = [(pair, VOCABULARY_WEIGHTS[recipe.sources[name].tag]) for name in pairs for pair in pairs[name]]
    english = ((pair.english, weight) for pair, weight in weighted)
    pieces = choose_pieces(english, pretrained.pieces, recipe.source_words, recipe.source_pieces)
    mandarin = ((text, weight) for pair, weight in weighted for text in pair.renderings)
    return Vocabulary(tokenizer_json(pieces), choose_characters(mandarin, recipe.target_characters))


def prepare(
    recipe: Recipe, pairs: dict[str, list[Pair]], run: Path, start_from: Path | None, device: str
) -> tuple[Checkpoint, dict[str, list[Example]]]:
    """Resumes the run if it exists, else starts from a model folder, else from MiniLM."""
    resumed = None
    if (run / checkpoint.FILE).exists():
        resumed = Checkpoint.read(run, device)
    elif start_from:
        resumed = Checkpoint(model_folder.read_network(start_from), Vocabulary.read(start_from))
    vocabulary = resumed.vocabulary if resumed else choose_vocabulary(recipe, pairs, pretrained := Pretrained())

    sources = {name: make_examples(pairs[name], recipe.sources[name].tag, vocabulary) for name in pairs}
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
    ready.network.pointer.use(make_lexicon(glosses, len(vocabulary.pieces), len(vocabulary.characters)))
    return ready, sources
