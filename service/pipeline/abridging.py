"""Keeps a report small, whatever the caller sent and however much went wrong."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from service.store.reports import Report

_INPUT_BYTES = 2000
_ERROR_LENGTH = 1000
_LINES_KEPT = 30
_RECORDS_KEPT = 100


def abridged_inputs(inputs: dict[str, Any]) -> dict[str, Any]:
    """The shortest that fit, with the number of the others as `left_out`."""
    sizes = {name: len(json.dumps({name: value})) for name, value in inputs.items()}
    names = sorted(inputs, key=sizes.__getitem__)
    fitting = sum(total <= _INPUT_BYTES for total in accumulate(sizes[name] for name in names))
    if fitting == len(inputs):
        return inputs
    return {name: inputs[name] for name in names[:fitting]} | {"left_out": len(inputs) - fitting}


def error_of(problems: Sequence[str]) -> str:
    ends = accumulate(len(problem) + 2 for problem in problems[:_LINES_KEPT])
    return "; ".join(abridged_lines(problems, sum(end <= _ERROR_LENGTH for end in ends)))


def abridged_lines(lines: Sequence[str], kept: int = _LINES_KEPT) -> tuple[str, ...]:
    more = [f"and {len(lines) - kept} more"] if len(lines) > kept else []
    return (*lines[:kept], *more)


def for_answer(report: Report) -> Report:
    return _cut(report, ("problems", "warnings"), _LINES_KEPT)


def for_store(report: Report) -> Report:
    """The caller gets every post, as a dry run is for showing them."""
    return _cut(report, ("posts", "calls"), _RECORDS_KEPT)


def _cut(report: Report, names: Sequence[str], kept: int) -> Report:
    outputs = dict(report.outputs)
    for name in names:
        if (extra := len(outputs.get(name, ())) - kept) > 0:
            outputs[name] = outputs[name][:kept]
            outputs["left_out"] = outputs["left_out"] | {name: extra}
    return replace(report, outputs=outputs)
