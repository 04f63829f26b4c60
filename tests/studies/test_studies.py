import csv
import re
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from samples import QUICK, SAMPLE, coin, noise, topical
from scipy import stats
from tiny import tiny_backbone

import emojigraph as eg
from emojigraph.analysis.evaluation import Answers
from emojigraph.analysis.groups import Groups
from emojigraph.encoders.inputs import Inputs
from emojigraph.models.target import Target
from emojigraph.pretraining.run import pretrain
from emojigraph.studies import runs
from emojigraph.studies.results import Measured
from emojigraph.text.lexicon import Lexicon
from emojigraph.training.examples import Examples

SIDES = coin(240)
ONLY_EMOJIS_TELL = pl.DataFrame(
    {
        "text": [
            f"{text} {'😍🥰' if side == 'heads' else '😡🤬'}" for text, side in zip(noise(240), SIDES, strict=True)
        ],
        "side": SIDES,
    }
)


def scores(table):
    return dict(zip(table["variant"], table["score"], strict=True))


def test_baselines_tell_kept_emojis_from_removed_ones(run, tmp_path):
    ONLY_EMOJIS_TELL.write_csv(tmp_path / "posts.csv")
    options = ["--target", "side", "--runs", 2, "--steps", 2, "--labels", "30,all,9000", "-o", tmp_path / "study"]
    result = run("study", "baselines", tmp_path / "posts.csv", *options)
    assert result.status == 0 and "emoji2vec" in result.out
    with (tmp_path / "study/results.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 22 and {"variant", "score", "precision", "recall", "spread", "p_value"} < set(rows[0])
    full = {row["variant"]: row for row in rows if row["labels"] == "192"}
    assert all(float(full[name]["score"]) < 0.7 for name in ("emojis removed", "emoji predictor"))
    assert all(
        float(full[name]["score"]) > 0.9 for name in ("random 1", "co-occurrence", "default recipe", "from base")
    )
    assert float(full["emojis removed"]["bootstrap_p"]) < 0.01 < float(full["random 1"]["bootstrap_p"])
    page = (tmp_path / "study/report.html").read_text("utf-8")
    shown = re.findall(r"<tr><td>(.*?)</td><td><b>(.*?)</b>", page)[:11]
    assert dict(shown) == {name: f"{float(row['score']):.3f}" for name, row in full.items()}
    assert sorted(shown, key=lambda row: -float(row[1])) == shown
    assert f"“{shown[0][0]}” scores best, at 1.000. Its lead could be chance" in page and "Learning curves" in page
    assert all(f"<dt>{name}</dt>" in page for name in full)


def test_baselines_run_on_real_words_and_a_study_says_what_could_mislead(tmp_path, caplog):
    assert (
        len(eg.study("baselines", eg.read(SAMPLE).head(150), "sentiment", output=tmp_path, runs=1, steps=1, labels=20))
        == 11
    )
    assert "no emojis" not in caplog.text and "One run" in caplog.text
    eg.study(
        "ablation",
        pl.DataFrame({"text": noise(30), "side": coin(30)}),
        "side",
        output=tmp_path,
        runs=1,
        recipe="default",
    )
    assert "see no emojis" in caplog.text and "Only 6 posts" in (tmp_path / "report.html").read_text("utf-8")


def test_baselines_run_for_each_backbone_and_take_a_file_of_vectors(tmp_path):
    eg.load("base").export(tmp_path / "vectors.txt")
    backbones = [tiny_backbone(tmp_path, family) for family in ("bert", "gpt2")]
    options = {"backbone": backbones, "vectors": tmp_path / "vectors.txt", "runs": 1, "steps": 1, "labels": 40}
    table = eg.study("baselines", topical(100), "topic", output=tmp_path / "study", **options)
    assert table.group_by("backbone").len()["len"].to_list() == [11, 11]
    assert table.filter(variant="emoji2vec")["score"].min() > 0.8 and table["p_value"].null_count() == 22
    assert (tmp_path / "study/report.html").read_text("utf-8").count('class="map"') >= 16


def test_as_published_pretrains_once_and_for_the_papers_steps(tmp_path, monkeypatch):
    recipes = []

    def briefly(terms, recipe, *others):
        recipes.append(recipe)
        return pretrain(terms, QUICK)

    monkeypatch.setattr(runs, "pretrain", briefly)
    eg.study("ablation", ONLY_EMOJIS_TELL, "side", output=tmp_path, runs=2, as_published=True)
    assert [(recipe.steps, recipe.seed) for recipe in recipes] == [(15_000, 0)] * 7


def test_the_papers_loss_has_hard_bands_and_weights_that_are_the_inverse_counts():
    target = Target("popularity", "likes", "likes", ("low", "medium", "high"), (10.0, 20.0))
    likes = pl.Series([9] * 90 + [19] * 9 + [20])
    examples = Examples.of(Inputs.of(pl.Series(noise(100)), Lexicon()), target, likes)
    np.testing.assert_allclose(examples.as_in_paper().weighted.sum(0), 100 / 3, rtol=1e-5)
    assert (examples.as_in_paper().weighted > 0).sum() == 100 < (examples.weighted > 0).sum()


def test_an_interrupted_study_goes_on_and_other_data_is_not_served_from_its_cache(tmp_path, monkeypatch):
    def ablation(posts, folder):
        return eg.study("ablation", posts, "topic", output=tmp_path / folder, runs=1, steps=2, recipe="default")

    whole, fitted, real = ablation(topical(60), "whole"), [], runs.Run.scores

    def counted(run, data, variant, labels):
        fitted.append(variant.name)
        if len(fitted) == 4:
            raise KeyboardInterrupt
        return real(run, data, variant, labels)

    monkeypatch.setattr(runs.Run, "scores", counted)
    with pytest.raises(KeyboardInterrupt):
        ablation(topical(60), "broken")
    assert ablation(topical(60), "broken").equals(whole) and len(fitted) == 8 and len(whole) == 7
    ablation(topical(60, seed=1), "broken")
    assert len(fitted) == 15


@pytest.mark.parametrize("pair", [("[哈哈]", "[允悲]"), ("😍", "😭"), (":)", ":(")])
def test_only_the_emoticon_lexicon_lets_the_study_see_an_emoji_of_any_kind(pair, tmp_path):
    texts = [f"{text} {pair[side == 'heads']}" for text, side in zip(noise(240, length=2), SIDES, strict=True)]
    found = scores(eg.study("lexicons", pl.DataFrame({"text": texts, "side": SIDES}), "side", output=tmp_path, runs=1))
    assert len(found) == 24
    assert (
        max(found["neither, SVM"], found["slang, SVM"]) < 0.7 < 0.9 < min(found["emoticons, SVM"], found["both, SVM"])
    )


def test_features_leaves_out_each_block_and_scores_each_model(tmp_path):
    found = scores(eg.study("features", SAMPLE, "sentiment", output=tmp_path, runs=1))
    assert len(found) == 14 and len(set(found.values())) > 2 and "without parts_of_speech" in found
    assert min(found["vote"], found["combined model"], found["feature model"]) > 0.5


def test_rankers_gives_the_papers_three_rows(tmp_path):
    table = eg.study("rankers", topical(200), "topic", task="ranking", output=tmp_path, runs=1, metric="map@3")
    assert list(scores(table)) == ["pointwise", "pairwise", "lightgbm"] and table["score"].min() > 0.9


def test_the_t_test_is_over_runs_and_the_bootstrap_over_rows():
    """Two variants err on different rows. Each run repeats that, which fools the t-test alone."""
    truth = np.eye(2, dtype=bool)[np.arange(100) % 2]
    answers = Answers(truth, ("a", "b"), Groups(np.arange(100), None), ranked=False)

    def measured(wrong_runs):
        return Measured(
            answers, "accuracy", [1.0 * (truth ^ np.isin(np.arange(100), rows)[:, None]) for rows in wrong_runs]
        )

    one, other = ([range(start, start + count + i % 2) for i in range(6)] for start, count in ((0, 20), (50, 24)))
    row = measured(one).beside(measured(other))
    expected = stats.ttest_ind(*([1 - len(rows) / 100 for rows in part] for part in (one, other)), equal_var=False)
    assert row["p_value"] == round(expected.pvalue, 4) < 0.001 and row["bootstrap_p"] > 0.3
    assert row["difference"] == 0.04 and row["score"] == row["recall"] == 0.795


@pytest.mark.parametrize(
    ("name", "options", "hint"),
    [
        ("baseline", {}, "Choose from: baselines"),
        ("rankers", {}, "--task ranking"),
        ("ablation", {"labels": "100,half"}, "100,500,all"),
        ("ablation", {"metric": "map@3"}, "weighted_f1"),
        ("ablation", {"reference": "best"}, "without post"),
    ],
)
def test_a_mistake_is_told_before_any_work(name, options, hint, tmp_path):
    with pytest.raises(eg.InputError, match=hint):
        eg.study(name, topical(40), "topic", output=tmp_path, **options)
    assert not list(tmp_path.iterdir())


def test_a_users_own_results_are_not_overwritten(tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(eg.InputError, match="exists"):
        eg.study("ablation", topical(40), "topic", output=tmp_path)
    assert (tmp_path / "results.csv").read_text() == "mine"


def test_the_studies_load_without_the_transformers_extra():
    code = "import sys; sys.modules.update(transformers=None, tokenizers=None); import emojigraph.reports.study"
    subprocess.run([sys.executable, "-c", code], check=True)
