"""The workbench's server, for one study and for this computer alone."""

import asyncio
import json
import logging
import secrets
import socket
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import asdict, dataclass

import uvicorn
from pydantic import TypeAdapter, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route

from dsep.app.desk import Desk
from dsep.app.guards import Guards
from dsep.app.page_files import MEDIA_TYPES, page_files
from dsep.app.protocol import respond
from dsep.app.store import Store
from dsep.errors import DsepError
from dsep.wording import option

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8716
"""A browser keeps unsaved edits by port, so the same one is used whenever it is free."""

PROGRESS_SECONDS = 0.2

_FAULT = "dsep met a fault of its own. The details are in the terminal; the study is unharmed."


class Stopped(BaseException):
    """Ends work that the page no longer waits for. Like Ctrl-C, it is no `Exception`."""


@dataclass(frozen=True)
class Saving:
    """A text to write, if the file is still at this `version`."""

    text: str
    version: str


_SAVING = TypeAdapter(Saving)


class Workbench:
    """A server that is listening at `address`, and answers once it is `run`."""

    def __init__(self, store: Store, port: int | None = None) -> None:
        self._store, self._desk, self._files = store, Desk(store.path.parent), page_files()
        self._socket = _listening(port)
        port, token = self._socket.getsockname()[1], secrets.token_urlsafe(24)
        self.address = f"http://{LOOPBACK}:{port}/{token}/"
        routes = [
            Route("/request", self._request, methods=["POST"]),
            Route("/study", self._study, methods=["GET", "PUT"]),
            Route("/{name:path}", self._page),
        ]
        guarded = Guards(Starlette(routes=[Mount(f"/{token}", routes=routes)]), port, token)
        self._server = uvicorn.Server(
            uvicorn.Config(
                guarded,
                log_level="error",
                lifespan="off",
                ws="none",
                proxy_headers=False,
                timeout_graceful_shutdown=1,
            )
        )

    def run(self) -> None:
        """Answer requests until Ctrl-C, or `stop`."""
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        """Make `run` return, from another thread."""
        self._server.should_exit = True

    async def _page(self, request: Request) -> Response:
        if (file := self._files.get(request.path_params["name"] or "index.html")) is None:
            return Response("There is no such page.", 404)
        return FileResponse(file, media_type=MEDIA_TYPES[file.suffix])

    async def _study(self, request: Request) -> Response:
        try:
            if request.method == "PUT":
                saving = _SAVING.validate_json(await request.body())
                stored = await run_in_threadpool(self._store.write, saving.text, saving.version)
            else:
                stored = await run_in_threadpool(self._store.read)
        except ValidationError:
            return Response("Send the study's text and version.", 400)
        except DsepError as error:
            return Response(str(error), 409)
        return JSONResponse(asdict(stored))

    async def _request(self, request: Request) -> Response:
        lines = _answering(self._desk, await request.body())
        return StreamingResponse(lines, media_type="application/x-ndjson")


async def _answering(desk: Desk, request: bytes) -> AsyncIterator[str]:
    """A line of progress now and then, and at last the reply.

    Each request has a thread of its own, so none waits for another. If the page hangs up, the work
    ends when it next reports progress.
    """
    loop, stopped = asyncio.get_running_loop(), threading.Event()
    reply: asyncio.Future[str] = loop.create_future()
    share: float | None = None

    def report(done: float, total: float) -> None:
        nonlocal share
        if stopped.is_set():
            raise Stopped
        share = min(done / total, 1.0) if total else None

    def work() -> None:
        with suppress(Stopped):
            line = _reply(desk.reporting_to(report), request)
            if not stopped.is_set():
                loop.call_soon_threadsafe(reply.set_result, line)

    threading.Thread(target=work, daemon=True).start()
    try:
        while not (await asyncio.wait([reply], timeout=PROGRESS_SECONDS))[0]:
            yield json.dumps({"progress": share}) + "\n"
        yield reply.result() + "\n"
    finally:
        stopped.set()


def _reply(desk: Desk, request: bytes) -> str:
    try:
        return respond(desk, request)
    except Exception:
        logging.getLogger(__name__).exception("A request failed.")
        return json.dumps({"problem": {"message": _FAULT, "place": [], "line": None}})


def _listening(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listening(0)
        raise DsepError(
            f"Cannot listen on port {port}: {error.strerror}. Leave out {option('port', port)}."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or small replies wait 40 ms
    return listener
