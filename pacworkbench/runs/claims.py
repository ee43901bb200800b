"""From tests of a paper's claims under several readings, to one verdict on each claim."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import pydantic

from ..errors import unknown
from ..published import Paper
from ..statistics import CONTRADICTED, FEWEST_REPEATS, HOLDS, UNDECIDED

DEFAULT = "default"  # the name of the reading that a notebook's own parameters give
DEPENDS = "depends"
ESTIMATE = ["ours", "ours_low", "ours_high"]
COLUMNS = ["section", "claim", "measure", "holds_if", "paper", *ESTIMATE, "verdict", "remark"]


class Test(pydantic.BaseModel):
    """One claim under one reading, as `statistics.judged` found it."""

    claim: str
    reading: str
    ours: float | None
    ours_low: float | None
    ours_high: float | None
    verdict: str
    holds_if: str
    samples: int
    case: str = ""  # the rival or the measure that fared worst
    obstacle: str = ""  # why this run cannot decide the claim


def tests_of(
    paper: Paper, results: Mapping[str, Mapping[str, Any]], parameters: Mapping[str, Any]
) -> list[Test]:
    """`results` has each reading's `judged` results, by claim."""
    tests = []
    for reading, by_claim in results.items():
        for claim, result in by_claim.items():
            if claim not in paper.claims:
                raise unknown("claim", claim, paper.claims)
            found: Any = {name: None if pd.isna(value) else value for name, value in result.items()}
            if obstacle := _obstacle(paper, parameters, result["samples"]):
                found |= {"verdict": UNDECIDED, "obstacle": obstacle}
            tests.append(Test(claim=claim, reading=reading, **found))
    return tests


def _obstacle(paper: Paper, parameters: Mapping[str, Any], samples: int) -> str:
    if is_trial(parameters) or samples < FEWEST_REPEATS:
        return "too few repeats to judge"
    changed = [
        name for name, value in paper.protocol.items() if parameters.get(name, value) != value
    ]
    return f"not the paper's {', '.join(changed)}" if changed else ""


def is_trial(parameters: Mapping[str, Any]) -> bool:
    repeats = parameters.get("repeats")
    return isinstance(repeats, int) and repeats < FEWEST_REPEATS


def verdict_of(tests: Sequence[Test]) -> tuple[str, str]:
    """A claim's verdict, and a remark on its other readings. The first test is the default's.

    That test decides, unless the claim holds under one reading and is contradicted under another.
    """
    default, others = tests[0], tests[1:]
    differing: dict[str, list[str]] = {}
    for test in others:
        if test.verdict != default.verdict:
            differing.setdefault(test.verdict, []).append(f"“{test.reading}”")
    remarks = [f"{verdict} with {', '.join(names)}" for verdict, names in differing.items()]
    if {HOLDS, CONTRADICTED} <= {test.verdict for test in tests}:
        deciding = [*differing.get(HOLDS, []), *differing.get(CONTRADICTED, [])]
        remarks.insert(0, f"{default.verdict} by default")
        return f"{DEPENDS} on {', '.join(deciding)}", "; ".join(remarks)
    agreement = f"the same under all {len(tests)} readings" if others else "one reading was run"
    return default.verdict, default.obstacle or "; ".join(remarks) or agreement


def verdicts(paper: Paper, tests: Sequence[Test]) -> pd.DataFrame:
    """A row for each claim that was tested, in the paper's order, labelled by its key."""
    rows = {}
    for key, claim in paper.claims.items():
        if own := [test for test in tests if test.claim == key]:
            default = own[0]
            verdict, remark = verdict_of(own)
            rows[key] = {
                "section": claim.section,
                "claim": claim.says,
                "measure": f"{claim.measure}, {default.case}" if default.case else claim.measure,
                "holds_if": default.holds_if,
                "paper": claim.figure,
                **{name: getattr(default, name) for name in ESTIMATE},
                "verdict": verdict,
                "remark": remark,
            }
    table = pd.DataFrame.from_dict(rows, orient="index").reindex(columns=COLUMNS)
    return table.astype(dict.fromkeys(ESTIMATE, float))


def against_readings(paper: Paper, tests: Sequence[Test]) -> pd.DataFrame:
    """A row for each claim and a column for each reading, with the verdict under it."""
    rows: dict[str, dict[str, str]] = {}
    for test in sorted(tests, key=lambda test: list(paper.claims).index(test.claim)):
        row = rows.setdefault(test.claim, {"Claim": paper.claims[test.claim].says})
        row[test.reading] = test.verdict
    columns = ["Claim", *dict.fromkeys(test.reading for test in tests)]
    return pd.DataFrame(list(rows.values()), columns=pd.Index(columns, name="reading"))
