"""What all findings share: they are frozen, and their JSON is strict and reproducible."""

import json
from typing import Any

from pydantic import BaseModel, ConfigDict

SIGNIFICANT_DIGITS = 9


class Finding(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, populate_by_name=True)


def to_json(finding: Finding) -> str:
    plain = rounded(finding.model_dump(mode="json"))
    return json.dumps(plain, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def rounded(value: Any) -> Any:
    """Drops the last digits, which differ between processors and say nothing."""
    if isinstance(value, float):
        return float(f"{value:.{SIGNIFICANT_DIGITS}g}")
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [rounded(item) for item in value]
    return value
