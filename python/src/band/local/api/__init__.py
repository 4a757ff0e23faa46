"""The REST API. Handlers parse requests and build responses; `store` has the business logic."""

from band.local.api import accounts, contacts, files, memories, messages, rooms, tasks
from band.local.api.call import Call
from band.local.api.routing import Route, build_error_response
from band.local.wire import create_not_found_error

__all__ = ["Call", "Route", "build_error_response", "find_route"]

# Routes are matched in order, so list the per-turn routes first.
ROUTES = [
    route
    for module in (messages, rooms, accounts, tasks, files, contacts, memories)
    for route in module.routes.all
]


def find_route(method: str, path: str) -> tuple[Route, dict[str, str]]:
    for route in ROUTES:
        if route.method == method and (match := route.pattern.fullmatch(path)):
            return route, match.groupdict()
    raise create_not_found_error("Route")
