"""The routes. Each hands its parameters to the `Graph` method of the same name."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic_core import to_json

from neorec import __version__
from neorec.errors import InvalidInput, NeorecError, NotFound, TooLarge, Unavailable
from neorec.graph import Graph
from neorec.serving import browsing
from neorec.serving.answer import Answer
from neorec.web import messages
from neorec.web.guard import MOST_BYTES, Guard
from neorec.web.metrics import Metrics

PAGE = Path(__file__).with_name("page")
PAGE_FILES = {"/": PAGE / "index.html"} | {f"/page/{x.name}": x for x in PAGE.iterdir()}
STATUS = {NotFound: 404, TooLarge: 413, InvalidInput: 422, Unavailable: 503}
THREADS = 8  # They mostly wait for the database. More would only queue for the interpreter.
DEADLINE, HEALTH_DEADLINE = 30, 2  # seconds


def application(graph: Graph, key: str, **settings: Any) -> FastAPI:
    """The service over `graph`, for those who bring `key`. `settings` go to FastAPI."""
    app = FastAPI(
        title="neorec",
        version=__version__,
        description=f"Live, explained recommendations. A body may hold {MOST_BYTES:,} bytes.",
        docs_url=None,  # These pages would fetch their scripts from elsewhere.
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers={NeorecError: _refused, RequestValidationError: _invalid},
        responses={code: {"model": messages.Mistake} for code in (401, *STATUS.values())},
        **settings,
    )
    threads, metrics, service = ThreadPoolExecutor(THREADS), Metrics(), graph.service
    prober = ThreadPoolExecutor(1)  # so that slow questions do not look like a database away
    add = partial(_add_question, app, threads)
    add(graph.recommend, messages.Recommend, messages.Offer)
    add(graph.explain, messages.Explain, messages.Contribution)
    add(graph.similar, messages.Similar, messages.Neighbour)
    add(graph.audience, messages.Audience, messages.Prospect)
    add(partial(browsing.history, service), messages.History, messages.Event)
    add(partial(browsing.movies, service), messages.Search, messages.Described)

    @app.get("/overview", summary="The scored recommenders, the genres and some users.")
    async def overview() -> Response:
        return _json(await _in_time(threads, partial(browsing.overview, service)))

    @app.get("/health", summary="Whether the database answers. It needs no key.")
    async def health() -> Response:
        try:
            await _in_time(prober, service.ping, HEALTH_DEADLINE)
        except Unavailable:
            return JSONResponse({"status": "unavailable"}, 503)
        return JSONResponse({"status": "ok"})

    @app.get("/metrics", summary="Counts and times of requests, for Prometheus.")
    def measurements() -> Response:
        return Response(metrics.text(), media_type=CONTENT_TYPE_LATEST)

    for path in PAGE_FILES:
        app.add_route(path, _page_file, include_in_schema=False)
    app.add_middleware(Guard, key, {"/health", *PAGE_FILES})
    app.add_middleware(metrics.measuring, {getattr(route, "path", "") for route in app.routes})
    _declare_key(app.openapi())
    return app


def _add_question(
    app: FastAPI, threads: ThreadPoolExecutor, ask: Callable[..., list], takes: Any, row: Any
) -> None:
    """A question is put by GET with a query string, or by POST with a JSON object."""

    async def by_post(parameters: takes) -> Response:
        return _json(await _in_time(threads, partial(ask, **parameters.keywords())))

    async def by_get(parameters: Annotated[takes, Query()]) -> Response:
        return await by_post(parameters)

    function = getattr(ask, "func", ask)
    name, summary = function.__name__, (function.__doc__ or "").partition("\n")[0]
    described: Any = {"name": name, "summary": summary, "response_model": list[row]}
    app.get(f"/{name}", **described)(by_get)
    app.post(f"/{name}", **described)(by_post)


async def _in_time(
    threads: ThreadPoolExecutor, work: Callable[[], Any], seconds: int = DEADLINE
) -> Any:
    try:
        async with asyncio.timeout(seconds):
            return await asyncio.get_running_loop().run_in_executor(threads, work)
    except TimeoutError:
        raise Unavailable(f"There was no answer within {seconds} seconds.") from None


def _json(value: Any) -> Response:
    notes = {"Run": value.run, "Caveat": value.caveat} if isinstance(value, Answer) else {}
    headers = {f"Neorec-{name}": text for name, text in notes.items() if text}
    return Response(to_json(value, inf_nan_mode="null"), 200, headers, "application/json")


async def _page_file(request: Request) -> Response:
    return FileResponse(PAGE_FILES[request.scope["path"]])


async def _refused(request: Request, error: Exception) -> Response:
    status = next(code for kind, code in STATUS.items() if isinstance(error, kind))
    return JSONResponse(
        {"detail": str(error)}, status, {"Retry-After": "1"} if status == 503 else {}
    )


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    """Names each parameter that is wrong, and repeats none of the values."""
    causes = []
    for mistake in error.errors():
        place, *names = (step for step in mistake["loc"] if isinstance(step, str))
        cause = "There is no such parameter" if "extra" in mistake["type"] else mistake["msg"]
        causes.append(f"{names[0] if names else place}: {cause}.")
    return await _refused(request, InvalidInput(" ".join(dict.fromkeys(causes))))


def _declare_key(schema: dict[str, Any]) -> None:
    """`Guard` checks the key before FastAPI sees a request, so the schema must be told of it."""
    schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    schema["security"] = [{"key": []}]
    schema["paths"]["/health"]["get"]["security"] = []
