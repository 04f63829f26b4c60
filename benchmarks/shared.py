"""What the benchmarks have in common: the shared folder, its yardstick, and timing."""

import argparse
import importlib.util
import subprocess
import sys
import time
from pathlib import Path

_MEASURE = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print("", time.perf_counter() - start, peak / 1e6, file=sys.stderr)"""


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


def measured(command, keep_output=False, stdin=b""):
    """A command's seconds, its peak memory in MB, and what it printed."""
    # A child's peak starts at its parent's, so a small process stands between.
    between = [sys.executable, "-c", _MEASURE, *map(str, command)]
    output = subprocess.PIPE if keep_output else subprocess.DEVNULL
    done = subprocess.run(between, input=stdin, stdout=output, stderr=subprocess.PIPE)
    if done.returncode:
        raise SystemExit(done.stderr.decode()[-2000:])
    return *map(float, done.stderr.split()[-2:]), done.stdout


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names):
    print_row(*names)
    print("|" + "---|" * len(names))
