"""A closed pipe, an interrupt and a lack of memory end a run with no traceback."""

import os
import subprocess
import sys

import pytest
import torch
from samples import SAMPLE

import emojigraph as eg

COMMAND = [sys.executable, "-m", "emojigraph"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["predict", "sentiment", SAMPLE],
        ["tokenize", SAMPLE],
        ["embed", "base", SAMPLE],
        ["inspect", SAMPLE],
        ["evaluate", "sentiment", SAMPLE, "--target", "sentiment"],
        ["similar", "base", "😭"],
        ["models"],
        ["train", "--help"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_a_reader_that_stops_early_causes_no_error(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, *arguments], stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert done.returncode == 0 and "Error" not in done.stderr and "pipe" not in done.stderr


def test_the_work_is_done_even_if_no_one_reads_its_notes(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, "tokenize", SAMPLE, "-o", tmp_path / "out.csv"], stdout=writing, stderr=writing)
    os.close(writing)
    assert done.returncode == 0 and (tmp_path / "out.csv").exists()


INTERRUPTED = """
import signal, sys
module, disguise = sys.argv.pop(1), sys.argv.pop(1)
signal.signal(signal.SIGINT, signal.default_int_handler)
class Finder:
    def find_spec(self, name, *_):
        if name == module:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise getattr(__builtins__, disguise)
sys.meta_path.insert(0, Finder())
from emojigraph.cli import main
main()
"""


@pytest.mark.parametrize(
    ("module", "disguise"), [("typer", "KeyboardInterrupt"), ("polars", "KeyboardInterrupt"), ("numpy", "ImportError")]
)
def test_an_interrupt_during_the_imports_is_one_word(module, disguise):
    command = [sys.executable, "-c", INTERRUPTED, module, disguise, "predict", "sentiment", SAMPLE]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "Interrupted.\n")


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB"), "--device cpu"),
        (RuntimeError("CUDA error: out of memory"), "--device cpu"),
        (RuntimeError("DefaultCPUAllocator: can't allocate memory"), "Out of memory"),
        (MemoryError(), "Out of memory"),
    ],
)
def test_running_out_of_memory_is_one_line(run, monkeypatch, tmp_path, error, advice):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(eg, "train", fail)
    result = run("train", SAMPLE, "--target", "likes", "-o", tmp_path / "model")
    assert result.status == 2 and advice in result.err and len(result.err.splitlines()) == 1
