"""What the benchmarks have in common: the shared folder, its yardstick, and timing."""

import argparse
import importlib.util
import time
from pathlib import Path


def parser(description):
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("shared", type=Path, help="the folder that holds data/ and tools/yardstick.py")
    return arguments


def yardstick(shared):
    spec = importlib.util.spec_from_file_location("yardstick", shared / "tools" / "yardstick.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def timed(call):
    """The call's result, and the seconds that it took."""
    start = time.perf_counter()
    result = call()
    return result, time.perf_counter() - start


def best_time(call, runs=3):
    return min(timed(call)[1] for _ in range(runs))


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names):
    print_row(*names)
    print("|" + "---|" * len(names))
