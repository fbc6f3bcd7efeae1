"""Imported by the fork server, so that no child pays for imports and dictionaries."""

import gc
import io

import httpcore  # noqa: F401

import channels.telegram  # noqa: F401
import service.store.redis  # noqa: F401
from service.cli.main import main
from service.demo.passes import demo_passes

list(main.commands.values())
list(demo_passes(io.StringIO()))
gc.freeze()  # or each child's collector would copy every page
