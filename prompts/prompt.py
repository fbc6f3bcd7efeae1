import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

Answer = TypeVar("Answer")


@dataclass(frozen=True, kw_only=True)
class Prompt(Generic[Answer]):
    """One request to a model, and how to read its answer."""

    task: str
    version: int
    tier: Literal["light", "heavy"]
    system: str
    data: str
    """JSON: the only place where scraped text appears."""
    schema: dict[str, Any]
    temperature: float
    max_tokens: int
    parse: Callable[[str], Answer]
    """Raises ValueError for an answer that breaks the contract."""

    @property
    def hash(self) -> str:
        contract = f"{self.task}\n{self.version}\n{self.system}"
        return hashlib.sha256(contract.encode()).hexdigest()[:12]

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": "system", "content": self.system}, {"role": "user", "content": self.data}]
