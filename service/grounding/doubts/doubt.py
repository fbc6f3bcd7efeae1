import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any


@dataclass(frozen=True)
class Doubt:
    kind: str
    words: str
    measures: dict[str, float]
    is_plain: bool = False
    """Nothing is left to weigh, as when the clause is the evidence but for this one change."""

    @property
    def is_fault(self) -> bool:
        """By a logistic model of its kind. `python -m benchmarks.training.doubts` fits them."""
        model = _models()[self.kind]
        weighed = (model["weights"][name] * value for name, value in self.measures.items())
        return self.is_plain or bool(sum(weighed) > model["threshold"])


@cache
def _models() -> Any:
    return json.loads((files("service.grounding.doubts") / "weights.json").read_bytes())
