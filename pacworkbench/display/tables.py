"""Result tables as people read them: each estimate with its interval in one cell."""

import html
from dataclasses import dataclass
from typing import Any

import pandas as pd

MISSING = "–"


def label(column: str) -> str:
    """A heading from a column's name: `best_paper` becomes `Best (paper)`."""
    text = column.replace("_paper", " (paper)").replace("_percent", " (%)").replace("_", " ")
    return text if len(text) == 1 else text[0].upper() + text[1:]


def _formatted(column: pd.Series, like: pd.Series) -> list[str]:
    """Large numbers lose their decimals; small ones keep three figures."""
    if not pd.api.types.is_numeric_dtype(column) or pd.api.types.is_bool_dtype(column):
        return [MISSING if pd.isna(value) else str(value) for value in column]
    largest = like.abs().max()
    whole = pd.api.types.is_integer_dtype(column) or largest > 100
    spec = ",.0f" if whole else ".1f" if largest >= 10 else ".3g"
    spec = "d" if column.name == "seed" else spec
    return [MISSING if pd.isna(value) else format(value, spec) for value in column]


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    caption: str = ""

    def cells(self) -> pd.DataFrame:
        """The table as text, with `x`, `x_low` and `x_high` joined as `x [low, high]`."""
        frame, columns = self.frame.rename(columns=str), {}
        bounds = {n: [f"{n}_low", f"{n}_high"] for n in frame.columns if f"{n}_low" in frame}
        for name in frame.columns.drop([bound for pair in bounds.values() for bound in pair]):
            parts: Any = (_formatted(frame[n], frame[name]) for n in [name, *bounds.get(name, [])])
            columns[label(name)] = [
                f"{value} [{', '.join(limits)}]" if limits and MISSING not in limits else value
                for value, *limits in zip(*parts, strict=True)
            ]
        return pd.DataFrame(columns)

    def _repr_html_(self) -> str:
        return f"<p><b>{html.escape(self.caption)}</b></p>{self.cells().to_html(index=False)}"

    def __repr__(self) -> str:
        return f"{self.caption}\n{self.cells().to_string(index=False)}"
