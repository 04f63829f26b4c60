"""The command in a process of its own: under a cap on memory or on disk, killed, or with no UTF-8."""

import gzip
import io
import json
import os
import re
import subprocess
import sys
import time
import zipfile

import openpyxl
import pytest
from samples import SAMPLE

import emojigraph as eg

COMMAND = [sys.executable, "-m", "emojigraph"]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")


def capped(limit, amount, *arguments):
    script = f"import resource as r; r.setrlimit(r.{limit}, ({amount}, {amount})); import emojigraph.__main__"
    few_threads = os.environ | {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    return subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, env=few_threads)


def workbook(cells):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for place, value in cells.items():
        book.active[place] = value
    book.save(data)
    return data.getvalue()


def repacked(data, change):
    with (
        zipfile.ZipFile(io.BytesIO(data)) as old,
        zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return out.getvalue()


def one_text_in_many_cells():
    import xlsxwriter

    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        book.add_worksheet().write_column(0, 0, ["text", *["a long day " * 2900] * 70_000])
    return data.getvalue()


BOMBS = {
    "lines.csv.gz": lambda: gzip.compress(b"text\n") + gzip.compress(b"a day\n" * 2_000_000) * 300,
    "one-post.json.gz": lambda: gzip.compress(b'[{"text": "') + gzip.compress(b"a" * 10_000_000) * 300,
    "padded.xlsx": lambda: repacked(
        workbook({"A1": "text"}), lambda name, xml: xml + b" " * 10**8 * ("sheet1" in name)
    ),
    "far-cell.xlsx": lambda: workbook({"A1": "text", "A2": "a day", "XFD1048576": "stray"}),
    "one-text.xlsx": one_text_in_many_cells,
}


@linux_only
@pytest.mark.parametrize("name", BOMBS)
def test_a_small_file_that_unpacks_to_far_more_is_refused_within_a_gigabyte(tmp_path, name):
    (tmp_path / name).write_bytes(BOMBS[name]())
    result = capped("RLIMIT_DATA", 10**9, "inspect", tmp_path / name)
    assert result.returncode == 2 and len(result.stderr.splitlines()) == 1
    assert ("column XFD and row 1,048,576" if "far" in name else "unpacks to") in result.stderr


@linux_only
@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".jsonl"])
def test_a_full_disk_is_one_line_and_leaves_the_earlier_result(run, tmp_path, suffix):
    output = tmp_path / f"out{suffix}"
    assert run("tokenize", "-o", output, stdin=b"a day").status == 0
    earlier = output.read_bytes()
    result = capped("RLIMIT_FSIZE", 10_000, "tokenize", SAMPLE, "-o", output)
    assert result.returncode == 2 and result.stderr.startswith(f"{output}: ") and len(result.stderr.splitlines()) == 1
    assert list(tmp_path.iterdir()) == [output] and output.read_bytes() == earlier


def test_a_killed_run_leaves_no_file(tmp_path):
    with subprocess.Popen([*COMMAND, "tokenize", "-o", tmp_path / "out.csv"], stdin=subprocess.PIPE) as process:
        process.stdin.write((b"what a lovely day " * 50 + b"\n") * 30_000)  # returns once nearly all of it is read
        process.stdin.flush()
        time.sleep(0.2)
        assert process.poll() is None
        process.kill()
    assert not list(tmp_path.iterdir())


def test_a_console_and_a_locale_without_utf8_change_nothing(tmp_path):
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "cp1252"}
    strict = [sys.executable, "-X", "warn_default_encoding", "-m", "emojigraph"]
    (tmp_path / "笔记.csv").write_text("别的,正文\n一,好吃😍\n", "utf-8")

    def printed(*arguments):
        done = subprocess.run([*strict, *arguments], env=os.environ | plain, capture_output=True, check=True)
        warned = re.findall(r"^(.*):\d+: EncodingWarning", done.stderr.decode(), re.M)
        assert not [path for path in warned if path.startswith(eg.__path__[0])]
        return json.loads(done.stdout or "null")

    assert printed("tokenize", tmp_path / "笔记.csv", "--text", "正文")["emojis"] == ["😍"]
    assert printed("explain", "sentiment", "好吃😍")["contributions"][-1]["text"] == "😍"
    printed("report", tmp_path / "笔记.csv", "-o", tmp_path / "报告.html")
    assert "😍" in (tmp_path / "报告.html").read_text("utf-8")
