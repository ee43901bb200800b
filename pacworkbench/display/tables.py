"""Result tables for people: as HTML, Markdown, LaTeX and CSV. Text always stays text."""

import html
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError, each, unknown
from . import latex
from .web_files import web

MISSING = "–"
FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")
_P_VALUE = re.compile(r"(.+_)?p(_value|_holm|_adjusted)?")  # the names of columns of p-values
_MOST_DECIMALS = 15
_LONG_TEXT = 30  # characters; a longer cell wraps in HTML


def label(column: str) -> str:
    """A heading from a column's name: `best_paper` becomes `Best (paper)`. Other text is kept."""
    if not re.fullmatch(r"[a-z]\w+", column):
        return column
    text = column.replace("_percent", " (%)").replace("_paper", " (paper)").replace("_", " ")
    return (text[0].upper() + text[1:]).replace("Pacman", "Pac-Man")


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~#])", r"\\\1", text).replace("\n", " ")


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


def _exact(value: float) -> Decimal:
    """The number as it was typed, without a float's noise or trailing zeros."""
    return Decimal(f"{value:z.12g}")


def _as_published(value: float) -> str:
    return f"{_exact(value):,f}"


def _rounded(value: float, decimals: int) -> str:
    return f"{value:z,.{decimals}f}"  # `z` turns -0 into 0


def _rounded_or_below(value: float, decimals: int) -> str:
    """A small positive number, such as a p-value, reads `<0.001` and never 0."""
    if value > 0 and round(value, decimals) == 0:
        return f"<{_rounded(10**-decimals, decimals)}"
    return _rounded(value, decimals)


def _sizes(numbers: np.ndarray) -> np.ndarray:
    """The absolute values, leaving out those that say nothing of scale: 0, infinity and gaps."""
    sizes: np.ndarray = np.abs(numbers[np.isfinite(numbers) & (numbers != 0)])
    return sizes


def _decimals(values: np.ndarray, bounds: np.ndarray) -> int:
    """How many decimals suit a whole column. `bounds` is empty, or has each row's interval."""
    sizes = _sizes(np.append(values, bounds))
    if (sizes % 1 == 0).all():
        return 0
    # Short numbers, such as the settings 0.05 and 0.1, stay exact.
    if not bounds.size and all(
        len(_exact(size).normalize().as_tuple().digits) <= 4 for size in sizes
    ):
        return max(len(f"{_exact(size):f}".partition(".")[2]) for size in sizes)
    # Otherwise the largest number gets three figures.
    decimals = max(0, 2 - math.floor(math.log10(sizes.max())))
    # Up to two more decimals keep the narrowest interval, or else the smallest number, visible.
    details = _sizes(np.diff(bounds)) if bounds.size else sizes
    finest = details.min(initial=sizes.max())
    needed = math.ceil(math.log10(3) - math.log10(finest))  # for 3 in the last place
    return min(max(decimals, needed), decimals + 2)


def _format(frame: pd.DataFrame, name: str, decimals: int | None) -> Callable[[Any], str]:
    """How to write every value and bound of a column. `decimals` is the user's choice, if any."""
    values, bounds = frame[name], _bounds(frame, name)
    meaning = "" if _is_matrix(frame) else name
    if not _is_numeric(values) or meaning.endswith("seed"):
        return str
    if decimals is None:
        if values.dtype.kind in "iu" and not bounds:
            return "{:,}".format
        if meaning.endswith("_paper"):
            return _as_published
        if _P_VALUE.fullmatch(meaning):
            decimals = 3
        else:
            decimals = min(_decimals(_floats(values), _floats(frame[bounds])), _MOST_DECIMALS)
    return partial(_rounded if bounds else _rounded_or_below, decimals=decimals)


def _floats(numbers: pd.DataFrame | pd.Series) -> np.ndarray:
    floats: np.ndarray = numbers.astype("Float64").to_numpy(float, na_value=np.nan)
    return floats


def _column(frame: pd.DataFrame, name: str, decimals: int | None = None) -> Column:
    """A column as text, with one precision for all its values and intervals."""
    values, bounds = frame[name], _bounds(frame, name)
    show = _format(frame, name, decimals)
    intervals = [""] * len(frame)
    if bounds:
        pairs = _floats(frame[bounds])
        intervals = ["" if pd.isna(low) else f"[{show(low)}, {show(high)}]" for low, high in pairs]
    return Column(
        name if _is_matrix(frame) else label(name),
        _is_numeric(values),
        [MISSING if gap else show(value) for value, gap in zip(values, values.isna(), strict=True)],
        intervals,
    )


def _shown_names(frame: pd.DataFrame) -> list[str]:
    """The columns' names, without those that show as another column's interval."""
    bounds = {bound for name in frame.columns for bound in _bounds(frame, name)}
    return [name for name in frame.columns if name not in bounds]


def _known_names(frame: pd.DataFrame, names: Any) -> list[str]:
    """The names that a user gave, each of which must be a shown column's."""
    known = _shown_names(frame)
    names = [str(name) for name in each(names)]
    for name in names:
        if name not in known:
            raise unknown("column", name, known)
    return names


def _chosen_decimals(frame: pd.DataFrame, digits: int | Mapping[str, int] | None) -> dict[str, int]:
    """The decimals that a user asks for, by column. One number leaves published figures alone."""
    if digits is None:
        return {}
    counts = list(digits.values()) if isinstance(digits, Mapping) else [digits]
    for count in counts:
        whole = isinstance(count, Integral) and not isinstance(count, bool)
        if not whole or not 0 <= count <= _MOST_DECIMALS:
            raise InputError(
                f"digits should be a whole number from 0 to {_MOST_DECIMALS}, not {count!r}"
            )
    if isinstance(digits, Mapping):
        return dict(zip(_known_names(frame, digits.keys()), map(int, counts), strict=True))
    floats = [name for name in frame.columns if frame[name].dtype.kind == "f"]
    return {name: int(digits) for name in floats if not name.endswith("_paper")}


def _chosen_columns(
    frame: pd.DataFrame, columns: Sequence[str] | Mapping[str, str], decimals: Mapping[str, int]
) -> list[Column]:
    """The columns that a user asks for, in order. A mapping gives their headings too."""
    names = _known_names(frame, columns.keys() if isinstance(columns, Mapping) else columns)
    chosen = [_column(frame, name, decimals.get(name)) for name in names]
    if not isinstance(columns, Mapping):
        return chosen
    pairs = zip(chosen, columns.values(), strict=True)
    return [column._replace(heading=str(heading)) for column, heading in pairs]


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
        return [_column(frame, name) for name in _shown_names(frame)]

    def to_html(self) -> str:
        def cell(tag: str, column: Column, text: str, interval: str = "") -> str:
            kind = ' class="pw-number"' if column.numeric else ""
            if not column.numeric and len(text) > _LONG_TEXT:
                kind = ' class="pw-prose"'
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

    def to_latex(
        self,
        *,
        label: str | None = None,
        columns: Sequence[str] | Mapping[str, str] | None = None,
        digits: int | Mapping[str, int] | None = None,
        bare: bool = False,
    ) -> str:
        """A float that fits the page. It needs the packages array, booktabs and graphicx.

        `label` is the name to refer to it by. `columns` lists the columns to keep, or maps them
        to headings. `digits` gives the decimals of all float columns, or of each by its name.
        `bare` gives only the `tabular`, without the float and its caption.
        """
        frame = flat(self.frame)
        decimals = _chosen_decimals(frame, digits)
        kept = _shown_names(frame) if columns is None else columns
        chosen = _chosen_columns(frame, kept, decimals)
        if columns is not None and not chosen:
            raise InputError("columns should name at least one column")
        if not bare:
            return latex.floats(chosen, self._full_caption, label)
        if label is not None:
            raise InputError("a bare table has no caption to label: leave out label or bare")
        return latex.bare_tabular(chosen)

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
