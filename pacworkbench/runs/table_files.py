"""A run's tables as files: NAME.csv for people, and NAME.table.parquet with the exact values."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..display.tables import FORMULA_SIGNS, to_csv
from ..errors import InputError

_AS_JSON = "pacworkbench_json_columns"
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.(0|\d*[1-9]))?(e[-+]\d+)?|-?inf")  # as pandas writes one


def save(frame: pd.DataFrame, folder: Path, name: str) -> None:
    """A column of mixed objects, which Parquet has no type for, is kept as each value's JSON."""
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"{name}: the table has two columns named {twice!r}")
    (folder / f"{name}.csv").write_text(to_csv(frame), "utf-8", newline="\n")
    exact = frame.reset_index(drop=True)
    kinds = {column: _kind_as_json(exact[column]) for column in exact}
    exact.attrs = {_AS_JSON: {column: kind for column, kind in kinds.items() if kind}}
    for column in exact.attrs[_AS_JSON]:
        exact[column] = [json.dumps(value, default=_plain) for value in exact[column]]
    exact.to_parquet(folder / f"{name}.table.parquet")


def _kind_as_json(values: pd.Series) -> str | None:
    """Parquet keeps the categories only of text."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return None if values.cat.categories.inferred_type == "string" else "category"
    return "object" if values.dtype in (np.dtype(object), np.dtype(complex)) else None


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return None if value is pd.NA else str(value)


def load(csv: Path, texts: set[str]) -> pd.DataFrame:
    """`texts` are the columns that are known to hold text, should there be only the CSV file."""
    exact = csv.with_suffix(".table.parquet")
    path = exact if exact.exists() else csv
    try:
        return _from_parquet(path) if path == exact else _from_csv(path, texts)
    except FileNotFoundError:
        raise InputError(f"{csv}: this table of the run is missing") from None
    except ValueError:
        raise InputError(f"{path}: this table of the run is damaged") from None


def _from_parquet(path: Path) -> pd.DataFrame:
    frame = pd.read_parquet(path)
    for column, kind in frame.attrs.pop(_AS_JSON, {}).items():
        frame[column] = pd.Series(list(map(json.loads, frame[column])), dtype=object).astype(kind)
    return frame


def _from_csv(path: Path, texts: set[str]) -> pd.DataFrame:
    """A column holds numbers only if each is spelt as a number would have been written."""
    options: Any = {"keep_default_na": False, "na_values": [""], "skip_blank_lines": False}
    spelt = pd.read_csv(path, dtype=str, **options)
    as_text = [name for name in spelt if name in texts or not _is_plain_data(spelt[name])]
    types = dict.fromkeys(as_text, str)
    frame = pd.read_csv(path, dtype=types, **options)
    for name in frame.select_dtypes(float):  # read_csv may round the last digit
        frame[name] = spelt[name].map(float)
    for name in as_text:
        frame[name] = frame[name].map(_without_guard, na_action="ignore")
    return frame.rename(columns=_without_guard)


def _is_plain_data(spelt: pd.Series) -> bool:
    values = spelt.dropna().unique()
    return all(map(_NUMBER.fullmatch, values)) or set(values) <= {"True", "False"}


def _without_guard(text: str) -> str:
    """Undo the quotation mark that keeps a spreadsheet from running text as a formula."""
    return text[1:] if text.startswith("'") and text[1:].startswith(FORMULA_SIGNS) else text
