import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from samples import FAST, SAMPLE

import emojigraph as eg

POSTS = ["so good 😍", "又堵车了[怒]", ""]


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "model")


@pytest.fixture(scope="module")
def other():
    return eg.train(SAMPLE, "likes", **FAST)


def test_a_loaded_model_is_the_saved_one(model, saved):
    loaded = eg.load(saved)
    assert loaded.predict(POSTS) == model.predict(POSTS)
    assert (loaded.held_out, loaded.report) == (model.held_out, model.report)


def test_a_folder_holds_json_safetensors_and_the_report(saved):
    assert sorted(path.suffix for path in saved.iterdir()) == [".html", ".json", ".safetensors"]
    manifest = json.loads((saved / "manifest.json").read_bytes())
    assert manifest["emojigraph_format"] == 2
    assert manifest["settings"]["recipe"]["window"] == eg.Recipe().window


def test_saving_again_replaces_the_model_and_keeps_the_users_files(folder, other):
    (folder / "notes.txt").write_text("mine")
    other.save(folder)
    assert eg.load(folder).classes == other.classes
    assert (folder / "notes.txt").read_text() == "mine"
    assert len(list(folder.iterdir())) == 4
    assert list(folder.parent.iterdir()) == [folder]


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json"])
def test_a_folder_that_is_not_ours_is_never_written_to(model, tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(eg.InputError, match="did not write it"):
        model.save(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["{}"]


def test_vectors_do_not_replace_a_model(vectors, folder):
    with pytest.raises(eg.InputError, match="holds emojigraph model"):
        vectors.save(folder)


@pytest.mark.parametrize(("method", "calls"), [*(("write_bytes", n) for n in range(3)), ("replace", 0), ("replace", 1)])
def test_a_full_disk_at_any_point_leaves_the_old_model(model, other, folder, monkeypatch, method, calls):
    real, remaining = getattr(Path, method), iter(range(calls))

    def failing(*arguments):
        if next(remaining, None) is None:
            raise OSError(28, "No space left on device")
        return real(*arguments)

    monkeypatch.setattr(Path, method, failing)
    with pytest.raises(OSError, match=r"No space.*model'$"):
        other.save(folder)
    assert eg.load(folder).predict(POSTS) == model.predict(POSTS)
    assert (folder / "report.html").read_text("utf-8") == model.report


KILLED = """
import os, sys, pathlib, emojigraph as eg
steps = iter(range(int(sys.argv[3])))
def dying(real):
    return lambda *arguments: os._exit(9) if next(steps, None) is None else real(*arguments)
model = eg.load(sys.argv[1])
for name in ("write_bytes", "replace", "rename"):
    setattr(pathlib.Path, name, dying(getattr(pathlib.Path, name)))
model.save(sys.argv[2])
"""


@pytest.mark.parametrize(("start", "steps"), [("absent", 3), ("empty", 4), ("model", 1), ("model", 4), ("model", 5)])
def test_a_killed_save_leaves_one_whole_model_or_none_and_the_next_save_tidies_up(model, other, tmp_path, start, steps):
    other.save(tmp_path / "other")
    folder = tmp_path / "model"
    {"absent": lambda: None, "empty": folder.mkdir, "model": lambda: model.save(folder)}[start]()
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path / "other", folder, str(steps)]).returncode == 9
    if start == "model":
        assert eg.load(folder).predict(POSTS) == (other if steps == 5 else model).predict(POSTS)
    else:
        assert not (folder / "manifest.json").exists()
    other.save(folder)
    assert sorted(path.suffix for path in folder.iterdir()) == [".html", ".json", ".safetensors"]


def test_runs_that_save_to_one_folder_leave_one_whole_model_for_a_reader_at_any_time(model, other, tmp_path):
    folder, expected = tmp_path / "model", [one.predict(POSTS) for one in (model, other)]

    def save_and_read(one):
        one.save(folder)
        return eg.load(folder).predict(POSTS)

    with ThreadPoolExecutor(4) as pool:
        assert all(found in expected for found in pool.map(save_and_read, [model, other] * 8))
    assert (folder / "report.html").read_text("utf-8") == eg.load(folder).report
    assert len(list(tmp_path.rglob("*"))) == 4


def test_cut_weights_get_a_message(folder):
    weights = next(folder.glob("*.safetensors"))
    weights.write_bytes(weights.read_bytes()[:-10])
    with pytest.raises(eg.InputError, match="cut short"):
        eg.load(folder)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('format": 2', 'format": 3', "Upgrade emojigraph"), ('"neutral"', '"other"', "edited"), ("}", "", "no readable")],
)
def test_a_newer_or_edited_manifest_gets_a_message(folder, old, new, message):
    manifest = folder / "manifest.json"
    manifest.write_text(manifest.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(eg.InputError, match=message):
        eg.load(folder)


def test_a_typo_gets_a_suggestion(folder):
    with pytest.raises(eg.InputError, match=r"Did you mean .*model\?"):
        eg.load(folder.with_name("modle"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(path.read_bytes()[:500]),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(b"\xff\0" * 100),
        lambda path: path.write_bytes(path.read_bytes().replace(b'"model"', b'"mode1"')),
        lambda path: path.write_text('{"emojigraph_format": 1, "files": ["notes.txt"]}'),
        Path.unlink,
    ],
)
def test_training_again_mends_a_damaged_manifest(folder, other, damage):
    damage(folder / "manifest.json")
    (folder / "notes.txt").write_text("mine")
    other.save(folder)
    assert eg.load(folder).classes == other.classes
    assert sorted(path.suffix for path in folder.iterdir()) == [".html", ".json", ".safetensors", ".txt"]


@pytest.mark.skipif(sys.platform == "win32", reason="modes are POSIX's")
def test_private_files_stay_private_when_a_model_is_saved_over(folder, other, monkeypatch):
    for path in folder.iterdir():
        path.chmod(0o644 if path.suffix == ".html" else 0o600)
    write, staged = Path.write_bytes, set()
    monkeypatch.setattr(
        Path, "write_bytes", lambda path, data: (staged.add(path.parent.stat().st_mode), write(path, data))
    )
    other.save(folder)
    modes = {path.suffix: path.stat().st_mode & 0o777 for path in folder.iterdir()}
    assert modes == {".html": 0o644, ".json": 0o600, ".safetensors": 0o600} and {m & 0o777 for m in staged} == {0o700}


def test_an_edited_report_is_kept_when_the_model_is_saved_over(model, tmp_path):
    for edit in (b"", b"my notes"):
        model.save(tmp_path)
        with (tmp_path / "report.html").open("ab") as report:
            report.write(edit)
        model.save(tmp_path)
        assert [page.read_bytes()[-8:] for page in tmp_path.glob("report-*.html")] == [edit] * bool(edit)
