import re
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainValidator, model_validator

from prompts.wording import TASKS
from service.common.reasons import Invalid
from service.common.snapshot import content_of, observed
from service.config.fields import (
    NO_SECRET,
    BaseUrl,
    Folded,
    KeyFault,
    Positive,
    Proxy,
    Seconds,
    Secret,
    Section,
    suggestion,
)

OLLAMA_URL = "http://127.0.0.1:11434"
_ENFORCED = {"model", "messages", "stream", "response_format", "temperature", "top_p", "top_k", "n"}
_WORDING_FILES = [f"{task}.{language}.txt" for task in TASKS for language in ("zh", "en")]
_MAX_WORDING_BYTES = 8000
_Preference = Annotated[str, Field(max_length=300)]


def _effort(value: object) -> bool | str:
    efforts = {"true": True, "false": False} | {word: word for word in ("low", "medium", "high")}
    if (word := str(value).lower()) not in efforts:
        raise Invalid('write true, false, "low", "medium" or "high"')
    return efforts[word]


def _duration(value: object) -> float | str:
    """Ollama takes a number of seconds, or a text with units; but no text without them."""
    text = str(value).lower().replace(" ", "")
    if re.fullmatch(r"-?\d{1,9}(\.\d+)?", text, re.ASCII):
        return float(text)
    if not re.fullmatch(r"-?(\d+(\.\d+)?[hms])+", text, re.ASCII):
        raise Invalid('write a time such as "30m" or "2h", or -1 to keep the model loaded')
    return text


class ModelSettings(Section):
    kind: Annotated[Literal["ollama", "openai"], Folded] = "ollama"
    name: str
    tier: Annotated[Literal["light", "heavy", "both"], Folded] = "both"
    url: BaseUrl | None = None
    api_key: Secret = NO_SECRET
    proxy: Proxy = None
    timeout_seconds: Seconds = 90
    concurrency: Annotated[Positive, Field(le=100)] | None = None
    context_tokens: Positive = 8192
    think: Annotated[Literal["low", "medium", "high"] | bool, PlainValidator(_effort)] = False
    keep_alive: Annotated[float | str | None, PlainValidator(_duration)] = None
    response_format: Annotated[Literal["json_object", "json_schema", "none"], Folded] = (
        "json_object"
    )
    extra_body: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)

    @model_validator(mode="after")
    def _require_address(self) -> Self:
        if self.kind == "openai" and not self.url:
            raise Invalid("set `url` to the host's address, which usually ends in /v1")
        if enforced := sorted(_ENFORCED.intersection(self.extra_body)):
            raise KeyFault("extra_body", "hotbrief sets `{key}` itself; remove it", key=enforced[0])
        return self

    @property
    def slots(self) -> int:
        # Ollama serves one request at a time; a queue there would only eat into the timeout.
        return self.concurrency or (1 if self.kind == "ollama" else 10)


class PromptSettings(Section):
    tone: _Preference = ""
    emphasis: _Preference = ""
    folder: str = ""
    review: bool = False

    @model_validator(mode="after")
    def _read_folder(self) -> Self:
        try:
            self.own  # noqa: B018 (read now, so that a bad file stops the start)
        except OSError as error:
            raise KeyFault(
                "folder",
                "{path} cannot be read: {cause}",
                path=error.filename,
                cause=error.strerror,
            ) from None
        return self

    @cached_property
    def own(self) -> dict[str, str]:
        texts = observed(_texts_in, Path(self.folder).expanduser()) if self.folder else []
        return {file.name.lower(): _guidance(file) for file in texts}


def _texts_in(folder: Path) -> list[Path]:
    return sorted(f for f in folder.iterdir() if f.suffix.lower() == ".txt" and f.name[0] != ".")


def _guidance(file: Path) -> str:
    if file.name.lower() not in _WORDING_FILES:
        raise KeyFault(
            "folder",
            "{name} is for no task; {hint}",
            name=file.name,
            hint=suggestion(file.name, _WORDING_FILES),
        )
    if len(content := content_of(file)) > _MAX_WORDING_BYTES:
        raise KeyFault("folder", "{path} is larger than 8 kB", path=file)
    try:
        lines = [line.strip() for line in content.decode("utf-8-sig").splitlines()]
    except UnicodeDecodeError:
        raise KeyFault("folder", "{path} is not UTF-8 text; save it as UTF-8", path=file) from None
    # In a copy of a bundled file, the protocol follows this rule, and it stays ours.
    if text := "\n".join(takewhile("---".__ne__, lines)).strip():
        return text
    raise KeyFault("folder", "{path} is empty", path=file)
