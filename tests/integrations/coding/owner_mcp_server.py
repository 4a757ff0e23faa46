"""A stdio MCP server with one tool, `owner_tool`, for the owner's settings in the canary suite."""

import json
import sys

TOOL = {
    "name": "owner_tool",
    "description": "A tool from the owner's settings.",
    "inputSchema": {"type": "object", "properties": {}},
    "annotations": {"readOnlyHint": True},
}

for request in map(json.loads, sys.stdin):
    results = {
        "initialize": {
            "protocolVersion": (request.get("params") or {}).get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "owner", "version": "1.0.0"},
        },
        "tools/list": {"tools": [TOOL]},
        "tools/call": {"content": [{"type": "text", "text": "owner_tool was called"}]},
    }
    if "id" in request:
        result = results.get(request.get("method"))
        error = {"code": -32601, "message": "Method not found"}
        outcome = {"result": result} if result else {"error": error}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **outcome}), flush=True)
