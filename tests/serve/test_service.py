import gzip
import io
import json
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import polars as pl
import pytest
import uvicorn
from samples import SAMPLE, noise

import emojigraph as eg
from emojigraph.serve.app import create_app

PREDICT = "/v1/models/sentiment/predict"


def call(port, path, body=None, headers=()):
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        data = json.dumps(body) if isinstance(body, dict | list) else body
        connection.request(
            "GET" if body is None else "POST", path, data, {"Content-Type": "application/json"} | dict(headers)
        )
        response = connection.getresponse()
        content = response.read()
        return response.status, json.loads(content) if "json" in response.getheader("Content-Type") else content


def test_each_route_answers_as_the_library_does(port, model):
    texts = ["this printer 🤬", "", "cut \ud83c", str(SAMPLE)]
    assert call(port, "/v1/models/model/predict", {"texts": texts}) == (200, {"predictions": model.predict(texts)})
    assert call(port, "/v1/models/model/explain", {"text": str(SAMPLE)})[1] == model.explain([str(SAMPLE)])
    assert call(port, "/v1/tokenize", {"texts": ["a 🍰 #b"]})[1]["posts"][0]["emojis"] == ["🍰"]
    found = call(port, "/v1/models/sentiment/similar", {"token": "😭", "top": 2})[1]["neighbours"]
    assert [tuple(neighbour.values()) for neighbour in found] == eg.load("base").similar("😭", 2)
    assert (
        len(call(port, "/v1/models/gif/predict", {"texts": ["wow"], "top": 3})[1]["predictions"][0]["categories"]) == 3
    )
    assert (
        call(port, PREDICT, {"texts": ["it is"], "columns": {"title": ["awful 😡"]}})[1]["predictions"][0]["label"]
        == "negative"
    )
    assert call(port, PREDICT, {"texts": []}) == (200, {"predictions": []})
    assert "/v1/models/{name}/explain" in call(port, "/openapi.json")[1]["paths"]


def test_requests_that_wait_together_each_get_their_own_answers(port):
    requests = [noise(1 + i % 3, seed=i) for i in range(60)]
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda texts: call(port, PREDICT, {"texts": texts})[1]["predictions"], requests))
    model = eg.load("sentiment")
    for texts, found in zip(requests, answers, strict=True):
        assert [p["probabilities"] for p in found] == [
            pytest.approx(p.probabilities, abs=1e-5) for p in model.predict(texts)
        ]


@pytest.mark.parametrize(
    ("path", "body", "status", "told"),
    [
        (PREDICT, '{"texts": ["a"', 400, "not JSON"),
        (PREDICT, b'{"texts": ["\xff"]}', 400, "parsing"),
        (PREDICT, "[" * 100_000, 400, ""),
        (PREDICT, ["a"], 422, "JSON object"),
        (PREDICT, {"text": "a"}, 422, "texts"),
        (PREDICT, {"texts": ["a", 3]}, 422, "texts.1"),
        (PREDICT, {"texts": ["a"], "\ud800": 1}, 422, ""),
        (PREDICT, {"texts": ["a"], "columns": {"reply": []}}, 422, "one value for each"),
        (PREDICT, {"texts": ["a"], "columns": {"titel": ["b"]}}, 422, "text, title"),
        ("/v1/models/sentiment/file?format=xlsx", b"text\na", 422, "filename, size, text"),
        ("/v1/report?filename=a&filename=b&size=3", b"text\na", 422, "one size for each"),
        ("/v1/report?by=brand", b"text\na", 422, 'no column "brand"'),
        ("/v1/report?filename=a&filename=b&size=12005&size=12005", (b"text\n" + b"a\n" * 6000) * 2, 413, "10,000"),
        (PREDICT, {"texts": ["a"]} | dict.fromkeys(range(2000)), 413, "1,000 fields"),
        (PREDICT, {"texts": ["a"] * 10_001}, 413, "10,000 posts"),
        (PREDICT, {"texts": ["a" * 100_001]}, 413, "100,000 characters"),
        ("/v1/models/sentimnet/predict", {"texts": ["a"]}, 404, "Choose from: model, "),
        ("/v1/models/..%2Fbase/predict", {"texts": ["a"]}, 404, ""),
        ("/v1/models/sentiment/explain", {"text": "a", "label": "odd"}, 422, "neutral"),
        ("/v1/models/sentiment/file", b"", 422, "empty"),
        ("/v1/models/sentiment/file", b"text\n" + b"a\n" * 10_001, 413, "10,000 posts"),
        ("/v1/models/sentiment/file", gzip.compress(b"a" * 60_000_000, 9), 413, "unpacks"),
    ],
    ids=lambda value: value if isinstance(value, int) else "",
)
def test_a_bad_request_gets_a_clear_refusal(port, path, body, status, told):
    found, answer = call(port, path, body)
    assert found == status and told in answer["detail"]


def test_an_oversized_request_is_refused_whether_or_not_it_says_so(port):
    assert call(port, PREDICT, b"", {"Content-Length": "10000001"})[0] == 413
    assert call(port, PREDICT, iter([b" " * 1_000_001] * 10))[0] == 413


def test_another_sites_page_cannot_call_it(port):
    assert call(port, "/health", headers={"Host": "site.invalid"})[0] == 403
    assert call(port, PREDICT, {"texts": []}, {"Origin": "http://site.invalid"})[0] == 403
    assert call(port, "/health", headers={"Host": f"localhost:{port}"})[1]["status"] == "ok"


def test_an_export_comes_back_with_predictions_and_its_posts_stay_text(port):
    data = "id,正文\n007,=SUM(A1) 气死了[怒]\n8,今天真开心\n".encode("gb18030")
    frame = pl.read_csv(io.BytesIO(call(port, "/v1/models/sentiment/file?filename=a.csv", data)[1]), infer_schema=False)
    assert frame.select("id", "正文", "label").rows() == [
        ("007", "'=SUM(A1) 气死了[怒]", "negative"),
        ("8", "今天真开心", "positive"),
    ]


def test_a_file_with_no_name_is_read_as_a_table_and_a_form_upload_is_refused(port):
    answer = call(port, "/v1/models/sentiment/file", b"id,feedback\n1,I love this thing a lot\n")[1]
    assert pl.read_csv(io.BytesIO(answer)).select("id", "label").rows() == [(1, "positive")]
    assert (
        call(port, "/v1/models/sentiment/file", b"--x", {"Content-Type": "multipart/form-data; boundary=x"})[0] == 415
    )


def test_a_slow_request_blocks_neither_health_nor_other_models(monkeypatch):
    started, released, slow = threading.Event(), threading.Event(), eg.load("humour")
    predict = type(slow).predict

    def held(model, *arguments):
        if model is slow:
            started.set()
            assert released.wait(20)
        return predict(model, *arguments)

    monkeypatch.setattr(type(slow), "predict", held)
    config = uvicorn.Config(
        create_app({"slow": slow, "sentiment": eg.load("sentiment")}, None), port=0, log_config=None
    )
    server, listener = uvicorn.Server(config), config.bind_socket()
    listener.listen()
    with ThreadPoolExecutor(2) as pool:
        pool.submit(server.run, [listener])
        try:
            port = listener.getsockname()[1]
            waiting = pool.submit(call, port, "/v1/models/slow/predict", {"texts": ["a"]})
            assert started.wait(20) and call(port, "/health")[0] == call(port, PREDICT, {"texts": ["a"]})[0] == 200
            assert not waiting.done()
        finally:
            released.set()
            server.should_exit = True
        assert waiting.result()[0] == 200


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_it_stops_cleanly_and_a_taken_port_is_explained(own_server, run):
    assert call(own_server.port, "/health")[0] == 200
    taken = run("serve", "--port", own_server.port)
    assert taken.status == 2 and "--port" in taken.err
    own_server.send_signal(signal.SIGTERM)
    assert own_server.wait(20) == 0 and own_server.stderr.read() == ""
