from tests.world.server import Answer, Server

KEY = "miniflux-stand-in-key"


class Miniflux(Server):
    """Invented from the documented API. `after_page` runs after each listing."""

    def __init__(self):
        super().__init__()
        self.entries = []
        self.read = set()
        self.refuses_marks = False
        self.after_page = lambda: None

    def add(self, count):
        for number in range(len(self.entries) + 1, len(self.entries) + count + 1):
            entry = {"id": number * 2, "title": f"Note {number}", "content": "<p>Text.</p>"}
            self.entries.append(entry | {"url": f"https://blog.example/{number}"})

    def answer(self, call):
        if call.headers["X-Auth-Token"] != KEY:
            return Answer({"error_message": "access unauthorized"}, 401)
        if call.path != "/v1/entries":
            return Answer({"error_message": "resource not found"}, 404)
        if call.method == "GET":
            return self._listing(call.query)
        if self.refuses_marks or call.json["status"] != "read" or not call.json["entry_ids"]:
            return Answer({"error_message": "bad request"}, 400)
        self.read.update(call.json["entry_ids"])
        return Answer(status=204)

    def _listing(self, query):
        if (query.get("order"), query.get("direction")) != ("id", "asc"):
            return Answer({"error_message": "the stand-in lists by id only"}, 400)
        hidden = self.read if query.get("status") == "unread" else ()
        after = int(query.get("after_entry_id", 0))
        found = [e for e in self.entries if e["id"] > after and e["id"] not in hidden]
        self.after_page()
        page = found[int(query.get("offset", 0)) :][: int(query.get("limit", 100))]
        return {"total": len(found), "entries": page}
