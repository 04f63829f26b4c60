"""Load the models, take the port, and serve until told to stop."""

import ipaddress
import socket
from contextlib import suppress

import uvicorn

from emojigraph.errors import InputError
from emojigraph.models.loading import cards, load_model
from emojigraph.models.model import Model
from emojigraph.progress import log
from emojigraph.serve.app import create_app
from emojigraph.storage.folder import SHIPPED, locate

_GRACE = 30  # seconds that a request may still take after the signal to stop


def models_named(names: list[str], device: str | None) -> dict[str, Model]:
    """The given models under their folders' names, and then the ready ones."""
    folders = {}
    for folder in dict.fromkeys(locate(name).resolve() for name in names):
        if folder.name in folders:
            raise InputError(f'Two of the models are in folders called "{folder.name}". Rename one.')
        folders[folder.name] = folder
    folders |= {name: SHIPPED / name for name in cards() if name not in folders}
    return {name: load_model(folder, device) for name, folder in folders.items()}


def run(names: list[str], host: str, port: int, device: str | None) -> None:
    models = models_named(names, device)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}. Change --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address, port = listener.getsockname()[:2]
    local = ipaddress.ip_address(address).is_loopback
    shown = f"[{host}]" if ":" in host else host
    app = create_app(models, {shown, "localhost", "127.0.0.1", "[::1]"} if local else None)
    if not local:
        log.warning("Anyone who can reach this address can use the models: there is no password.")
    log.info("Serving %s at http://%s:%d/ until Ctrl-C", ", ".join(models), shown, port)
    config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=_GRACE, ws="none")
    # Once it has shut down, uvicorn raises the signal again, which would make a clean stop look like an interrupt.
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
