"""Reports and errors in the shapes of Dify's workflow API."""

import json
import queue
import uuid
from collections.abc import Iterator
from typing import Any

from flask import Response

from service.pipeline.execution import Execution
from service.store.reports import Report, StageReport, Status

PING_SECONDS = 10.0
_WORKFLOW_ID = str(uuid.uuid5(uuid.NAMESPACE_OID, "hotbrief"))
_ERROR_CODES = {
    400: "invalid_param",
    401: "unauthorized",
    404: "not_found",
    405: "method_not_allowed",
    413: "request_entity_too_large",
    429: "too_many_requests",
}

Json = dict[str, Any]


def error_body(status: int, message: str) -> Json:
    code = _ERROR_CODES.get(status, "invalid_param" if status < 500 else "internal_server_error")
    return {"code": code, "message": message, "status": status}


def blocking_body(report: Report) -> Json:
    return _envelope(report, _data(report))


def detail_body(report: Report) -> Json:
    return {**_data(report), "inputs": json.dumps(report.inputs, ensure_ascii=False)}


def event_stream(execution: Execution) -> Response:
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    events = _events(execution.report, execution.progress)
    return Response(events, mimetype="text/event-stream", headers=headers)


def _events(report: Report, progress: queue.SimpleQueue[StageReport | Report]) -> Iterator[str]:
    """Server-sent events for a pass that has just started."""

    def event(name: str, data: Json) -> str:
        return f"data: {json.dumps({'event': name, **_envelope(report, data)})}\n\n"

    started = {"id": report.id, "workflow_id": _WORKFLOW_ID, "inputs": report.inputs}
    yield event("workflow_started", started | {"created_at": int(report.started)})
    index = 0
    while True:
        try:
            update = progress.get(timeout=PING_SECONDS)
        except queue.Empty:
            yield "event: ping\n\n"
            continue
        if isinstance(update, Report):
            yield event("workflow_finished", _data(update))
            return
        index += update.status == Status.RUNNING
        name = "node_started" if update.status == Status.RUNNING else "node_finished"
        yield event(name, _node(report, update, index))


def _envelope(report: Report, data: Json) -> Json:
    return {"task_id": report.id, "workflow_run_id": report.id, "data": data}


def _data(report: Report) -> Json:
    running, left_out = report.status == Status.RUNNING, report.outputs.get("left_out", {})
    return {
        "id": report.id,
        "workflow_id": _WORKFLOW_ID,
        "status": report.status,
        "outputs": report.outputs,
        "error": report.error,
        "elapsed_time": round(float(report.seconds), 3),
        "total_tokens": report.tokens,
        "total_steps": len(report.stages),
        "exceptions_count": len(report.outputs.get("problems", ())) + left_out.get("problems", 0),
        "created_at": int(report.started),
        "finished_at": None if running else int(report.started + report.seconds),
    }


def _node(report: Report, stage: StageReport, index: int) -> Json:
    node = {
        "id": str(uuid.uuid5(uuid.UUID(report.id), stage.name)),
        "node_id": stage.name,
        "node_type": "code",
        "title": stage.name,
        "index": index,
        "created_at": int(stage.started),
    }
    if stage.status == Status.RUNNING:
        return node
    return node | {
        # Dify's word for a node whose failure was handled.
        "status": "exception" if stage.status == Status.PARTIAL else stage.status,
        "outputs": {"problems": stage.problems},
        "error": "; ".join(stage.problems) or None,
        "elapsed_time": round(stage.seconds, 3),
        "finished_at": int(stage.started + stage.seconds),
    }
