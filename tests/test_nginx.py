"""The manual's nginx block, on a real nginx on loopback, in front of the sample."""

import re
import shutil
import socket
import subprocess

import pytest

from scripts.serving import serving, until
from tests.browsing import DAY, expect, needs_chromium
from tests.conftest import ROOT
from tests.test_docs import blocks
from tests.test_server import refuses

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
pytestmark = [
    needs_chromium,
    pytest.mark.skipif(not (NGINX and shutil.which("openssl")), reason="needs nginx, openssl"),
]


@pytest.fixture
def proxy(sample, tmp_path):
    """The address of the page behind it."""
    with socket.create_server(("127.0.0.1", 0)) as trial, socket.create_server(("127.0.0.1", 0)) as plain_trial:
        port, plain_port = trial.getsockname()[1], plain_trial.getsockname()[1]
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout privkey.pem -out fullchain.pem"
    subprocess.run(["openssl", *certificate.split()], cwd=tmp_path, check=True, capture_output=True)
    with serving("--tiles", "none", "--time-limit", 60) as server:
        (block,) = blocks(ROOT / "docs" / "hosting.md", "nginx")
        block = block.replace("127.0.0.1:8000", f"127.0.0.1:{server.port}")
        block = re.sub(r"listen \[::\].*", "", block)  # a test machine may have no IPv6
        block = block.replace("listen 443", f"listen 127.0.0.1:{port}")
        block = block.replace("listen 80", f"listen 127.0.0.1:{plain_port}")
        block = re.sub(r"/etc/letsencrypt/live/[^/]+|/var/log/nginx", str(tmp_path), block)
        block = block.replace("location / ", "location /journeys/ ", 1)  # as the manual says, to serve under a path
        folders = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        settings = "daemon off; master_process off; pid pid; error_log error.log; events {}"
        (tmp_path / "nginx.conf").write_text(f"{settings} http {{ access_log access.log; {folders} {block} }}")
        with subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf"]) as nginx:
            try:
                until(lambda: not refuses(port), 20)
                yield f"https://127.0.0.1:{port}/journeys/"
            finally:
                nginx.terminate()


def test_the_page_loads_over_http2_and_only_the_api_is_limited(visit, proxy, tmp_path):
    page = visit(f"{proxy}?from=Kamppi&to=Pasila&depart={DAY}T08:00", ignore_https_errors=True)
    expect(page.locator(".option").first).to_be_visible()
    assert page.evaluate("performance.getEntriesByType('navigation')[0].nextHopProtocol") == "h2"

    def statuses(path, count):
        fetches = f"Array.from({{length: {count}}}, (_, n) => fetch(`{path}`).then((reply) => reply.status))"
        return set(page.evaluate(f"Promise.all({fetches})"))

    assert statuses("static/main.js?${n}", 120) == {200}
    assert 429 in statuses("api/stops?q=Kamppi${n}", 300)
    assert statuses("metrics", 1) == {403}
    assert "q=Kamppi" not in (tmp_path / "access.log").read_text() + (tmp_path / "error.log").read_text()
