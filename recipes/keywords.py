"""Rebuild the emoji keywords from the npm package emojibase-data, which carries Unicode's CLDR annotations.

npm pack emojibase-data && tar xzf emojibase-data-*.tgz && python scripts/keywords.py package
"""

import json
import sys
from pathlib import Path

from emojigraph.text import catalogue

HEAD = """\
# Each emoji's subgroup and its English and Chinese keywords, from CLDR by way of emojibase-data {version} (MIT).
# Copyright Unicode, Inc. Distributed under the Unicode License v3: https://www.unicode.org/license.txt
"""


def main(package: Path) -> None:
    def load(name):
        return json.loads((package / name).read_text("utf-8"))

    subgroups = load("meta/groups.json")["subgroups"]
    chinese = {item["hexcode"]: item.get("tags", []) for item in load("zh/data.json")}
    lines = [
        "\t".join(
            [
                catalogue.untoned(item["emoji"]),
                subgroups[str(item["subgroup"])],
                ", ".join(item.get("tags", [])),
                ", ".join(chinese.get(item["hexcode"], [])),
            ]
        )
        for item in load("en/data.json")
        if "subgroup" in item
    ]
    path = Path(catalogue.__file__).parent / "data/keywords.tsv"
    path.write_text(HEAD.format(version=load("package.json")["version"]) + "\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
