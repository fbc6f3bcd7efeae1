"""A model on a CPU, for the tests of pace and for `benchmarks.slow_model`."""

import json
from concurrent.futures import ThreadPoolExecutor

SENTENCE = "首批工作涉及12个街区。"


class Slow:
    """Makes `models` answer one request at a time, even one whose caller has left."""

    def __init__(self, models, seconds):
        self.seconds = seconds
        self._models, self._queue = models, ThreadPoolExecutor(1)
        models.write = lambda data: json.dumps({"summary": SENTENCE, "sources": [1]})
        models.fault = lambda call: self._queue.submit(self._answer, call).result()

    def wait_until_idle(self):
        """As the minutes between two passes would."""
        self._queue.submit(int).result()

    def _answer(self, call):
        self._models.closing.wait(self.seconds)
        return self._models.handle(call)


def with_evidence(world):
    world.search.articles = lambda query: [
        {"title": query, "text": f"据报道，{query}。{SENTENCE}", "url": "https://paper.example/a"}
    ]


def has_brief(post):
    return SENTENCE in post.text and "“" not in post.text
