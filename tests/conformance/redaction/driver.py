"""The Python SDK's driver. Reads JSON Lines requests from stdin and writes responses to stdout."""

import json
import sys

from band.protocol import held_secrets
from band.protocol.redaction import redact_data

for line in sys.stdin:
    request = json.loads(line)
    held_secrets.hold_secret(request.get("password"))
    held_secrets.hold_provider_key(request.get("provider_key"))
    function = held_secrets.remove_held_secrets if request.get("is_reply") else redact_data
    print(json.dumps(function(request["value"])), flush=True)
    held_secrets.release_secret(request.get("password") or request.get("provider_key"))
