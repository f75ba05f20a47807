"""Python packages made on the spot, and an index on this machine that serves them."""

import base64
import io
import tarfile
import threading
import zipfile
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

# A build backend that needs nothing installed. It runs `BUILD`, and then hands over a wheel that it carries.
_BACKEND = """
import shutil
def build_wheel(folder, config_settings=None, metadata_directory=None):
    exec({build!r})
    shutil.copy({wheel!r}, folder)
    return {wheel!r}
"""
_PROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'


def _metadata(name, version, needs=()):
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {n}" for n in needs)]
    return "\n".join(lines) + "\n"


def _wheel(name, version, needs=(), code=""):
    info, content = f"{name}-{version}.dist-info", io.BytesIO()
    files = {
        f"{name}.py": f"VERSION = {version!r}\n{code}",
        f"{info}/METADATA": _metadata(name, version, needs),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    with zipfile.ZipFile(content, "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)
    return f"{name}-{version}-py3-none-any.whl", content.getvalue()


def add_wheel(folder, name, version, needs=(), code=""):
    """Its one module has a `VERSION`, and the code."""
    file, content = _wheel(name, version, needs, code)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / file).write_bytes(content)


def add_source_package(folder, name, version, build="pass"):
    file, content = _wheel(name, version)
    files = {
        file: content,
        "PKG-INFO": _metadata(name, version).encode(),
        "pyproject.toml": _PROJECT.encode(),
        "backend.py": _BACKEND.format(build=build, wheel=file).encode(),
    }
    folder.mkdir(parents=True, exist_ok=True)
    with tarfile.open(folder / f"{name}-{version}.tar.gz", "w:gz") as archive:
        for path, data in files.items():
            entry = tarfile.TarInfo(f"{name}-{version}/{path}")
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))


@contextmanager
def package_index(folder, sign_in=None):
    """Serves a folder that has a folder for each package. Yields its port."""

    class Handler(SimpleHTTPRequestHandler):
        def send_head(self):
            if sign_in and self.headers["Authorization"] != f"Basic {base64.b64encode(sign_in.encode()).decode()}":
                return self.send_error(401)
            return super().send_head()

        def guess_type(self, path):
            return "application/octet-stream"

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server.server_port
        server.shutdown()
