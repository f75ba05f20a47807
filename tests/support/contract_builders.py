"""Short ways to write steps that hand over artifacts, and the things that they are given."""

import io
import json
import shlex
import subprocess
import tarfile
import zipfile

from tests.support.toml_builders import action, process


def returns(status="complete", **fields):
    """Shell text that writes a result."""
    return f'printf %s {shlex.quote(json.dumps({"status": status} | fields))} > "$SAYSO_RESULT"'


def shell(script, *needs, takes=None, makes=(), folders=(), **fields):
    """A process node. Its script finds the paths in its environment, or as its arguments."""
    paths = [f"{{inputs.{key}}}" for key in takes or ()] + [f"{{outputs.{key}}}" for key in (*makes, *folders)]
    node = process(*needs, run=["sh", "-ec", script, "sh", *paths], takes=takes, makes=makes, **fields)
    if folders:
        node["outputs"] = node.get("outputs", {}) | {key: {"kind": "directory"} for key in folders}
    return node


def by(agent, *needs, **fields):
    return action(*needs, **fields) | {"agent": agent}


def agent_source(name, script, **spec):
    return json.dumps({"kind": "Agent", "metadata": {"name": name}, "spec": {"command": ["sh", "-c", script]} | spec})


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tar_of(files, mode="w:gz", **header):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=mode) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            for field, value in ({"size": len(content)} | header).items():
                setattr(entry, field, value)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist() if not name.endswith("/")}


def git(folder, *arguments):
    command = ["git", "-c", "user.name=Tests", "-c", "user.email=tests@localhost", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def commit_all(folder):
    for arguments in (["init"], ["add", "--all"], ["commit", "--message", "Start"]):
        git(folder, *arguments)
    return folder
