"""Host models over folders that a test wrote."""

from evolvelint.engine.registry import Registry
from evolvelint.engine.session import Request, open_sessions


def host_of(root, name, environ=None):
    (session,) = open_sessions([root], Request(hosts=[name], environ=environ or {}), Registry(autoload=False))
    (host,) = session.workspace._targeted_hosts()
    return host


def fates_of(root, name, environ=None):
    return {fate.path: fate for fate in host_of(root, name, environ).files()}


def numbered(count, width=100):
    """Lines that each take `width` characters with their line end."""
    return "".join(f"Line {number} ".ljust(width - 1, ".") + "\n" for number in range(1, count + 1))
