"""Numba's pages of text as one line: where in the user's code, and why."""

import dis
import linecache
import re
from pathlib import Path
from types import CodeType

_UNDECLARED = r"\1 is not declared in genes= or memory="
# The first that matches gives the cause. `name` finds the line where Numba does not give it.
_ON_A_GPU = {
    r"Cannot [^\n]* on a GPU[^\n]*": r"\g<0>",
    r"too much global constant": "a GPU can read only 64 KB of global arrays in all",
    r"numpy_take\(array\(\w+, 0d": "a GPU has no .max() or .min() of an array; write a loop",
    r"NRT required|NRT_|\blist\(|build_list": "a GPU cannot make lists or arrays",
}
_CAUSES = {
    r"Unknown attribute '(?P<name>\w+)' of type (View|Sighting)": r"a \2 has no .\1",
    r"Unknown attribute '(?P<name>\w+)' of type (nested)?array": _UNDECLARED,
    r"^KeyError: '(?P<name>\w+)'": _UNDECLARED,
    r"name '(?P<name>\w+)' is not defined": r"\g<0>",
    r"Untyped global name '(?P<name>\w+)'": (
        r"compiled code cannot use \1; it can read numbers, tuples and NumPy arrays"
    ),
    r"Cannot capture the non-constant": "a lambda cannot use local variables; write a loop",
    r">>> implementation\(View.*float": "the view takes whole numbers here, not floats",
    r"missing a required argument.*|too many positional arguments|got an unexpected.*": r"\g<0>",
    r"use of yield in a closure": "a generator will not do here; use a list, in [brackets]",
    r"Invalid use of IntEnumClass|IntEnum class.* as a callable": "a move is just its number here",
    r"No type info available for .* as a callable": "this is a value; leave out the brackets",
    r">>> \w+\([^\n]*BoundFunction\([^\n]*'(?P<name>\w+)'\) for View": (
        r"view.\1 is a method, so call it with brackets"
    ),
    r"Cannot unify (\S+) and (\S+)": r"one value cannot be both \1 and \2",
    r"(?s).*>>> (?!(?:choose|ask|step|_\w+_turn)\()(\w+\([^\n]*\))": r"Numba has no \1",
    r"(Unknown attribute|Cannot|Can't|Invalid|Use of|Unsupported).*?(?=\. |$)": r"\g<0>",
    r".*": r"\g<0>",
}


def place(code: CodeType, line: int | None) -> str:
    source = linecache.getline(code.co_filename, line or 0).strip()
    return f"line {line} in {code.co_name}" + (f", `{source}`" if source else "")


def summary(error: Exception, codes: list[CodeType], on_a_gpu: bool = False) -> str:
    """`codes` are the user's, the controller's own first."""
    text = re.sub(r"\x1b\[[\d;]*m", "", f"{type(error).__name__}: {error}")
    text = re.sub(r"(View|Sighting)_[0-9a-f]{12}", r"\1", text)
    causes = _ON_A_GPU | _CAUSES if on_a_gpu else _CAUSES
    found = next(match for cause in causes if (match := re.search(cause, text, re.MULTILINE)))
    cited = re.findall(r'File "(.+?)", line (\d+)', text) + re.findall(r"(\S+) \((\d+)\)", text)
    places: list[tuple[CodeType, int | None]] = [
        (code, int(line))
        for file, line in cited
        for code in codes
        if Path(file).name == Path(code.co_filename).name
        and int(line) in (number for *_, number in code.co_lines())
    ]
    places += [
        (code, step.positions and step.positions.lineno)
        for code in codes
        for step in dis.get_instructions(code)
        if step.argval in found.groupdict().values()
    ]
    code, line = places[0] if places else (codes[0], codes[0].co_firstlineno)
    return f"{place(code, line)}: {found.expand(causes[found.re.pattern])[:200].rstrip(':. ')}"
