from datetime import datetime
from typing import Any

import click

from scrapers.registry import KINDS
from service.cli.shared import configure, json_option, print_json, print_table, reading_store
from service.config.settings import Settings
from service.config.sources import SourceSettings
from service.store.sources import HEALTH, Health, health_id


@click.command()
@json_option
def sources(as_json: bool) -> None:

    settings = configure()
    with reading_store(settings) as store:
        healths = HEALTH.load(store, map(health_id, settings.sources))
    rows = [_row(settings, s, healths.get(health_id(s), Health())) for s in settings.sources]
    kinds = list(dict.fromkeys((*KINDS, *(source.kind for source in settings.sources))))
    if as_json:
        print_json({"kinds": kinds, "sources": rows})
        return
    click.echo(f"Kinds: {', '.join(kinds)}\n")
    print_table(
        {
            "Source": row["name"],
            "Kind": row["kind"],
            "Group": ", ".join(row["group"]),
            "Status": row["status"],
            "Route": row["route"],
            "Last success": (row["last_success"] or "")[:16].replace("T", " "),
            "Trouble": "\n".join(f"{r['name']}: {r['error']}" for r in row["failing_routes"])
            or (row["failures"] and row["last_error"]),
        }
        for row in rows
    )


def _row(settings: Settings, source: SourceSettings, health: Health) -> dict[str, Any]:
    def local(moment: float) -> str | None:
        time = datetime.fromtimestamp(moment, settings.zone)
        return time.isoformat(timespec="seconds") if moment else None

    return {
        "name": source.name,
        "kind": source.kind,
        "group": source.group,
        "status": "failing" if health.failures else "ok" if health.last_success else "unread",
        "route": health.route or None,
        "last_attempt": local(health.last_attempt),
        "last_success": local(health.last_success),
        "failures": health.failures,
        "last_error": str(health.last_error) or None,
        "failing_routes": [
            {"name": name, "error": str(route.error), "rests_until": local(route.rests_until)}
            for name, route in health.routes.items()
            if route.failures
        ],
    }
