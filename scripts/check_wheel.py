"""Build the wheel, install it alone in an empty environment, and use it from outside the checkout."""

import json
import os
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MOST_BYTES = 55_000_000


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", folder, ROOT], check=True)
        [wheel] = folder.glob("*.whl")
        source = ROOT / "src"
        wanted = {
            p.relative_to(source).as_posix()
            for p in source.rglob("*")
            if p.is_file() and p.parent.name != "__pycache__"
        }
        assert not (missing := wanted - set(zipfile.ZipFile(wheel).namelist())), missing
        assert wheel.stat().st_size < MOST_BYTES

        venv.create(folder / "env")
        programs = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
        install = [sys.executable, "-m", "pip", "--python", folder / "env", "install", "--quiet", "--no-compile", wheel]
        subprocess.run(install, check=True)

        def run(*arguments, status=0):
            command = [programs / "emojigraph", *arguments]
            done = subprocess.run(command, input="this printer 🤬", cwd=folder, capture_output=True, encoding="utf-8")
            assert done.returncode == status, done.stderr
            return done.stderr if status else done.stdout

        posts, fixture = ROOT / "examples/posts.csv", ROOT / "tests/storage/format1/popularity"
        assert subprocess.run([programs / "python", "-c", "import torch"], capture_output=True).returncode
        assert run("--version").split() == ["emojigraph", wheel.name.split("-")[1]]
        assert json.loads(run("tokenize"))["emojis"] == ["🤬"]
        assert json.loads(run("predict", "sentiment"))["label"] == "negative"
        assert len(run("predict", fixture, posts).splitlines()) == 480
        run("predict", "emoji", posts, "-o", "out.xlsx")
        assert json.loads(run("inspect", "out.xlsx", "--json"))["rows"] == 480
        run("report", posts, "-o", "report.html")
        for extra, arguments in {
            "train": ["train", posts, "--target", "likes", "-o", "model"],
            "studies": ["study", "baselines", posts, "--target", "likes", "-o", "study"],
            "serve": ["serve"],
            "ray": ["tokenize", "--ray", "local"],
        }.items():
            [hint] = run(*arguments, status=2).splitlines()
            assert f"emojigraph[{extra}]" in hint, hint
        print(f"{wheel.name} works on its own.")


if __name__ == "__main__":
    main()
