import json

from tests.world.server import Answer, Server

MODEL = "writer"
API_KEY = "sk-stand-in-key"


def faithful(data):
    """A brief that only repeats its first piece of evidence."""
    brief = {"summary": data["evidence"][0]["text"], "why": "居民出行受到影响。"}
    return json.dumps(brief | {"points": ["后续安排未知。"], "sources": [1]}, ensure_ascii=False)


def faithful_line(item):
    """For a digest's section, or for its key points, which show no evidence."""
    if "evidence" in item:
        return {"text": f"摘要：{item['evidence'][0]['text']}", "sources": [1]}
    return {"text": f"要点：{item['headlines'][0]}"}


class Models(Server):
    """Ollama at /api/chat and an OpenAI-compatible host at /v1.

    `write` turns a brief's data into content, and `label` answers one entry of a light task.
    `fault`, if set, answers every call.
    """

    def __init__(self):
        super().__init__()
        self.write = faithful
        self.label = lambda entry: "unsure"
        self.line = faithful_line
        self.finish_reason = "stop"
        self.fault = None

    def answer(self, call):
        if self.fault:
            return self.fault(call) if callable(self.fault) else self.fault
        return self.handle(call)

    def handle(self, call):
        if call.path == "/api/chat":
            return self._ollama(call.json)
        if call.path != "/v1/chat/completions":
            return Answer("404 page not found", 404)
        if call.headers.get("Authorization") != f"Bearer {API_KEY}":
            return Answer({"error": {"message": "Incorrect API key provided"}}, 401)
        return self._openai(call.json)

    def _ollama(self, body):
        if body["model"] != MODEL:
            return Answer({"error": f"model '{body['model']}' not found"}, 404)
        if body.get("stream", True):
            return Answer({"error": "the stand-in does not stream"}, 400)
        counts = {"prompt_eval_count": 100, "eval_count": 20}
        end = {"done": True, "done_reason": self.finish_reason}
        return {"model": MODEL, "message": self._message(body), **end, **counts}

    def _openai(self, body):
        if body["model"] != MODEL:
            return Answer({"error": {"message": "Model Not Exist"}}, 404)
        if "response_format" in body and "json" not in str(body["messages"]).lower():
            return Answer({"error": {"message": "Prompt must contain the word 'json'"}}, 400)
        choice = {"message": self._message(body), "finish_reason": self.finish_reason}
        return {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 20}}

    def _message(self, body):
        data = json.loads(body["messages"][1]["content"])
        if "items" in data:
            lines = [{"item": item["item"], **self.line(item)} for item in data["items"]]
            return {"role": "assistant", "content": json.dumps({"lines": lines})}
        if "entries" not in data:
            return {"role": "assistant", "content": self.write(data)}
        labels = [
            self.label(entry | {"interests": data.get("interests")}) for entry in data["entries"]
        ]
        return {"role": "assistant", "content": json.dumps({"labels": labels})}
