import asyncio

import pytest
from mcp import Client

from service.assistant.server import create_server


class Assistant:
    """The SDK's client, and one server that lasts for the whole test."""

    def __init__(self, world):
        self.services = world.runner().services
        self.server = create_server(lambda: self.services)

    def using(self, talk):
        async def connected():
            async with Client(self.server) as client:
                return await talk(client)

        return asyncio.run(connected())

    def call(self, tool, **arguments):
        return self.using(lambda client: client.call_tool(tool, arguments))

    def ask(self, tool, **arguments):
        """The note and the result."""
        reply = self.call(tool, **arguments)
        assert not reply.is_error, reply.content
        return reply.structured_content["note"], reply.structured_content["result"]

    def refusal(self, tool, **arguments):
        reply = self.call(tool, **arguments)
        assert reply.is_error, reply.content
        return reply.content[0].text

    def id_of(self, title):
        return self.ask("search_events", text=title)[1]["events"][0]["event"]

    def everything(self, text):
        """Each tool's answer, and that about each event with the text, as the client got them."""
        events = self.ask("search_events", text=text)[1]["events"]
        sources = ",".join(source.name for source in self.services.settings.sources)
        calls = [("hot_now", {"source": sources}), ("digest", {}), ("status", {})]
        calls += [(tool, {"text": text}) for tool in ("trend", "search_events")]
        calls += [("event", {"id": event["event"]}) for event in events]
        replies = [self.call(tool, **arguments) for tool, arguments in calls]
        assert events
        assert not any(reply.is_error for reply in replies)
        return [reply.model_dump_json() for reply in replies]


@pytest.fixture
def connect(world):
    """With the settings as they are by then."""
    return lambda: Assistant(world)
