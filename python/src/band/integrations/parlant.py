"""Helpers to run a Parlant server for `ParlantAdapter(server=...)`."""

from band.adapters.parlant.server import ServerPorts, reserve_server_ports, running_parlant_server

__all__ = ["ServerPorts", "reserve_server_ports", "running_parlant_server"]
