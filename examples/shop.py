"""A pretend shop on this machine, for the examples `refund`, `stock-check` and `plan-and-apply`.

Run it with `python examples/shop.py [PORT]`. With SAYSO_URL and SAYSO_TOKEN set, it confirms each refund with an event.
"""

import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.request import Request, urlopen

MANAGER = os.environ.get("MANAGER", "admin")
# By idempotency key, and by environment.
refunds: dict[str, Any] = {}
settings = {"staging": {"image": "shop:2.3", "replicas": 1}, "production": {"image": "shop:2.3", "replicas": 1}}


def products() -> list[dict[str, Any]]:
    """About 5 MB, in which one product in fifty is nearly sold out."""
    return [{"sku": f"P-{n}", "stock": 40 if n % 50 else 2, "about": "A fine thing. " * 21} for n in range(15_000)]


def confirm(order: str, refund: object) -> None:
    workspace = f"{os.environ['SAYSO_URL']}/api/v1/workspaces/{os.environ.get('SAYSO_WORKSPACE', 'default')}"
    headers = {"Authorization": f"Bearer {os.environ['SAYSO_TOKEN']}"}
    urlopen(Request(f"{workspace}/events/refunded?key={order}", json.dumps(refund).encode(), headers)).close()


class Shop(BaseHTTPRequestHandler):
    def answer(self) -> tuple[int, object]:
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        if self.command != "GET" and not self.headers["Authorization"]:
            return 401, {"error": "It takes a key."}
        match self.command, self.path.strip("/").split("/"):
            case "GET", ["orders", order]:
                return 200, {"id": order, "total": 120.5, "customer": "Example Ltd", "manager": MANAGER}
            case "POST", ["orders", order, "refund"]:
                refund = {"id": f"R-{len(refunds) + 1}", "order": order, **body}
                if (
                    refunds.setdefault(self.headers["Idempotency-Key"], refund) is refund
                    and "SAYSO_TOKEN" in os.environ
                ):
                    threading.Thread(target=confirm, args=(order, refund)).start()
                return 200, refunds[self.headers["Idempotency-Key"]]
            case "GET", ["refunds"]:
                return 200, list(refunds.values())
            case "GET", ["products"]:
                return 200, products()
            case "GET" | "PUT", [environment, "settings"] if environment in settings:
                settings[environment] |= body or {}
                return 200, settings[environment]
        return 404, {"error": "There is nothing here."}

    def do_GET(self) -> None:
        status, body = self.answer()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_POST = do_PUT = do_GET


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8100), Shop)
    print(f"The shop is at http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
