import json

from tests.world.server import Answer, Server

MODEL = "writer"
API_KEY = "sk-stand-in-key"
REASONING = '先打个草稿：{"summary": "草稿不可发布。", "sources": [1]}'


def gemini_limit(quota, seconds=17.3, limit=10):
    """Its 429 is an array, and reads like a dead account whatever the quota."""
    message = (
        "You exceeded your current quota, please check your plan and billing details.\n"
        f"* Quota exceeded for metric: generate_content_free_tier_requests, limit: {limit}\n"
        f"Please retry in {seconds}s."
    )
    details = [{"violations": [{"quotaId": f"GenerateRequests{quota}PerModel-FreeTier"}]}]
    error = {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details}
    return Answer([{"error": error}], 429)


def faithful(data):
    """A brief that only repeats its first piece of evidence."""
    text = data["evidence"][0]["text"]
    last = text.rpartition("，")[2]
    brief = {"summary": text, "why": last, "points": [last], "sources": [1]}
    return json.dumps(brief, ensure_ascii=False)


def faithful_line(item):
    """For a digest's section, or for its key points, which show no evidence."""
    if "evidence" in item:
        return {"text": f"摘要：{item['evidence'][0]['text']}", "sources": [1]}
    return {"text": f"要点：{item['headlines'][0]}"}


def faithful_overview(data):
    """A sentence for each item, from its entry's text or else its headline."""
    told = ((item["item"], item.get("told", item["headlines"])[0]) for item in data["items"])
    return [{"text": text, "items": [number]} for number, text in told]


class Models(Server):
    """Ollama at /api/chat and an OpenAI-compatible host at /v1.

    `write` turns a brief's data into content, and `label` answers one entry of a light task.
    `fault`, if set, answers every call. A model with `reasoning_tokens` spends them first, out of
    the request's cap, whatever the request says about thinking.
    """

    def __init__(self):
        super().__init__()
        self.write = faithful
        self.label = lambda entry: "unsure"
        self.line = faithful_line
        self.overview = faithful_overview
        self.finish_reason = "stop"
        self.reasoning_tokens = 0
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
        if isinstance(keep := body.get("keep_alive"), str) and keep[-1] not in "hms":
            return Answer({"error": f'time: missing unit in duration "{keep}"'}, 400)
        message, reason, tokens = self._generate(body, body["options"]["num_predict"], "thinking")
        counts = {"prompt_eval_count": 100, "eval_count": tokens}
        return {"model": MODEL, "message": message, "done": True, "done_reason": reason, **counts}

    def _openai(self, body):
        if body["model"] != MODEL:
            return Answer({"error": {"message": "Model Not Exist"}}, 404)
        if "response_format" in body and "json" not in str(body["messages"]).lower():
            return Answer({"error": {"message": "Prompt must contain the word 'json'"}}, 400)
        cap = body.get("max_tokens") or body["max_completion_tokens"]
        message, reason, tokens = self._generate(body, cap, "reasoning_content")
        details = {"reasoning_tokens": min(cap, self.reasoning_tokens)}
        usage = {"prompt_tokens": 100, "completion_tokens": tokens}
        return {
            "choices": [{"message": message, "finish_reason": reason}],
            "usage": usage | {"completion_tokens_details": details},
        }

    def _generate(self, body, cap, reasoning_field):
        """The message, why it ended, and its tokens."""
        reasoning = {reasoning_field: REASONING} if self.reasoning_tokens else {}
        if (tokens := self.reasoning_tokens + 20) > cap:
            return {"role": "assistant", "content": "", **reasoning}, "length", cap
        return self._message(body) | reasoning, self.finish_reason, tokens

    def _message(self, body):
        data = json.loads(body["messages"][1]["content"])
        if "length" in data:
            return {"role": "assistant", "content": json.dumps({"sentences": self.overview(data)})}
        if "items" in data:
            lines = [{"item": item["item"], **self.line(item)} for item in data["items"]]
            return {"role": "assistant", "content": json.dumps({"lines": lines})}
        if "entries" not in data:
            return {"role": "assistant", "content": self.write(data)}
        labels = [
            self.label(entry | {"interests": data.get("interests")}) for entry in data["entries"]
        ]
        return {"role": "assistant", "content": json.dumps({"labels": labels})}
