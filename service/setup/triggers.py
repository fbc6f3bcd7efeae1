"""The lines of deploy/, filled in. That folder is not installed, so a test keeps them alike."""

import shlex

from service.common.reasons import phrase, worded
from service.config.settings import ServerSettings

_SCHEDULE = "*/10 * * * *"
_CURL = (
    "curl -sS --fail-with-body --max-time 180 --retry 2 --retry-delay 20 --retry-connrefused "
    "-X POST -H"
)
_ROUTE = "/v1/workflows/run?strict=true"


def trigger_lines(server: ServerSettings, language: str) -> str:
    url, token = f"http://{server.host}:{server.port}", server.token.get_secret_value()
    from_variables = f'"Authorization: Bearer ${{HOTBRIEF_TOKEN:?}}" "${{HOTBRIEF_URL:?}}{_ROUTE}"'
    # Qinglong unsets the panel's variables before any command that is not a script file.
    literal = shlex.join([f"Authorization: Bearer {token}", url + _ROUTE])
    cron = f'{_SCHEDULE} {_CURL} {from_variables} >"$HOME/hotbrief-last.jsonl"'
    paragraphs = (
        phrase("For cron, paste these three lines into `crontab -e`:"),
        f"HOTBRIEF_URL={url}\nHOTBRIEF_TOKEN={token}\n{cron}",
        phrase("For Qinglong, add this task with the schedule {schedule}", schedule=_SCHEDULE),
        f"task {_CURL} {literal}",
        phrase(
            "To keep the token in the panel's variables instead, set the two above, upload\n"
            "deploy/qinglong/hotbrief_trigger.py, and add the task `task hotbrief_trigger.py`."
        ),
        phrase(
            "If the panel runs in a container, {host} is that container: put this machine's address"
            "\nin the task or HOTBRIEF_URL, and in `server.host`.",
            host=server.host,
        ),
    )
    return "\n\n".join(worded(paragraph, language) for paragraph in paragraphs)
