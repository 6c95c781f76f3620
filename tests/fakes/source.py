"""A fake MCP server with one search tool. It uses no SDK, so that it starts at once.

Run as a script it speaks over stdio, and takes its options as one JSON argument.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path


def respond(request, options):
    """The options: `reply`, the tool's result; `delay` in seconds; `log`, a file that gets each tool call."""
    if "id" not in request:
        return None
    outcome = {"error": {"code": -32601, "message": "Method not found"}}
    if request["method"] == "initialize":
        info = {"name": "fake", "version": "1"}
        outcome = {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}}
    elif request["method"] == "tools/call":
        if "log" in options:
            with Path(options["log"]).open("a") as log:
                print(json.dumps(request["params"] | {"pid": os.getpid(), "env": dict(os.environ)}), file=log)
        time.sleep(options.get("delay", 0))
        outcome = {"result": options["reply"]}
    return {"jsonrpc": "2.0", "id": request["id"], **outcome}


def records(*found):
    return {"content": [], "structuredContent": {"results": list(found)}}


def command(**options):
    return [sys.executable, "-I", "-S", __file__, json.dumps(options)]


def entry(name, **settings):
    """The lines of config.toml for a source."""
    settings = {"kind": "knowledge_base", "tool": "search"} | settings
    return f"[sources.{name}]\n" + "".join(f"{key} = {toml(value)}\n" for key, value in settings.items())


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml(each)}" for key, each in value.items()) + "}"
    return "[" + ", ".join(map(toml, value)) + "]" if isinstance(value, list) else json.dumps(value)


if __name__ == "__main__":
    given = json.loads(sys.argv[1])
    if given.get("stubborn"):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    for line in sys.stdin:
        if reply := respond(json.loads(line), given):
            print(json.dumps(reply), flush=True)
