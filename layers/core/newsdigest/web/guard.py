"""Let in only the browser that was given this launch's key, and only from our own pages."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Request, Response

HOST = "127.0.0.1"
COOKIE = "newsdigest_key"

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self';"
        " frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # Other sites get no Referer. With "no-referrer", browsers would also blank the Origin of our own forms.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Guard:
    port: int
    key: str = field(default_factory=lambda: secrets.token_hex(24), repr=False)
    # A browser sends a cookie to every port of a host, but only under the cookie's path. So the pages live under
    # a path that no other local server can guess, which also keeps two dashboards' cookies apart.
    path: str = field(default_factory=lambda: f"/{secrets.token_hex(8)}", repr=False)

    @property
    def host(self) -> str:
        return f"{HOST}:{self.port}".removesuffix(":80")

    @property
    def address(self) -> str:
        return f"http://{self.host}/?key={self.key}"

    def protect(self, pages: WSGIApplication) -> WSGIApplication:
        def guarded(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
            request = Request(environ, populate_request=False)
            if refusal := self._refusal(request):
                response = Response(refusal, 403)  # plain text, as a page would give away the path in its links
            else:
                inside = {"SCRIPT_NAME": self.path, "PATH_INFO": environ["PATH_INFO"].removeprefix(self.path) or "/"}
                response = Response.from_app(pages, environ | inside, buffered=True)
                if "key" in request.args:
                    response.set_cookie(COOKIE, self.key, path=self.path, httponly=True, samesite="Strict")
            for name, value in HEADERS.items():
                response.headers.setdefault(name, value)
            return response(environ, start_response)

        return guarded

    def _refusal(self, request: Request) -> str | None:
        remedy = "Paste the address that `newsdigest serve` printed into the address bar. It changes at each launch.\n"
        origin = f"http://{self.host}"
        if request.headers.get("Host") != self.host:  # a site can point its own name at 127.0.0.1
            return f"The dashboard answers only at {self.host}. {remedy}"
        # SameSite is not enough: to a browser, another port is the same site.
        site = request.headers.get("Sec-Fetch-Site", "none")
        if request.headers.get("Origin", origin) != origin or site not in ("none", "same-origin"):
            return f"The dashboard takes no requests from other pages. {remedy}"
        offered = [*request.args.getlist("key"), *request.cookies.getlist(COOKIE)]
        if not any(secrets.compare_digest(each.encode(), self.key.encode()) for each in offered):
            return f"The dashboard needs its key. {remedy}"
        return None
