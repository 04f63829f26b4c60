"""What `-o` replaces, what it leaves, and what becomes of a result that cannot take its name."""

import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from samples import EXAMPLES, FAST, SAMPLE, topical

import emojigraph as eg
from emojigraph.tables import writers

NEW = EXAMPLES / "new.csv"
WRITERS = {
    **{f"out.{end}": ["predict", "sentiment", NEW, "-o"] for end in ("csv", "tsv", "xlsx", "parquet", "jsonl")},
    "tokens.csv": ["tokenize", NEW, "-o"],
    "vectors.npy": ["embed", "base", NEW, "-o"],
    "vectors.txt": ["export", Path(__file__).parent.parent / "storage/format1/vectors", "-o"],
    "page.html": ["report", SAMPLE, "-o"],
    "errors.csv": ["evaluate", "sentiment", SAMPLE, "--target", "sentiment", "--errors"],
}
posix_only = pytest.mark.skipif(os.name != "posix", reason="modes are POSIX's")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A place to work, with a cache that cannot be written to."""
    (tmp_path / "cache").write_text("a file, where a folder is needed")
    monkeypatch.setenv("EMOJIGRAPH_CACHE", str(tmp_path / "cache"))
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def meanwhile(monkeypatch, owner, name, action):
    real = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments, **options: (action(), real(*arguments, **options))[1])


@pytest.mark.parametrize("name", WRITERS)
def test_the_same_result_is_accepted_and_the_users_file_is_replaced_only_on_request(run, folder, name):
    path, command = folder / name, [*WRITERS[name], folder / name]
    subprocess.run([sys.executable, "-m", "emojigraph", *command], check=True, capture_output=True)
    result = path.read_bytes()
    assert run(*command).status == 0 and list(folder.iterdir()) == [path]

    path.write_text("mine")
    kept = path.with_stem(f"{path.stem}-2")
    for _ in range(2):
        refused = run(*command)
        assert refused.status == 2 and "--overwrite" in refused.err and str(kept) in refused.err
    assert {file: file.read_bytes() for file in folder.iterdir()} == {path: b"mine", kept: result}
    assert run(*command, "--overwrite").status == 0 and path.read_bytes() == result


@pytest.mark.parametrize("earlier", [True, False])
def test_a_file_saved_under_the_name_during_the_run_stays(run, tmp_path, monkeypatch, earlier):
    path = tmp_path / "out.csv"
    (tmp_path / "out-2.csv").write_text("also mine")
    if earlier:
        run("tokenize", NEW, "-o", path)
    meanwhile(monkeypatch, writers, "_encode", lambda: path.write_text("mine"))
    assert "out-3.csv" in run("tokenize", NEW, "-o", path).err
    assert (path.read_text(), (tmp_path / "out-2.csv").read_text()) == ("mine", "also mine")
    assert len(pl.read_csv(tmp_path / "out-3.csv")) == 8


def test_a_result_whose_file_is_held_by_another_program_is_kept(run, folder, monkeypatch):
    def held(*_):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "replace", held)
    refused = run("tokenize", NEW, "-o", folder / "out.csv")
    assert refused.status == 2 and "Access is denied" in refused.err and len(pl.read_csv(folder / "out-2.csv")) == 8


def test_another_result_replaces_an_unedited_one(run, tmp_path):
    assert [run("tokenize", "-o", tmp_path / "out.csv", stdin=post).status for post in (b"one", b"two")] == [0, 0]
    assert pl.read_csv(tmp_path / "out.csv")["text"].to_list() == ["two"]


@posix_only
@pytest.mark.parametrize("wanted", [0o600, 0o664])
def test_a_file_keeps_its_mode_and_is_never_more_open_in_between(run, tmp_path, monkeypatch, wanted):
    path, seen = tmp_path / "out.csv", []
    run("tokenize", NEW, "-o", path)
    path.chmod(wanted)
    meanwhile(monkeypatch, writers, "_encode", lambda: seen.extend(map(mode, tmp_path.iterdir())))
    assert run("tokenize", SAMPLE, "-o", path).status == 0
    assert mode(path) == wanted and len(seen) == 2 and not any(found & ~wanted for found in seen)


def test_a_copied_study_goes_on_unless_its_results_were_edited(run, folder):
    topical(60).write_csv(folder / "posts.csv")
    study = ["study", "ablation", folder / "posts.csv", "--target", "topic", "--steps", 1, "--recipe", "default"]
    assert run(*study, "--runs", 1, "-o", folder / "first").status == 0
    copy = shutil.copytree(folder / "first", folder / "copy")
    assert run(*study, "--runs", 2, "-o", copy).status == 0
    assert set(pl.read_csv(copy / "results.csv")["runs"]) == {2}

    (copy / "results.csv").write_text("mine")
    refused = run(*study, "--runs", 1, "-o", copy)
    assert refused.status == 2 and "results-2.csv" in refused.err and (copy / "results.csv").read_text() == "mine"
    assert (copy / "report.html").read_bytes() == (folder / "first/report.html").read_bytes()
    assert run(*study, "--runs", 1, "-o", copy, "--overwrite").status == 0
    assert (copy / "results.csv").read_bytes() == (copy / "results-2.csv").read_bytes()


@pytest.mark.parametrize(
    "command", [["pretrain", "--steps", 1], ["train", "--target", "likes", "--embeddings", "base"]]
)
def test_overwrite_writes_into_the_users_folder_and_leaves_its_other_files(run, folder, command):
    own = [folder / name for name in ("notes.txt", ".lock")]
    for path in own:
        path.write_text("mine")
    assert "--overwrite" in run(*command, SAMPLE, "-o", folder).err
    assert run(*command, SAMPLE, "-o", folder, "--overwrite").status == 0
    assert eg.load(folder) and [path.read_text() for path in own] == ["mine", "mine"]


def test_a_model_whose_folder_was_taken_during_the_run_is_kept_beside_it(folder, monkeypatch):
    from emojigraph.training import pipeline

    meanwhile(monkeypatch, pipeline, "train", lambda: (folder / "report.html").write_text("mine"))
    with pytest.raises(eg.InputError, match="work-2"):
        eg.train(SAMPLE, "sentiment", **FAST, output=folder)
    assert [path.read_text() for path in folder.iterdir()] == ["mine"] and eg.load(folder.with_name("work-2")).classes
