"""The lines of deploy/, filled in. That folder is not installed, so a test keeps them alike."""

from service.config._settings import ServerSettings

_SCHEDULE = "*/10 * * * *"
_CURL = (
    "curl -sS --fail-with-body --max-time 180 --retry 2 --retry-delay 20 --retry-connrefused "
    '-X POST -H "Authorization: Bearer ${HOTBRIEF_TOKEN:?}" '
    '"${HOTBRIEF_URL:?}/v1/workflows/run?strict=true"'
)


def trigger_lines(server: ServerSettings) -> str:
    return f"""\
For cron, paste these three lines into `crontab -e`:

HOTBRIEF_URL=http://{server.host}:{server.port}
HOTBRIEF_TOKEN={server.token.get_secret_value()}
{_SCHEDULE} {_CURL} >"$HOME/hotbrief-last.jsonl"

For Qinglong, set the same two variables, and add this task with the schedule {_SCHEDULE}

task sh -c '{_CURL}'

If the panel runs in a container, put this machine's address in HOTBRIEF_URL and `server.host`."""
