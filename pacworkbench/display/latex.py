"""Sets a table's cells, which are already text, as LaTeX that fits the page."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..errors import InputError

if TYPE_CHECKING:
    from .tables import Column

# Widths are in ems of the table's type, on the page of a plain `article`. They only guide the
# wrapping: LaTeX itself measures the result, and shrinks it if it is still too wide.
_PAGE_WIDTH = 40.5
_COLUMN_GAP = 0.95
_INTERVAL_SCALE = 0.94  # intervals are in smaller type
_NARROWEST_PROSE = 9.0  # sentences are hard to read in a narrower column
_LINES_A_PAGE = 46  # leaves room for a long caption
_LETTER_WIDTHS = (
    dict.fromkeys("ijl.,:;'![]|", 0.28)
    | dict.fromkeys(" f-", 0.34)
    | dict.fromkeys("rstI()", 0.4)
    | dict.fromkeys("cez", 0.45)
    | dict.fromkeys("ago0123456789", 0.5)
    | dict.fromkeys("bdhknpquvxy_", 0.56)
    | dict.fromkeys("MW—…→←∞", 1.03)
)
_OTHER_LETTER_WIDTH = 0.84

# Signs that pdflatex knows only as commands in mathematics.
_GREEK = "alpha beta gamma delta epsilon eta theta lambda mu pi rho sigma tau phi chi omega"
_MATHS = (
    {"×": "times", "±": "pm", "≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "∞": "infty"}
    | {"→": "rightarrow", "←": "leftarrow", "Δ": "Delta", "Σ": "Sigma"}
    | dict(zip("αβγδεηθλμπρστφχω", _GREEK.split(), strict=True))
)
_MINUS = "\N{MINUS SIGN}"
_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*-`'"}  # or they join what comes before them
    | {sign: f"$\\{command}$" for sign, command in _MATHS.items()}
    | dict.fromkeys("\n\r\t", " ")
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "–": "--",
        _MINUS: "$-$",
    }
)


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


def _width(text: str) -> float:
    """About how wide `text` is in LaTeX's default font, erring on the wide side."""
    return sum(_LETTER_WIDTHS.get(letter, _OTHER_LETTER_WIDTH) for letter in text)


def _widest(texts: Sequence[str]) -> float:
    return max(map(_width, texts), default=0)


def _wrap(text: str, width: float) -> list[str]:
    """The lines of `text`, broken between words."""
    lines: list[str] = []
    for word in text.split():
        if lines and _width(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def _least_width(column: "Column") -> float:
    """The narrowest that a column can be while it still reads well."""
    words = " ".join([column.heading, *column.values]).split()
    intervals = _widest(column.intervals) * _INTERVAL_SCALE
    heading = _width(column.heading) / 4  # about four or five lines
    prose = min(_widest(column.values) / 2, _NARROWEST_PROSE)
    return max(_widest(words), intervals, heading, prose)


def _widen(widths: list[float], wanted: list[float], room: float) -> list[float]:
    """Shares the spare room among the columns that want more, the narrowest first."""
    step = 0.1
    widths = list(widths)
    while sum(widths) + step <= room:
        cramped = [index for index, width in enumerate(widths) if width < wanted[index]]
        if not cramped:
            break
        narrowest = min(cramped, key=lambda index: widths[index])
        widths[narrowest] += step
    return widths


def _room(columns: Sequence["Column"]) -> float:
    """The page's width without the gaps between the columns."""
    return _PAGE_WIDTH - _COLUMN_GAP * (len(columns) - 1)


def _intervals_beside(columns: Sequence["Column"]) -> Sequence["Column"]:
    """Gives intervals columns of their own, if the page has room for that without wrapping."""
    spread = []
    for column in columns:
        blank = [""] * len(column.values)
        spread.append(column._replace(intervals=blank))
        if any(column.intervals):
            spread.append(column._replace(heading="", values=column.intervals, intervals=blank))
    width = sum(_widest([column.heading, *column.values]) for column in spread)
    return spread if width <= _room(spread) else columns


def _widths(columns: Sequence["Column"]) -> list[float]:
    """Each column's width. Spare room goes to the cells first, and then to the headings."""
    room = _room(columns)
    widths = [_least_width(column) for column in columns]
    widths = _widen(widths, [_widest(column.values) for column in columns], room)
    return _widen(widths, [_width(column.heading) for column in columns], room)


def _alignment(column: "Column", width: float) -> str:
    if column.numeric:
        return "r"
    if _widest(column.values) <= width:
        return "l"
    return rf">{{\raggedright\arraybackslash}}p{{{width + 0.05:.1f}em}}"  # rounded up


def _heading(column: "Column", width: float) -> str:
    """A heading of several lines is a small table, which stands on its last line."""
    lines = [escape(line) for line in _wrap(column.heading, width)]
    text = r"\\".join(lines)
    if len(lines) < 2:
        return text
    side = "r" if column.numeric else "l"
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"


def _value(column: "Column", row: int) -> str:
    text = column.values[row]
    return escape(text.replace("-", _MINUS) if column.numeric else text)


def _interval(column: "Column", row: int) -> str:
    text = column.intervals[row].replace("-", "$-$")
    return rf"{{\scriptsize {text}}}" if text else ""


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


class _Layout:
    """A table's columns, with the widths chosen for them."""

    def __init__(self, columns: Sequence["Column"]) -> None:
        columns = _intervals_beside(columns)
        self.columns = columns
        self.sized = list(zip(columns, _widths(columns), strict=True))
        self.rows = range(len(columns[0].values) if columns else 0)
        self.wraps = any(_widest(column.values) > width for column, width in self.sized)

    def _row(self, row: int) -> list[str]:
        """One row's lines of LaTeX. Intervals that had no room beside their values go below."""
        values = [_value(column, row) for column in self.columns]
        intervals = [_interval(column, row) for column in self.columns]
        if self.wraps:
            # A second line would come below the row's tallest cell, far from its value.
            cells = map(_stacked, values, intervals)
            return [_line(list(cells)) + r" \addlinespace[3pt]"]
        if any(intervals):
            return [_line(values) + "[-1pt]", _line(intervals) + "[2pt]"]
        return [_line(values)]

    def _height(self, row: int) -> float:
        """About how many lines a row takes, with the space below it."""
        lines = max(
            len(_wrap(column.values[row], width)) + bool(column.intervals[row])
            for column, width in self.sized
        )
        return max(lines, 1) + (0.35 if self.wraps or lines > 1 else 0)

    def pages(self) -> list[list[int]]:
        """The rows of each page."""
        headings = [len(_wrap(column.heading, width)) for column, width in self.sized]
        gaps = _PAGE_WIDTH - _room(self.columns)
        whole_width = gaps + sum(width for _, width in self.sized)
        shrinkage = max(1, whole_width / _PAGE_WIDTH)  # a page holds more of a shrunken table
        room = _LINES_A_PAGE * shrinkage - max(headings, default=0)
        pages: list[list[int]] = [[]]
        used = 0.0
        for row in self.rows:
            height = self._height(row)
            if pages[-1] and used + height > room:
                pages.append([])
                used = 0
            pages[-1].append(row)
            used += height
        return pages

    def tabular(self, rows: Sequence[int]) -> str:
        alignment = "".join(_alignment(column, width) for column, width in self.sized)
        # The outer padding goes, unless it is all there is: LaTeX cannot scale a width of zero.
        alignment = f"@{{}}{alignment}@{{}}" if rows and alignment else alignment or "l"
        lines = [
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            _line([_heading(column, width) for column, width in self.sized]),
            r"\midrule",
            *(line for row in rows for line in self._row(row)),
            r"\bottomrule",
            r"\end{tabular}",
        ]
        return "\n".join(lines)


def _stacked(value: str, interval: str) -> str:
    """A value above its interval, in one cell."""
    if not interval:
        return value
    return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{value}\\[-1pt]{interval}\end{{tabular}}"


def _float(title: str, tabular: str) -> str:
    lines = [
        r"\begin{table}",
        r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
        *([title] if title else []),
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{% shrinks it if too wide",
        tabular + "}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _title(caption: str, label: str | None) -> str:
    """The caption and the label. A label needs a caption, which gives the table its number."""
    if label is None:
        return rf"\caption{{{escape(caption)}}}\smallskip" if caption else ""
    if not isinstance(label, str) or not re.fullmatch(r"[A-Za-z0-9:._/-]+", label):
        raise InputError(f"label should hold only A-Z, a-z, digits and : . _ / -, not {label!r}")
    return rf"\caption{{{escape(caption)}}}\label{{{label}}}\smallskip"


def bare_tabular(columns: Sequence["Column"]) -> str:
    """All the rows in one `tabular`, for a float of the user's own."""
    layout = _Layout(columns)
    return "% Needs \\usepackage{array,booktabs}\n" + layout.tabular(layout.rows) + "\n"


def floats(columns: Sequence["Column"], caption: str, label: str | None) -> str:
    """A `table` float for each page that the rows take, since LaTeX never breaks a float."""
    layout = _Layout(columns)
    title = _title(caption, label)
    continued = r"{\normalsize\tablename~\thetable, continued\par}\smallskip" if title else ""
    first, *others = [layout.tabular(rows) for rows in layout.pages()]
    parts = [_float(title, first), *(_float(continued, other) for other in others)]
    return "% Needs \\usepackage{array,booktabs,graphicx}\n" + "".join(parts)
