"""
cron: */10 * * * *
new Env('hotbrief')

Runs one pass with curl, and exits with curl's status. Reads HOTBRIEF_URL and HOTBRIEF_TOKEN.
"""

import os
import subprocess
import sys

OPTIONS = "-sS --fail-with-body --max-time 180 --retry 2 --retry-delay 20 --retry-connrefused"


def required(variable: str) -> str:
    if value := os.environ.get(variable, "").strip():
        return value
    print(f"Set {variable} in the panel's environment variables.", file=sys.stderr)
    sys.exit(2)


def main() -> int:
    url = required("HOTBRIEF_URL").rstrip("/") + "/v1/workflows/run?strict=true"
    # Through standard input, so that the token is not in the process list.
    header = f"Authorization: Bearer {required('HOTBRIEF_TOKEN')}"
    command = ["curl", *OPTIONS.split(), "-X", "POST", "-H", "@-", url]
    return subprocess.run(command, input=header.encode()).returncode


if __name__ == "__main__":
    sys.exit(main())
