"""A scripted model on loopback that speaks each host's wire protocol and records what it is sent."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

LAST_WORDS = "Done."


class Call(NamedTuple):
    tool: str
    arguments: dict | str  # text for a tool that takes free-form input


def call(tool, /, **arguments):
    """One step of a script: the model calls this tool."""
    return Call(tool, arguments)


class StubModel(ThreadingHTTPServer):
    """Answers each request that offers tools with the next step of the script, and then with `LAST_WORDS`.

    A step is a `Call`, or a function that returns one when its time has come.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.load(())
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()

    def load(self, script):
        self.script, self.requests = list(script), []

    def next_step(self, request):
        # Hosts also ask for titles and summaries, with no tools on offer.
        if not offered_tools(request):
            return None
        self.requests.append(request)
        step = self.script.pop(0) if self.script else None
        return step() if callable(step) else step


def offered_tools(request):
    """The names of the tools in a request of any protocol."""
    listed = [*request.get("tools", ())]
    listed += [tool for item in request.get("input", ()) if isinstance(item, dict) for tool in item.get("tools", ())]
    names = []
    for tool in listed:
        for one in tool.get("functionDeclarations") or tool.get("tools") or [tool.get("function", tool)]:
            names.append(one.get("name") or one["type"])
    return names


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        protocol = next((answer for end, answer in _PROTOCOLS.items() if self.path.split("?")[0].endswith(end)), None)
        if not protocol:
            self.send_error(404)
            return
        step = self.server.next_step(request)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in protocol(step, f"call{id(request)}{len(self.server.requests)}"):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *arguments):
        pass


def _chat_completions(step, id):
    delta = {"role": "assistant", "content": LAST_WORDS}
    if step:
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        delta = {"role": "assistant", "tool_calls": [{"index": 0, "id": id, "type": "function", "function": function}]}
    for choice in ({"delta": delta}, {"delta": {}, "finish_reason": "tool_calls" if step else "stop"}):
        yield {"id": id, "object": "chat.completion.chunk", "model": "stub", "choices": [{"index": 0, **choice}]}


def _messages(step, id):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": f"msg_{id}",
        "type": "message",
        "role": "assistant",
        "model": "stub",
        "content": [],
        "usage": usage,
    }
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": LAST_WORDS}
    if step:
        block = {"type": "tool_use", "id": f"toolu_{id}", "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    yield {"type": "message_start", "message": message}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if step else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(step, id):
    if not step:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": LAST_WORDS}]}
    elif isinstance(step.arguments, str):
        item = {"type": "custom_tool_call", "call_id": id, "name": step.tool, "input": step.arguments}
    else:
        item = {"type": "function_call", "call_id": id, "name": step.tool, "arguments": json.dumps(step.arguments)}
    yield {"type": "response.created", "response": {"id": id}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": id}}


def _generate_content(step, id):
    part = {"functionCall": {"id": id, "name": step.tool, "args": step.arguments}} if step else {"text": LAST_WORDS}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


_PROTOCOLS = {
    "/chat/completions": _chat_completions,
    "/messages": _messages,
    "/responses": _responses,
    ":streamGenerateContent": _generate_content,
}
