"""Checks the CUDA path on a machine with an NVIDIA GPU, and then measures it beside its peers.

pip install -e './onnx[measure]' && pip install --force-reinstall onnxruntime-gpu==1.32.0
cargo build --release && python benches/check_cuda.py
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy
import onnxruntime
import sacrebleu
import workloads

from cantabile_train import service
from cantabile_train.dialogue.corpus import read_scenes
from cantabile_train.song.corpus import read_folder
from cantabile_train.song.evaluate import measure
from cantabile_train.task import HOME, Folders

CUDA = "CUDAExecutionProvider"
# The provider leaves sums on shapes and indices to the CPU on purpose. They are far smaller than this.
HEAVY_ELEMENTS = 4096
LINES, BEAMS, SOURCE = 8, 4, 16
TOLERANCE = {"song BLEU": 1.0, "dialogue BLEU": 1.0, "inter_in_words": 0.02, "intra": 0.02, "missed_rests": 0.02}


def heavy_nodes_elsewhere(task: str, provider: str) -> list[str]:
    """Runs the encoder and one step under the profiler, which names each node's provider and its outputs' shapes."""
    feed: dict[str, numpy.ndarray] = {"tokens": numpy.full((LINES, SOURCE), 9)}
    found = []
    for part in ("encoder", "decoder"):
        with tempfile.TemporaryDirectory() as folder:
            options = onnxruntime.SessionOptions()
            options.enable_profiling, options.profile_file_prefix = True, f"{folder}/profile"
            session = onnxruntime.InferenceSession(HOME / f"models/{task}/{part}.float16.onnx", options, [provider])
            for wanted in (wanted for wanted in session.get_inputs() if wanted.name not in feed):
                past = (LINES * BEAMS, 3, wanted.shape[2]) if wanted.name.startswith("past.") else None
                feed[wanted.name] = numpy.zeros(past, "float16") if past else numpy.arange(LINES)
            outputs = session.run(None, {wanted.name: feed[wanted.name] for wanted in session.get_inputs()})
            events = json.loads(Path(session.end_profiling()).read_bytes())
        feed = dict(zip((output.name for output in session.get_outputs()), outputs, strict=True))
        feed |= {"tokens": numpy.full((LINES, BEAMS), 9), "parents": numpy.arange(LINES * BEAMS)}
        for node in (event["args"] for event in events if "provider" in event.get("args", {})):
            shapes = (shape for output in node["output_type_shape"] for shape in output.values())
            if node["provider"] != CUDA and any(numpy.prod(shape) >= HEAVY_ELEMENTS for shape in shapes):
                found.append(f"{task} {part}: {node['op_name']}")
    return found


def figures(device: str) -> dict[str, float]:
    references = [pair.renderings[0].replace(" ", "") for pair in read_folder(Folders.lyrics, held=True)[:640]]
    turns = read_scenes(Folders.dialogue, held=True)
    with service.running(service.BINARY, "--device", device) as address:
        songs = measure(address, workloads.songs(640).lines, references, {})
        english = service.translate(address, [{"text": turn.chinese} for turn in turns], {"source": "zh"})
    bleu = sacrebleu.corpus_bleu([line["translation"] for line in english], [[turn.english for turn in turns]])
    fits = {name: getattr(songs, name) for name in ("inter_in_words", "intra", "missed_rests")}
    return {"song BLEU": songs.bleu, "dialogue BLEU": bleu.score, **fits}


def main() -> None:
    if CUDA not in onnxruntime.get_available_providers():
        sys.exit("error: this needs an NVIDIA GPU, and the onnxruntime-gpu package in place of onnxruntime")
    faults = [f"{node} runs on the CPU" for task in ("song", "dialogue") for node in heavy_nodes_elsewhere(task, CUDA)]
    cpu, cuda = figures("cpu"), figures("cuda")
    for name, tolerance in TOLERANCE.items():
        print(f"{name}: {cpu[name]:.3f} on the CPU, {cuda[name]:.3f} with CUDA")
        faults += [f"{name} differs by more than {tolerance}"] * (abs(cpu[name] - cuda[name]) > tolerance)
    if faults:
        sys.exit("\n".join(faults))
    subprocess.run([sys.executable, Path(__file__).with_name("throughput.py"), "--device", "cuda"], check=True)


if __name__ == "__main__":
    main()
