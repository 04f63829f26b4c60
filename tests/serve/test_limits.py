"""10,000 posts or 10 MB a request, once unpacked, in a few hundred megabytes of memory."""

import gzip
import io
import json
import re
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from samples import noise

import emojigraph as eg

FILE = "/v1/models/sentiment-fast/file?to=parquet"
LONG = "a long day " * 2700


def post(port, path, body):
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        data = json.dumps(body) if isinstance(body, dict) else body
        connection.request("POST", path, data, {"Content-Type": "application/json"})
        response = connection.getresponse()
        return response.status, response.read()


def stays_small(server):
    if sys.platform != "linux":
        return True
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]) < 600_000


def parquet(columns, **options):
    pq.write_table(pa.table(columns), data := io.BytesIO(), compression="zstd", **options)
    return data.getvalue()


def workbook(texts, far=None):
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        (sheet := book.add_worksheet()).write_column(0, 0, ["text", *texts])
        if far:
            sheet.write(far, "stray")
    return data.getvalue()


def copies(value, count=10_000):
    return pa.DictionaryArray.from_arrays(np.zeros(count, np.int32), [value])


def one_list(items):
    return {"text": ["a day"], "items": pa.ListArray.from_arrays([0, len(items)], items)}


DELTA = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
TOO_LARGE = {
    "one text": lambda: parquet({"text": copies(LONG)}, store_schema=False),
    "one category": lambda: parquet({"text": copies(LONG)}),
    "shared prefixes": lambda: parquet({"text": [LONG] * 4000}, **DELTA),
    "compressed": lambda: parquet({"text": [f"{i}{LONG}" for i in range(400)]}),
    "rows": lambda: parquet({"text": copies("a", 3_000_000)}),
    "nulls": lambda: parquet({"text": copies("a")} | {f"c{i}": pa.nulls(10_000, pa.int64()) for i in range(500)}),
    "long list": lambda: parquet(one_list(pa.array(np.zeros(5_000_000, np.int8)))),
    "list of one text": lambda: parquet(one_list(copies(LONG)), store_schema=False),
    "struct": lambda: parquet({"post": pa.StructArray.from_arrays([copies(LONG)], ["text"])}),
    "gzipped Parquet": lambda: gzip.compress(parquet({"text": copies(LONG)})),
    "gzip": lambda: gzip.compress("\n".join(["text", *[LONG] * 350]).encode()),
    "workbook of one text": lambda: workbook([LONG] * 400),
    "workbook": lambda: workbook(f"{i}{LONG}" for i in range(400)),
    "far cell": lambda: workbook(["a day"], "XFD1048576"),
}
WITHIN = {
    "Parquet": lambda texts: parquet({"text": texts, "tags": [["a", "b"]] * len(texts)}, row_group_size=1000),
    "delta": lambda texts: parquet({"text": texts}, **DELTA),
    "polars": lambda texts: (pl.DataFrame({"text": texts}).write_parquet(data := io.BytesIO()), data.getvalue())[1],
    "gzip": lambda texts: gzip.compress("\n".join(["text", *texts]).encode()),
    "xlsx": workbook,
}


def test_a_file_that_unpacks_to_too_much_is_refused(own_server):
    for name, make in TOO_LARGE.items():
        status, answer = post(own_server.port, FILE, make())
        assert status == 413 and re.search(rb"10 MB|10,000 posts|stray", answer), name
        assert stays_small(own_server), name


@pytest.mark.parametrize("name", WITHIN)
def test_a_file_near_both_limits_is_answered(port, name):
    texts = [f"{text} {'so good ' * 90}day" for text in noise(10_000)]
    status, answer = post(port, FILE, WITHIN[name](texts))
    assert status == 200 and pl.read_parquet(answer)["text"].to_list() == texts


@pytest.mark.parametrize("damage", [lambda data: data[:-20], lambda data: data[:-60] + b"\xff" * 52 + data[-8:]])
def test_a_damaged_parquet_file_is_called_so(port, damage):
    status, answer = post(port, FILE, damage(parquet({"text": ["a day"]})))
    assert status == 422 and b"damaged" in answer


def test_requests_at_the_limit_take_little_memory(own_server):
    texts = [f"{i} {'a lovely day ' * 75}" for i in range(10_000)]
    status, answer = post(own_server.port, "/v1/tokenize", {"texts": texts})
    assert status == 200 and answer.count(b'"emojis"') == len(texts)
    status, answer = post(own_server.port, "/v1/models/sentiment-fast/predict", {"texts": texts})
    assert status == 200 and len(json.loads(answer)["predictions"]) == len(texts)
    mistyped = {"texts": ["a"], "columns": {"title": [[]] * 1_000_000}}
    assert post(own_server.port, "/v1/models/sentiment/predict", mistyped)[0] == 422
    assert stays_small(own_server)


def test_an_answer_in_parts_is_the_librarys(port):
    texts = ["", '#a "b"\\ \n#c 😀😀' * 900, *(f"{text} 🍰" for text in noise(3000))]
    posts = json.loads(post(port, "/v1/tokenize", {"texts": texts})[1])["posts"]
    for found, own in zip(posts, eg.tokenize(texts), strict=True):
        tokens = [dict(zip(("text", "kind", "start", "end"), token, strict=False)) for token in own.tokens]
        assert found == {"emojis": own.emojis, "hashtags": own.hashtags, "tokens": tokens}
    assert post(port, "/v1/tokenize", {"texts": []}) == (200, b'{"posts":[]}')
