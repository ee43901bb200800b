"""Controllers that are no more than their options and genes, and their JSON files."""

import json
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError, Settings
from ..ga.spaces import Choices
from .controller import Behaviour, Controller

FORMAT = 1
CHAMPIONS = Path(__file__).with_name("champions")


class Stored(Controller):
    """Its options reach compiled code as `view.data`: a 16-bit number each, low byte first."""

    BEHAVIOUR: ClassVar[Behaviour]
    OPTIONS: ClassVar[type[Settings]]
    options: Any

    def __init__(
        self, genes: ArrayLike | None = None, name: str | None = None, **options: Any
    ) -> None:
        object.__setattr__(self, "options", self.OPTIONS(**options))
        space = self.space
        numbers = np.asarray(self.first_genes() if genes is None else genes)
        if numbers.shape != (space.length,) or numbers.dtype.kind not in "iuf":
            raise InputError(f"genes: should be {space.length} numbers, not shape {numbers.shape}")
        confined = space.confine(numbers, "genes")
        if not isinstance(space, Choices) and (confined != numbers).any():
            raise InputError(f"genes: number {(confined != numbers).argmax()} is outside its range")
        data = np.array([value for _, value in self.options], "<u2").view("u1")
        super().__init__(name or self.BEHAVIOUR.choose.__name__, self.BEHAVIOUR, confined, data)

    def first_genes(self) -> np.ndarray:
        return self.space.decode(np.full((1, self.space.width), 0.5))[0]

    def with_options(self, name: str | None = None, /, **options: Any) -> Self:
        """The same genes under other options, and perhaps another name."""
        return type(self)(self.genes, name or self.name, **dict(self.options) | options)

    def save(self, path: str | PathLike[str]) -> None:
        content = {
            "format": FORMAT,
            "kind": type(self).__name__,
            "options": dict(self.options),
            "genes": self.genes.tolist(),
        }
        Path(path).write_text(json.dumps(content) + "\n", "utf-8", newline="\n")

    @classmethod
    def load(cls, path: str | PathLike[str], name: str | None = None) -> Self:
        try:
            content = json.loads(Path(path).read_bytes())
            if content["format"] > FORMAT:
                raise ValueError("it was written by a newer pacworkbench")
            if content["kind"] != cls.__name__:
                raise ValueError(f"it holds a {content['kind']}")
            return cls(content["genes"], name or Path(path).stem, **content["options"])
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path}: not the file of a {cls.__name__} ({error})") from None
