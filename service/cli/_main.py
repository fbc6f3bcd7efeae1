"""The script in an environment that 67734d6 installed starts from here."""

from service.cli.main import main

__all__ = ["main"]
