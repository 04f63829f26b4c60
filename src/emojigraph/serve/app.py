"""The routes. A request names a model that was loaded at the start, and never a path."""

import asyncio
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import orjson
import polars as pl
from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse, StreamingResponse
from fastapi.staticfiles import StaticFiles

from emojigraph.analysis.evaluation import TOP
from emojigraph.api import reading, reporting
from emojigraph.errors import InputError, TooLarge, out_of_memory
from emojigraph.models.model import Model
from emojigraph.serve import answers, bodies, offers, uploads
from emojigraph.serve.batching import Batcher
from emojigraph.serve.guard import MAX_BYTES, Guard
from emojigraph.tables import writers
from emojigraph.tables.reading import as_posts
from emojigraph.tables.table import Table
from emojigraph.text.batches import as_series, batches_of
from emojigraph.text.token_json import as_json

_STATIC = Path(__file__).parent / "static"
_JSON = "application/json"
_OWN_ASSETS_ONLY = {
    # A report has its styles inline, and the explorer frames it.
    "Content-Security-Policy": "default-src 'self'; img-src data:; style-src 'self' 'unsafe-inline'; frame-src blob:; "
    "frame-ancestors 'none'"
}
_BATCH_BYTES = 500_000  # of text; the work on it can take a hundred times as much
_TOKEN_BYTES = 100_000  # of text; its tokens can take sixty times as much as JSON


def _listed(name: str, chunks: Iterable[bytes], is_small: bool) -> Response:
    """An object that holds one list, from JSON lists of its items. A large one is sent as they come."""

    def pieces() -> Iterator[bytes]:
        start, end = orjson.dumps({name: [0]}).split(b"0")
        yield start
        yield from (b"," * bool(i) + chunk[1:-1] for i, chunk in enumerate(chunks))
        yield end

    return Response(b"".join(pieces()), media_type=_JSON) if is_small else StreamingResponse(pieces(), media_type=_JSON)


def _tokens(texts: pl.Series) -> bytes:
    return b"[%s]" % as_json(reading.tokenize(texts), [b"{"] * len(texts), b",")[:-1].tobytes()


def _batches(model: Model, table: Table) -> Iterable[Table]:
    """With hundreds of classes, the results outweigh the text."""
    return table.batches(min(_BATCH_BYTES, 50 * _BATCH_BYTES // len(model.classes)))


async def _refused(request: Request, error: Exception) -> Response:
    """One sentence that names the field, and does not echo the request."""
    if not isinstance(error, RequestValidationError):
        return JSONResponse({"detail": str(error)}, 413 if isinstance(error, TooLarge) else 422)
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return JSONResponse(
            {"detail": f"The body is not JSON: {first['ctx']['error']}, at character {first['loc'][1]}."}, 400
        )
    if place := ".".join(map(str, first["loc"][1:3])):
        return JSONResponse({"detail": f"{place[:100].encode(errors='replace').decode()}: {first['msg']}."}, 422)
    return JSONResponse({"detail": "Send a JSON object, with Content-Type: application/json. See /docs."}, 422)


async def _failed(request: Request, error: Exception) -> Response:
    if advice := out_of_memory(error):
        return JSONResponse({"detail": advice}, 503)
    raise error


async def _files_in(request: Request) -> bytes:
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(415, "Send the file's bytes as the whole body, as curl --data-binary @FILE does.")
    return await request.body()


def _for_files(answer: str) -> dict[str, Any]:
    body: dict[str, Any] = {"requestBody": {"content": {"application/octet-stream": {}}}}
    headers = "The headers X-Rows, X-Columns and X-Notes tell what was read and what was skipped, as JSON."
    return {"openapi_extra": body, "response_class": Response, "response_description": f"{answer} {headers}"}


def create_app(models: dict[str, Model], hosts: set[str] | None) -> FastAPI:
    """What takes time runs in threads, so that `/health` always answers."""
    app = FastAPI(title="emojigraph", version=version("emojigraph"), docs_url=None, redoc_url=None)
    app.add_middleware(Guard, hosts=hosts)
    for kind in (InputError, RequestValidationError):
        app.add_exception_handler(kind, _refused)
    for failure in (MemoryError, RuntimeError):
        app.add_exception_handler(failure, _failed)
    batchers = {name: Batcher(model) for name, model in models.items()}

    def named(name: str) -> Model:
        if name not in models:
            raise HTTPException(404, f'There is no model "{name[:100]}". Choose from: {", ".join(models)}.')
        return models[name]

    @app.post("/v1/models/{name}/predict", response_model=answers.Predictions)
    async def predict(name: str, body: bodies.Predict) -> Response:
        """Each text's label and probabilities, or its ranking."""
        model = named(name)
        model.reader.check_fields(body.columns)
        if body.top == TOP and not body.columns and Batcher.takes(body.texts):
            return Response(orjson.dumps({"predictions": await batchers[name].predict(body.texts)}), media_type=_JSON)

        def predicted() -> Response:
            batches = _batches(model, as_posts(body.posts(), model.reader.options))
            # All are made before any is sent, so that a late mistake is still a refusal.
            parts = [orjson.dumps(model.predict(batch, body.top)) for batch in batches]
            return _listed("predictions", parts, sum(map(len, parts)) < MAX_BYTES)

        return await asyncio.to_thread(predicted)

    @app.post("/v1/models/{name}/explain", response_model=answers.Explanation)
    def explain(name: str, body: bodies.Explain) -> Response:
        """What each word and emoji added to a prediction, and the prediction without the emojis."""
        named(name).reader.check_fields(body.columns)
        return JSONResponse(named(name).explain(body.post(), body.label))

    @app.post("/v1/models/{name}/similar", response_model=answers.Neighbours)
    def similar(name: str, body: bodies.Similar) -> Response:
        """The nearest emojis, then the nearest words, in the model's vectors."""
        return JSONResponse({"neighbours": [n._asdict() for n in named(name).embeddings.similar(body.token, body.top)]})

    @app.post("/v1/models/{name}/file", **_for_files("The input's columns and the predictions, as a file."))
    async def file(name: str, request: Request, query: Annotated[uploads.ToPredict, Query()]) -> Response:
        """The export in the body, given back with predictions."""
        model, data, suffix = named(name), await _files_in(request), f".{query.to}"

        def predicted() -> Response:
            table = query.read(data, query.options.over(model.reader.options))
            found = pl.concat(map(model.predict_frame, _batches(model, table)), how="diagonal_relaxed")
            content = writers.to_bytes(writers.with_predictions(table.original, found, suffix), suffix)
            headers = {"Content-Disposition": f'attachment; filename="predictions{suffix}"'}
            return Response(content, 200, headers | uploads.headers_for(table), "application/octet-stream")

        return await asyncio.to_thread(predicted)

    @app.post("/v1/report", **_for_files("One HTML page, which quotes posts."))
    async def report(request: Request, query: Annotated[uploads.ToReport, Query()]) -> Response:
        """The report on the export in the body: its sentiment, themes, trends and emojis."""
        data = await _files_in(request)

        def reported() -> Response:
            table = query.read(data, query.options)
            page = reporting.report(table, by=query.by or None, timezone=query.timezone)
            return HTMLResponse(page, headers=uploads.headers_for(table) | _OWN_ASSETS_ONLY)

        return await asyncio.to_thread(reported)

    @app.post("/v1/tokenize", response_model=answers.Posts)
    def tokenize(body: bodies.TextsBody) -> Response:
        """Each text's tokens, emojis and hashtags."""
        texts = as_series(body.texts)
        parts = (_tokens(texts[rows]) for rows in batches_of(texts, _TOKEN_BYTES))
        return _listed("posts", parts, sum(map(len, body.texts)) < _TOKEN_BYTES)

    @app.get("/v1/models")
    async def listed() -> answers.Models:
        """The models: what each predicts, in which languages, and how far to trust it."""
        return answers.Models(models=[offers.served(name, model) for name, model in models.items()])

    @app.get("/v1/map")
    def emoji_map() -> answers.Map:
        """A t-SNE map of the most used emojis of the base vectors."""
        return answers.Map(emojis=offers.map_points())

    @app.get("/health")
    async def health() -> answers.Health:
        """Answers at once, whatever else is running."""
        return answers.Health(status="ok", models=list(models))

    @app.get("/", include_in_schema=False)
    async def explorer() -> Response:
        return FileResponse(_STATIC / "explorer.html", headers=_OWN_ASSETS_ONLY)

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        """FastAPI's own page loads its scripts from the internet."""
        return FileResponse(_STATIC / "docs.html", headers=_OWN_ASSETS_ONLY)

    app.mount("/static", StaticFiles(directory=_STATIC))
    return app
