"""Rebuild every weight that ships in the package. Only train and dev rows are learned from.

python recipes/rebuild.py SHARED WORK [STAGE ...]

WORK keeps what the stages hand on. With no stage named, those that have not finished are run, each from its checkpoint.
"""

import logging
import sys
from importlib import import_module
from pathlib import Path

import torch
from data_sets import DataSets

STAGES = {
    "graph": ("base_vectors", "learn", "data", "work"),
    "base": ("base_vectors", "ship", "work"),
    "prepare": ("encoder.prepare", "prepare", "data", "work"),
    "teacher": ("encoder.teacher", "teach", "work", "device"),
    "student": ("encoder.student", "study", "work", "device"),
    "export": ("encoder.export", "ship", "work"),
    "ready": ("ready.models", "ship", "data", "work"),
}
"""Each one's module, function and arguments."""


def main(shared, work, *named):
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    (work := Path(work)).mkdir(parents=True, exist_ok=True)
    given = {"data": DataSets(shared), "work": work, "device": "cuda" if torch.cuda.is_available() else "cpu"}
    for stage in named or [stage for stage in STAGES if not (work / f"{stage}.done").exists()]:
        module, function, *arguments = STAGES[stage]
        print(f"Stage: {stage}", flush=True)
        getattr(import_module(module), function)(*map(given.get, arguments))
        (work / f"{stage}.done").touch()


if __name__ == "__main__":
    main(*sys.argv[1:])
