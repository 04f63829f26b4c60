import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from tiny import tiny_backbone

import emojigraph as eg
from emojigraph.models.loading import cards

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    """A page's code. A tiny model stands in for the one that it would download."""
    code = "".join(re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S))
    name = "google-bert/bert-base-uncased"
    return code.replace(name, Path(tiny_backbone(Path.cwd(), "bert")).as_posix()) if name in code else code


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [page for page in PAGES if b"```python" in page.read_bytes()], ids=lambda p: p.name)
def test_a_pages_python_runs(page, clone):
    exec(blocks(page, "python"), {})


@pytest.mark.parametrize("page", [ROOT / "README.md", ROOT / "docs/guide.md"], ids=lambda page: page.name)
def test_a_pages_commands_run(page, clone, run):
    with ExitStack() as stack:
        for words in (shlex.split(line, comments=True) for line in blocks(page, "sh").splitlines()):
            stdin, words = (words[1].encode(), words[3:]) if words[0] == "echo" else (b"", words)
            if words[1] == "serve":
                command = [sys.executable, "-m", *words, "--port", "0"]
                server = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8"))
                stack.callback(server.terminate)
                address = re.search(r"http://(\S+)/", server.stderr.readline())[1]
            elif words[0] == "curl" and shutil.which("curl"):
                words = [word.replace("localhost:8000", address) for word in words]
                assert b'"label":"negative"' in subprocess.check_output([*words, "--noproxy", "*"])
            elif words[0] == "emojigraph":
                result = run(*words[1:], stdin=stdin)
                assert result.status == 0, result.err


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    text = re.sub(r"`[^`]*`", "", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


def test_the_model_cards_page_has_each_shipped_card():
    page = " ".join((ROOT / "docs/cards.md").read_text("utf-8").split())
    for name in cards():
        card = eg.load(name).card
        scores = [card["score"]] if isinstance(card["score"], str) else card["score"]
        assert all(line in page for line in [*scores, *card["limits"]]), name
