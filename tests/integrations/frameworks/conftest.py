"""Disables framework telemetry and fails any test that contacts a non-loopback host."""

import os
import sys
from ipaddress import ip_address
from tempfile import TemporaryDirectory

import pytest

from tests.integrations.frameworks.offline import TELEMETRY_OFF

# Some frameworks read these environment variables at import time.
os.environ.update(TELEMETRY_OFF)
_parlant_home = TemporaryDirectory(prefix="band-parlant-")
os.environ["PARLANT_HOME"] = _parlant_home.name

_external_hosts = []


def _is_loopback(host):
    try:
        address = ip_address(host)
    except ValueError:
        return host in (None, "", "localhost")
    return address.is_loopback


def _reject_external_hosts(event, arguments):
    match event, arguments:
        case ("socket.getaddrinfo", (host, *_)) | ("socket.connect", (_, (host, _, *_))):
            host = host.decode() if isinstance(host, bytes) else host
            if not _is_loopback(host):
                _external_hosts.append(host)
                raise OSError(f"Tests may connect only to loopback hosts, got {host}.")


sys.addaudithook(_reject_external_hosts)


@pytest.fixture(autouse=True)
def _loopback_only():
    """Fail on blocked connections, because frameworks suppress telemetry exceptions."""
    yield
    blocked_hosts = set(_external_hosts)
    _external_hosts.clear()
    assert not blocked_hosts, f"The test contacted non-loopback hosts: {blocked_hosts}"
