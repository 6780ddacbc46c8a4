"""A real JupyterHub on loopback, and a repository of the course to pull into it.

Its accounts exist only in the hub: every student's server runs as the user who started it.
"""

import contextlib
import json
import secrets
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests import browsing
from tests.class_page import block_with

NO_PROXY = (
    "configurable-http-proxy is not on PATH. Install node-configurable-http-proxy (Debian) "
    "or configurable-http-proxy (conda-forge)."
)


@dataclass
class Hub:
    url: str
    folder: Path
    secret: str  # every account's password, and the token for the hub's API
    process: psutil.Process

    @property
    def repository(self):
        return self.folder / "course"

    def home(self, name):
        return self.folder / "homes" / name

    def request(self, method, path, body=None):
        """The text of the answer. An error is raised."""
        data = None if body is None else json.dumps(body).encode()
        headers = {"Authorization": f"token {self.secret}"}
        request = urllib.request.Request(self.url + path, data, headers, method=method)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(request, timeout=browsing.PATIENCE_MS / 1000) as answer:
            return answer.read().decode()


def find_proxy():
    return shutil.which("configurable-http-proxy")


def publish(repository):
    """Commit everything, as an instructor would before pushing."""
    author = ["-c", "user.name=Instructor", "-c", "user.email=instructor@example.org"]
    for command in (["init"], ["add", "--all"], [*author, "commit", "--message=Publish"]):
        subprocess.run(["git", *command], cwd=repository, check=True, capture_output=True)


def _configuration(folder, port, names, secret):
    scopes = ["admin:servers", "access:servers", "read:users"]
    settings = {
        "JupyterHub.bind_url": f"http://127.0.0.1:{port}",
        "JupyterHub.hub_bind_url": f"http://127.0.0.1:{browsing.free_port()}",
        "JupyterHub.db_url": f"sqlite:///{folder / 'hub.sqlite'}",
        "JupyterHub.cookie_secret_file": str(folder / "cookie_secret"),
        "JupyterHub.authenticator_class": "dummy",
        "JupyterHub.spawner_class": "simple",
        "JupyterHub.services": [{"name": "trial", "api_token": secret}],
        "JupyterHub.load_roles": [{"name": "trial", "services": ["trial"], "scopes": scopes}],
        "ConfigurableHTTPProxy.api_url": f"http://127.0.0.1:{browsing.free_port()}",
        "ConfigurableHTTPProxy.pid_file": str(folder / "proxy.pid"),
        "DummyAuthenticator.allow_all": False,
        "DummyAuthenticator.allowed_users": set(names),
        "DummyAuthenticator.password": secret,
        "SimpleLocalProcessSpawner.home_dir_template": str(folder / "homes" / "{username}"),
        "Spawner.ip": "127.0.0.1",
        "Spawner.cmd": [sys.executable, "-m", "jupyterhub.singleuser"],
        "Spawner.args": ["--allow-root", "--LabApp.expose_app_in_browser=True"],
        "Spawner.http_timeout": browsing.PATIENCE_MS // 1000,
    }
    lines = [f"c.{name} = {value!r}" for name, value in settings.items()]
    return "\n".join([*lines, block_with("c.Spawner")])


@contextlib.contextmanager
def hub(names):
    with tempfile.TemporaryDirectory() as temporary:
        folder, port, secret = Path(temporary), browsing.free_port(), secrets.token_hex(16)
        init = [sys.executable, "-m", "lecturelib", "init", folder / "course"]
        subprocess.run(init, check=True, capture_output=True)
        publish(folder / "course")
        (folder / "config.py").write_text(_configuration(folder, port, names, secret))
        with browsing.listening(
            "jupyterhub",
            f"--config={folder / 'config.py'}",
            port=port,
            ready=lambda: browsing.get(f"http://127.0.0.1:{port}/hub/api") == 200,
            NODE_PATH="/usr/share/nodejs",  # Debian's proxy, under a Node.js that is not Debian's
        ) as server:
            yield Hub(f"http://127.0.0.1:{port}", folder, secret, psutil.Process(server.pid))
