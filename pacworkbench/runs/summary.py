"""What the runs in a folder say of each paper: the opening of the report, and claims.csv."""

from collections import Counter
from html import escape
from typing import Any, NamedTuple

import pandas as pd

from ..display.tables import Table
from ..published import Paper
from ..statistics import CONTRADICTED, HOLDS, UNDECIDED
from . import claims
from .claims import DEPENDS, ESTIMATE
from .loading import Run

# How a verdict reads of one claim, and of several.
_VERBS = {
    HOLDS: ("holds", "hold"),
    CONTRADICTED: ("is contradicted", "are contradicted"),
    UNDECIDED: ("is undecided", "are undecided"),
    DEPENDS: ("depends on a reading", "depend on a reading"),
}


class Findings(NamedTuple):
    paper: Paper
    table: pd.DataFrame  # a row for each of its claims, with the `run` that tested it


def findings(runs: list[Run]) -> list[Findings]:
    """One for each paper that a run is about."""
    papers = {run.record.paper.name: run.record.paper for run in runs if run.record.paper}
    return [Findings(paper, _all_claims(paper, runs)) for paper in papers.values()]


def _all_claims(paper: Paper, runs: list[Run]) -> pd.DataFrame:
    """A claim is taken from the run that has its notebook's name, or else from the latest."""
    rows: dict[str, dict[str, Any]] = {}
    for key, claim in paper.claims.items():
        rows[key] = {"section": claim.section, "claim": claim.says, "measure": claim.measure}
        rows[key] |= {"paper": claim.figure, "verdict": UNDECIDED, "run": ""}
        rows[key]["remark"] = f"not run: use pacworkbench reproduce {claim.notebook}"
    for run in sorted(runs, key=lambda run: run.record.finished):
        own = run.record.paper
        if own and own.name == paper.name:
            tested: Any = claims.verdicts(own, run.record.tests).to_dict("index")
            source = {"run": run.folder.name, "conditions": run.record.conditions}
            for key in tested.keys() & rows.keys():
                if rows[key]["run"] != paper.claims[key].notebook:
                    given = [test.verdict for test in run.record.tests if test.claim == key]
                    counts = {"readings": len(given), "agreeing": given.count(given[0])}
                    rows[key] = tested[key] | counts | source
    table = pd.DataFrame.from_dict(rows, orient="index")
    table = table.reindex(columns=[*claims.COLUMNS, "readings", "agreeing", "run", "conditions"])
    return table.astype({"readings": "Int64", "agreeing": "Int64"})


def as_table(found: list[Findings]) -> pd.DataFrame:
    """The rows of claims.csv."""
    if not found:
        return pd.DataFrame(columns=["source", "key", *claims.COLUMNS])
    tables = {paper.name: table for paper, table in found}
    return pd.concat(tables, names=["source", "key"]).reset_index()


def tally(found: Findings) -> str:
    """A sentence on how the verdicts divide."""
    counts = Counter(map(_kind, found.table["verdict"]))
    shares = [f"{counts[kind]} {_VERBS[kind][counts[kind] > 1]}" for kind in _VERBS if counts[kind]]
    listed = " and ".join(filter(None, [", ".join(shares[:-1]), *shares[-1:]]))
    return f"Of its {len(found.table)} claims, {listed}."


def _headlines(found: Findings) -> list[str]:
    """A paragraph's HTML for each main claim that was tested."""
    paragraphs = []
    for key, claim in found.paper.claims.items():
        row = found.table.loc[key]
        if claim.headline and row["run"]:
            measure, estimate = str(row["measure"]), _estimate(row)
            if " (%)" in measure:
                measure, estimate = measure.replace(" (%)", ""), estimate.replace(" ", "% ", 1)
            evidence = _sentence(f"{measure} is {estimate}{_agreement(row)}")
            said = f"It claims that {claim.says}. {evidence}"
            paragraphs.append(f"{_badge(str(row['verdict']))} {escape(said)}")
    return paragraphs


def _badge(verdict: str) -> str:
    kind = escape(_kind(verdict))
    return f'<b class="pw-verdict pw-{kind}">{kind}</b>'


def _agreement(row: Any) -> str:
    """How far the verdict reaches across the readings."""
    if row["agreeing"] == row["readings"]:
        return f", and all {row['readings']} readings agree" if row["readings"] > 1 else ""
    if _kind(row["verdict"]) == DEPENDS:
        return f": {row['remark']}"
    return f", but only {row['agreeing']} of {row['readings']} readings give that verdict"


def _kind(verdict: str) -> str:
    return verdict.split()[0]


def _estimate(row: Any) -> str:
    """Our figure and its interval, to a precision that suits this row alone."""
    (column,) = Table(pd.DataFrame([row[ESTIMATE].to_dict()], dtype=float)).columns()
    return column.joined()[0]


def cards(found: list[Findings]) -> str:
    """Each paper's citation and summary, side by side."""
    articles = []
    for number, each in enumerate(found):
        paper = each.paper
        link = f'<a href="#paper-{number}"><b>{tally(each)}</b></a>'
        paragraphs = [escape(paper.subject), link, *_headlines(each)]
        text = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
        heading = f"<h2>{escape(paper.name)}</h2><cite>{escape(paper.citation)}</cite>"
        articles.append(f"<article>{heading}{text}</article>")
    return f'<div class="pw-papers">{"".join(articles)}</div>'


def claims_section(number: int, found: Findings, anchors: dict[str, str]) -> str:
    """A paper's claims. Each verdict links to the place that `anchors` gives for its run."""
    rows = []
    for _, row in found.table.iterrows():
        text = {name: escape(str(value)) for name, value in row.items()}
        verdict = _badge(row["verdict"])
        if row["run"]:
            verdict = f'<a href="#{anchors[row["run"]]}" title="See the evidence">{verdict}</a>'
        test = f"; it holds if {text['holds_if']}" if row["run"] else ""
        cells = [
            text["section"],
            f"{_sentence(text['claim'])}<small>We measure {text['measure']}{test}.</small>",
            text["paper"],
            escape(_estimate(row)),
            f"{verdict}<small>{_sentence(text['remark'])}</small>",
        ]
        rows.append(f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>")
    head = "".join(f"<th>{name}</th>" for name in ("Section", "Claim", "Paper", "Ours", "Verdict"))
    sources = found.table[["run", "conditions"]].dropna().drop_duplicates().to_numpy()
    notes = "".join(f"<p><small>{escape(f'{run}: {text}')}</small></p>" for run, text in sources)
    return (
        f'<section id="paper-{number}"><h2>The claims of {escape(found.paper.name)}</h2>'
        f'<table class="pw-claims"><thead><tr>{head}</tr></thead>'
        f"<tbody>{''.join(rows)}</tbody></table>{notes}</section>"
    )


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."
