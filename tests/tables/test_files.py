import csv
import gzip
import io
import json

import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings, strategies as st

import emojigraph as eg

TEXTS = ['今天的蛋糕很好吃, "真的"🍰', "two\nlines; here", "=1+1 is what?", "又下雨了，不想出门上班"]
LIKES = [12, 0, None, 45000]
ROWS = [
    ["id", "正文", "点赞数"],
    *([str(10**18 + i), t, "" if n is None else str(n)] for i, (t, n) in enumerate(zip(TEXTS, LIKES, strict=True))),
]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def delimited(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(rows):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
        for cell in book.active[book.active.max_row]:
            cell.data_type = "s" if cell.value else cell.data_type
    book.save(data)
    return data.getvalue()


def parquet():
    data = io.BytesIO()
    pl.DataFrame(RECORDS).write_parquet(data)
    return data.getvalue()


SAME = {
    "clean.csv": delimited(),
    "bom.csv": delimited().encode("utf-8-sig"),
    "gb18030.csv": delimited().encode("gb18030"),
    "excel-unicode.txt": delimited(delimiter="\t").encode("utf-16"),
    "semicolons.CSV": delimited(delimiter=";"),
    "pipes.csv": delimited(delimiter="|", quoting=csv.QUOTE_ALL),
    "old-mac.csv": delimited().replace("\r\n", "\r"),
    "declared.csv": "sep=;\n" + delimited(delimiter=";"),
    "titles.csv": delimited([["My export"], ["Exported", "2024-01-01"], [], *ROWS]),
    "gaps.csv": delimited([*ROWS[:2], [], ["", "", ""], ROWS[0], *ROWS[2:], [" "], []]),
    "totals.csv": delimited([*ROWS, ["Total", "", "45012"]]),
    "trailing.csv": delimited([[*row, ""] for row in ROWS]),
    "packed.csv.gz": gzip.compress(delimited().encode()),
    "array.json": json.dumps(RECORDS, indent=1),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "lines-misnamed.json": "\n".join(map(json.dumps, RECORDS)),
    "wrapped.json": json.dumps({"caption": "a video", "data": {"items": RECORDS}}),
    "api.json": json.dumps({"data": RECORDS, "includes": {"users": [{"description": "a bio"}] * 9}}),
    "lines.txt": "\n".join(map(json.dumps, RECORDS)),
    "joined.csv": delimited(ROWS[:2]) + "\ufeff" + delimited([["ID", *ROWS[0][1:]], *ROWS[2:]], quoting=csv.QUOTE_ALL),
    "pages.jsonl": "\n".join(json.dumps({"data": page, "meta": {}}) for page in (RECORDS[:3], RECORDS[3:])),
    "archive.js": "window.YTD.tweets.part0 = " + json.dumps([{"tweet": record} for record in RECORDS]),
    "pandas.json": pd.DataFrame(RECORDS).to_json(),
    "pandas-index.json": pd.DataFrame(RECORDS).to_json(orient="index"),
    "pandas-split.json": pd.DataFrame(RECORDS).to_json(orient="split"),
    "table.parquet": parquet(),
    "book.xlsx": workbook([["My export"], [], *ROWS]),
}


def write(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize("name", SAME)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, name):
    frame = eg.read(write(tmp_path, name, SAME[name]))
    assert (frame["text"].to_list(), frame["likes"].to_list()) == (TEXTS, LIKES)
    assert frame["tweet.id" if name == "archive.js" else "id"].to_list() == [row[0] for row in ROWS[1:]]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.text(st.sampled_from(list('ab 好😀,;|\t"\n\u2028#{[')), max_size=12), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
)
def test_any_texts_survive_a_round_trip(tmp_path_factory, texts, separator):
    rows = [["text", "likes"], *([text, i] for i, text in enumerate(texts))]
    folder = tmp_path_factory.getbasetemp()
    for name, content in (
        ("a.csv", delimited(rows, delimiter=separator)),
        ("a.json", json.dumps([{"text": t} for t in texts])),
    ):
        assert eg.read(write(folder, name, content))["text"].to_list() == texts


def test_skipped_rows_are_named_and_the_others_keep_their_numbers(tmp_path, run):
    result = run("tokenize", write(tmp_path, "gaps.csv", SAME["gaps.csv"]))
    assert [json.loads(line)["row"] for line in result.out.splitlines()] == [1, 5, 6, 7]
    assert "Skipped 2 rows (2, 3): empty" in result.err and "Skipped row 4: the header again" in result.err


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("posts.txt", "[doge] one, two\n\nthree, four\n", ["[doge] one, two", "", "three, four"]),
        ("posts.txt", "nice, comment\nwell, yes\n", ["nice, comment", "well, yes"]),
        ("one.csv", 'text\nwell, yes\n""\n"a, b"\n', ["well, yes", "", "a, b"]),
        ("bare.csv", "what a lovely day,1\nthis is awful,0\n", ["what a lovely day", "this is awful"]),
        (
            "bare.csv",
            "pos,今天天气真好啊\nneg,今天又堵车了唉\npos,这家店真不错\n",
            ["今天天气真好啊", "今天又堵车了唉", "这家店真不错"],
        ),
        ("bare.csv", "great day 😀\nawful day\n", ["great day 😀", "awful day"]),
        (
            "odd.csv",
            "kind,words\ncomment,what a lovely day\ncomment,this is awful\n",
            ["what a lovely day", "this is awful"],
        ),
        ("raw.tsv", 'text\tlabel\n"Hi she said\ta\nthat is 5"\tb\n', ['"Hi she said', 'that is 5"']),
        ("raw.tsv", 'id\ttext\n1\t"Hi"\n2\tsay "hi" ok\n3\t"hi" ok\n', ['"Hi"', 'say "hi" ok', '"hi" ok']),
        ("spaced.csv", 'id, text\n1, "a, b"\n2, c\n', ["a, b", "c"]),
        ("cut.jsonl", '{"text": "a \\ud83c"}\n{"text": null}\n{"text": 7}', ["a \ufffd", "", "7"]),
        ("strings.json", '["a", "b"]', ["a", "b"]),
    ],
)
def test_the_text_is_found(tmp_path, name, content, texts):
    assert eg.read(write(tmp_path, name, content))["text"].to_list() == texts


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "text,likes\n", "no rows"),
        ("a.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "binary"),
        ("a.csv", 'text,likes\nfine,1\n"cut off he', "cut off"),
        ("a.csv", "text,likes,author\nfine,1,a\ncut of", "cut off"),
        ("a.csv", "text\n今天的蛋糕很好吃".encode()[:-1], "cut off"),
        ("a.csv", "text,likes\nfine,1\nwell, yes,2\n", "row 2: 3 cells under 2 columns"),
        ("a.csv", "a,b\nwhat a lovely day,and this one too\nthis is awful,and so is this\n", "--text: a, b"),
        ("a.json", json.dumps(RECORDS)[:-30], "cut off"),
        ("a.jsonl", '{"text": "a"}\n{"text": oops}\n', "line 2"),
        ("a.csv", "<!DOCTYPE html><p>Sign in</p>", "web page"),
        ("a.json", "[]", "no records"),
        ("a.parquet", parquet()[:-20], "cut-off"),
        ("a.xlsx", workbook(ROWS)[:-40], "cut off"),
        ("a.csv.gz", SAME["packed.csv.gz"][:-9], "cut-off"),
        ("a.csv.gz", gzip.compress(b"a\n" * 30_000_000), "unpacks to"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_bad_file_gets_a_message_that_names_it_and_the_cause(tmp_path, name, content, message):
    with pytest.raises(eg.InputError, match=f"{name}.*{message}"):
        eg.read(write(tmp_path, name, content))


def test_several_files_line_up_by_role(tmp_path):
    paths = [write(tmp_path, "a.csv", delimited()), write(tmp_path, "b.json", '[{"full_text": "hi", "like_count": 3}]')]
    frame = eg.read(paths)
    assert (frame["text"].to_list(), frame["likes"].to_list()) == ([*TEXTS, "hi"], [*LIKES, 3])


def test_several_files_line_up_names_that_differ_in_case(tmp_path):
    paths = [write(tmp_path, "a.csv", "text,mood\nhi,good\n"), write(tmp_path, "b.csv", "Text,Mood \nho,bad\n")]
    assert eg.read(paths)["mood"].to_list() == ["good", "bad"]
