"""Result tables for people: as HTML, Markdown, LaTeX and CSV. Text always stays text."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from .web_files import web

MISSING = "–"
FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*-`'"}  # or they join what comes before them
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "\n": " ",
        MISSING: "--",
    }
)


def label(column: str) -> str:
    """A heading from a column's name: `best_paper` becomes `Best (paper)`. Other text is kept."""
    if not re.fullmatch(r"[a-z]\w+", column):
        return column
    text = column.replace("_percent", " (%)").replace("_paper", " (paper)").replace("_", " ")
    return (text[0].upper() + text[1:]).replace("Pacman", "Pac-Man")


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~#])", r"\\\1", text).replace("\n", " ")


def _latex(text: str) -> str:
    return text.translate(_LATEX)


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    formula = isinstance(value, str) and value.startswith(FORMULA_SIGNS)
    return f"'{value}" if formula else value


def to_csv(frame: pd.DataFrame) -> str:
    frame = frame.copy()
    for name in frame.select_dtypes(exclude="number").columns:
        frame[name] = frame[name].map(_inert)
    return frame.rename(columns=_inert).to_csv(index=False, lineterminator="\n")


class Column(NamedTuple):
    heading: str
    numeric: bool
    values: list[str]
    intervals: list[str]  # empty strings where there is none

    def joined(self, escape: Callable[[str], str] = str) -> list[str]:
        pairs = zip(self.values, self.intervals, strict=True)
        return [f"{escape(value)} {interval}".rstrip() for value, interval in pairs]


def number(value: float, spec: str = ",.0f") -> str:
    """`value` in the format `spec`, unless that would leave it fewer than two figures."""
    text = format(value, spec)
    too_coarse = len(re.sub(r"\D", "", text).lstrip("0")) < 2 and value != float(
        text.replace(",", "")
    )
    return format(value, ".2g") if too_coarse else text


def _column(frame: pd.DataFrame, name: str) -> Column:
    """Large numbers lose their decimals; small ones keep three figures."""
    values, bounds = frame[name], _bounds(frame, name)
    numeric = _is_numeric(values)
    is_seed = name.endswith("seed") and not _is_matrix(frame)
    show: Callable[[Any], str] = str
    if numeric and not is_seed:
        largest = frame[[name, *bounds[:1]]].astype(float).abs().max().max()
        whole = values.dtype.kind in "iu" or largest > 100
        show = partial(number, spec=",.0f" if whole else ".1f" if largest >= 10 else ".3g")
    intervals = [""] * len(frame)
    if bounds:
        pairs = frame[bounds].to_numpy(float)
        intervals = ["" if pd.isna(low) else f"[{show(low)}, {show(high)}]" for low, high in pairs]
    return Column(
        name if _is_matrix(frame) else label(name),
        numeric,
        [MISSING if gap else show(value) for value, gap in zip(values, values.isna(), strict=True)],
        intervals,
    )


def _is_numeric(values: pd.Series) -> bool:
    return bool(values.isna().all() or values.dtype.kind in "iuf")


def _is_matrix(frame: pd.DataFrame) -> bool:
    """Whether the headings are data, such as the teams' names after a pivot, and so mere text."""
    return frame.columns.name is not None


def _bounds(frame: pd.DataFrame, name: str) -> list[str]:
    """The two columns that hold this one's interval, or none."""
    bounds = [f"{name}_low", f"{name}_high"]
    if _is_matrix(frame) or not set(bounds) <= set(frame.columns):
        return []
    return bounds if all(_is_numeric(frame[bound]) for bound in bounds) else []


def flat(table: pd.DataFrame | pd.Series) -> pd.DataFrame:
    """Columns with plain names, and row labels, unless they are mere numbers, as columns too."""
    frame = pd.DataFrame(table)
    headings = ["_".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in frame.columns]
    frame = frame.set_axis(pd.Index(headings, name=frame.columns.name), axis=1)
    if not any(frame.index.names) and frame.index.dtype.kind in "iu":
        return frame
    labels: list[str] = []
    for name in frame.index.names:
        heading = str(name or " ")
        while heading in headings + labels:
            heading += " "
        labels.append(heading)
    return frame.reset_index(names=labels)


@dataclass(frozen=True)
class Table:
    """A DataFrame whose `x`, `x_low` and `x_high` show as one estimate with its interval."""

    frame: pd.DataFrame | pd.Series
    caption: str = ""
    conditions: str = ""  # a sentence after the caption, on how the numbers were obtained

    @property
    def _full_caption(self) -> str:
        """The caption and then the conditions, with a full stop between them."""
        caption = self.caption.rstrip()
        if caption and self.conditions and not caption.endswith((".", "?", "!")):
            caption += "."
        return f"{caption} {self.conditions}".strip()

    def columns(self) -> list[Column]:
        frame = flat(self.frame)
        bounds = {bound for name in frame.columns for bound in _bounds(frame, name)}
        return [_column(frame, name) for name in frame.columns if name not in bounds]

    def to_html(self) -> str:
        def cell(tag: str, column: Column, text: str, interval: str = "") -> str:
            kind = ' class="pw-number"' if column.numeric else ""
            below = f" <small>{interval}</small>" if interval else ""
            return f"<{tag}{kind}>{html.escape(text)}{below}</{tag}>"

        columns = self.columns()
        head = "".join(cell("th", column, column.heading) for column in columns)
        body = "".join(
            f"<tr>{''.join(cell('td', c, c.values[row], c.intervals[row]) for c in columns)}</tr>"
            for row in range(len(self.frame))
        )
        table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
        return captioned(self.caption, table, self.conditions)

    def to_markdown(self) -> str:
        columns = [
            [_markdown(c.heading), "--:" if c.numeric else "---", *c.joined(_markdown)]
            for c in self.columns()
        ]
        rows = "".join(f"| {' | '.join(row)} |\n" for row in zip(*columns, strict=True))
        caption = _markdown(self._full_caption)
        return f"{caption}\n\n{rows}" if caption else rows

    def to_latex(self) -> str:
        """A float that needs only booktabs. Intervals go below their values, to fit a page."""
        columns = self.columns()
        alignment = "".join("r" if column.numeric else "l" for column in columns)

        def line(cells: Sequence[str]) -> str:
            return " & ".join(cells) + r" \\"

        def heading(column: Column) -> str:
            text = _latex(column.heading)
            first, _, last = text.rpartition(" ")
            return rf"\shortstack[r]{{{first}\\{last}}}" if first and column.numeric else text

        def value(column: Column, row: int) -> str:
            text = column.values[row]
            return _latex(text).replace("{-}", "$-$") if column.numeric else _latex(text)

        caption = _latex(self._full_caption)
        body = []
        for row in range(len(self.frame)):
            body.append(line([value(column, row) for column in columns]))
            intervals = [column.intervals[row].replace("-", "$-$") for column in columns]
            if any(intervals):
                body[-1] += "[-2pt]"
                body.append(line([text and rf"{{\tiny {text}}}" for text in intervals]) + "[2pt]")
        return "\n".join(
            [
                r"\begin{table}",
                r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
                *([rf"\caption{{{caption}}}\smallskip"] if caption else []),
                r"\makebox[\linewidth]{%",  # a wide table then spreads into both margins
                rf"\begin{{tabular}}{{{alignment}}}",
                r"\toprule",
                line([heading(column) for column in columns]),
                r"\midrule",
                *body,
                r"\bottomrule",
                r"\end{tabular}}",
                "\\end{table}\n",
            ]
        )

    def _repr_html_(self) -> str:
        return f"<style>{web('results.css')}</style>{self.to_html()}"

    def __repr__(self) -> str:
        columns = self.columns()
        cells = pd.DataFrame([c.joined() for c in columns], [c.heading for c in columns]).T
        return f"{self._full_caption}\n{cells.to_string(index=False)}".lstrip("\n")


def captioned(caption: str, content: str, conditions: str = "") -> str:
    """HTML `content` under its caption, with the conditions in lighter type."""
    note = f" <small>{html.escape(conditions)}</small>" if conditions else ""
    return (
        '<figure class="pw-result mathjax_ignore tex2jax_ignore">'
        f"<figcaption>{html.escape(caption)}{note}</figcaption><div>{content}</div></figure>"
    )
