import json
import shutil
from pathlib import Path

import pytest
from samples import QUICK, SAMPLE

import emojigraph as eg

POSTS = ["so good 😍", "又堵车了[怒]", ""]


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "model")


@pytest.fixture(scope="module")
def other():
    return eg.train(SAMPLE, "likes", recipe=QUICK)


def test_a_loaded_model_is_the_saved_one(model, saved):
    loaded = eg.load(saved)
    assert loaded.predict(POSTS) == model.predict(POSTS)
    assert (loaded.held_out, loaded.report) == (model.held_out, model.report)


def test_a_folder_holds_json_safetensors_and_the_report(saved):
    assert sorted(path.suffix for path in saved.iterdir()) == [".html", ".json", ".safetensors"]
    manifest = json.loads((saved / "manifest.json").read_bytes())
    assert manifest["emojigraph_format"] == 1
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


@pytest.mark.parametrize(("method", "calls"), [(m, n) for m in ("write_bytes", "replace") for n in range(3)])
def test_a_save_that_dies_at_any_point_leaves_the_old_model(model, other, folder, monkeypatch, method, calls):
    real, remaining = getattr(Path, method), iter(range(calls))

    def failing(*arguments):
        if next(remaining, None) is None:
            raise OSError(28, "No space left on device")
        return real(*arguments)

    monkeypatch.setattr(Path, method, failing)
    with pytest.raises(OSError, match="No space"):
        other.save(folder)
    loaded = eg.load(folder)
    assert (loaded.predict(POSTS), loaded.report) == (model.predict(POSTS), model.report)


def test_cut_weights_get_a_message(folder):
    weights = next(folder.glob("*.safetensors"))
    weights.write_bytes(weights.read_bytes()[:-10])
    with pytest.raises(eg.InputError, match="cut short"):
        eg.load(folder)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('format": 1', 'format": 2', "Upgrade emojigraph"), ('"neutral"', '"other"', "edited"), ("}", "", "no readable")],
)
def test_a_newer_or_edited_manifest_gets_a_message(folder, old, new, message):
    manifest = folder / "manifest.json"
    manifest.write_text(manifest.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(eg.InputError, match=message):
        eg.load(folder)


def test_a_typo_gets_a_suggestion(folder):
    with pytest.raises(eg.InputError, match=r"Did you mean .*model\?"):
        eg.load(folder.with_name("modle"))
