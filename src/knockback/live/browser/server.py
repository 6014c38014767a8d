"""The web server: the page's files, its socket, and the checks that keep other sites' pages out."""

import ipaddress
from pathlib import Path
from urllib.parse import urlsplit

from aiohttp import WSCloseCode, web
from aiohttp.typedefs import Handler

from knockback.live.browser.lobby import Lobby
from knockback.live.browser.session import Session

PAGE = Path(__file__).with_name("page")
MAX_MESSAGE = 4096  # bytes
REPLACED = 4000  # the code with which a page is closed when a newer one opens
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def make_app(lobby: Lobby, host: str) -> web.Application:
    """`host` is the name or address that the server listens on. One page plays at a time: the newest."""
    sockets: set[web.WebSocketResponse] = set()

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        if not _is_own_name(request.host, host):
            raise web.HTTPForbidden(text="Open this page by the address that `knockback play` printed.")
        return await handler(request)

    async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(HEADERS)

    async def index(request: web.Request) -> web.FileResponse:
        return web.FileResponse(PAGE / "index.html")

    async def play(request: web.Request) -> web.WebSocketResponse:
        # Browsers let any page open a socket to any server, and only say where the page came from.
        if request.headers.get("Origin") != f"http://{request.host}":
            raise web.HTTPForbidden(text="Only Knockback's own page may play.")
        socket = web.WebSocketResponse(timeout=1, compress=False, max_msg_size=MAX_MESSAGE)
        await socket.prepare(request)
        older = list(sockets)
        sockets.add(socket)
        try:
            for other in older:
                await other.close(code=REPLACED, drain=False)
            await Session(socket, lobby).run()
        finally:
            sockets.remove(socket)
        return socket

    async def close_pages(app: web.Application) -> None:
        for socket in list(sockets):
            await socket.close(code=WSCloseCode.GOING_AWAY, drain=False)

    app = web.Application(middlewares=[guard])
    app.add_routes([web.get("/", index), web.get("/play", play), web.static("/page", PAGE)])
    app.on_response_prepare.append(add_headers)
    app.on_shutdown.append(close_pages)
    return app


def _is_own_name(header: str, host: str) -> bool:
    """Another site can point its name at this machine and so become the page's origin, but not with an address."""
    try:
        name = urlsplit(f"//{header}").hostname or ""
        return name in ("localhost", host.lower()) or bool(ipaddress.ip_address(name))
    except ValueError:
        return False
