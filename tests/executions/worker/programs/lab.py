"""A machine and its neighbour, made of namespaces, so that tests of the network reach nothing outside them.

`python -m tests.executions.worker.programs.lab COMMAND…` is run in a new network and mount namespace.
It builds the two, starts
web servers and a resolver on each, and runs the command on the machine.
"""

import os
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MACHINE, SECOND_ADDRESS, NEIGHBOUR, FAR_AWAY = "203.0.113.2", "203.0.113.9", "203.0.113.1", "198.51.100.7"
MACHINE_6, NEIGHBOUR_6 = "2001:db8::2", "2001:db8::1"
LOOPBACK_RESOLVER = "127.0.0.53"
# Any other name stands for FAR_AWAY.
NAMES = {"rebound.example.com": "127.0.0.1", "machine.example.com": MACHINE}
WEB_PORT, OTHER_PORT = 80, 8080
MARK = "SAYSO_TEST_LAB"


class Page(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(f"{self.server.name} {self.headers['Host']}{self.path}\n".encode())

    def do_POST(self):
        self.answer(self.rfile.read(int(self.headers["Content-Length"])))

    def answer(self, body):
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Web(ThreadingHTTPServer):
    def __init__(self, name, family, port):
        self.name, self.address_family = name, family
        super().__init__(("", port), Page)

    def server_bind(self):
        # The inherited one looks its own name up.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)


def resolve(server):
    while True:
        query, client = server.recvfrom(512)
        end = query.index(b"\0", 12)
        name = bytes(byte if byte > 32 else ord(".") for byte in query[13:end]).decode()
        is_ipv4 = query[end + 1 : end + 3] == b"\0\1"
        record = struct.pack("!3HIH", 0xC00C, 1, 1, 0, 4) + socket.inet_aton(NAMES.get(name, FAR_AWAY))
        header = query[:2] + struct.pack("!5H", 0x8180, 1, is_ipv4, 0, 0)
        server.sendto(header + query[12 : end + 5] + record * is_ipv4, client)


def serve(name, family, resolver):
    dns = socket.socket(type=socket.SOCK_DGRAM)
    dns.bind((resolver, 53))
    threading.Thread(target=resolve, args=(dns,), daemon=True).start()
    for port in (WEB_PORT, OTHER_PORT):
        threading.Thread(target=Web(name, family, port).serve_forever, daemon=True).start()


def ip(*commands):
    subprocess.run(["ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)


def be_the_neighbour():
    ip("link set lo up", f"link add lan type veth peer name wan netns {os.getppid()}", "link set lan up")
    ip(*(f"address add {each} dev lan" for each in (f"{NEIGHBOUR}/24", FAR_AWAY, f"{NEIGHBOUR_6}/64 nodad")))
    serve("neighbour", socket.AF_INET6, NEIGHBOUR)
    print(flush=True)
    sys.stdin.read()


def be_the_machine(command):
    argv = ["unshare", "--net", sys.executable, "-m", __spec__.name]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as neighbour:
        assert neighbour.stdout.readline()
        ip("link set lo up", "link set wan up")
        ip(*(f"address add {each} dev wan" for each in (f"{MACHINE}/24", SECOND_ADDRESS, f"{MACHINE_6}/64 nodad")))
        ip(f"route add default via {NEIGHBOUR}", f"route add default via {NEIGHBOUR_6}")
        # Like many local services, these listen on IPv4 alone.
        serve("machine", socket.AF_INET, LOOPBACK_RESOLVER)
        with tempfile.NamedTemporaryFile("w") as resolv_conf:
            os.fchmod(resolv_conf.fileno(), 0o644)
            print(f"nameserver {LOOPBACK_RESOLVER}", file=resolv_conf, flush=True)
            subprocess.run(["mount", "--bind", resolv_conf.name, "/etc/resolv.conf"], check=True)
            env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
            return subprocess.run(command, env=env | {MARK: "1"}).returncode


if __name__ == "__main__":
    sys.exit(be_the_machine(sys.argv[1:]) if sys.argv[1:] else be_the_neighbour())
