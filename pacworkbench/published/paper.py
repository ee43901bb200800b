"""A paper and its claims, as data."""

from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic.dataclasses import dataclass


@dataclass(frozen=True)
class Claim:
    """Something that a paper says, and that a notebook tests."""

    section: str
    says: str  # a clause that can follow "It claims that"
    figure: str  # the paper's own value of the measure, if it gives one
    measure: str  # what the notebook's test estimates
    notebook: str
    headline: bool = False  # the report's summary tells of it


class Paper(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str  # a short citation
    citation: str
    subject: str = ""  # a sentence on what it does, and on which scores are better
    # What it states, by the names of the notebooks' parameters. Other values decide no claim.
    protocol: dict[str, Any] = {}
    readings: list[str] = []  # the parameters that it leaves open
    claims: dict[str, Claim]
