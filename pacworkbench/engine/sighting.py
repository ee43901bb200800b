"""What one character knows of another."""

from dataclasses import dataclass

from ..compiler.compiled_classes import compiled_class


@compiled_class
@dataclass(slots=True)
class Sighting:
    """Asking where an unseen character is, or how it is, raises an error."""

    visible: bool
    _node: int
    _last_move: int
    _edible_time: int
    _lair_time: int

    def _known(self, value: int) -> int:
        if not self.visible:
            raise ValueError("that character is out of sight: test its .visible first")
        return value

    @property
    def node(self) -> int:
        return self._known(self._node)

    @property
    def last_move(self) -> int:
        return self._known(self._last_move)

    @property
    def edible_time(self) -> int:
        return self._known(self._edible_time)

    @property
    def lair_time(self) -> int:
        return self._known(self._lair_time)

    @property
    def edible(self) -> bool:
        """Whether this ghost is in sight and can be eaten."""
        return self.visible and self._edible_time > 0

    @property
    def dangerous(self) -> bool:
        """Whether this ghost is in sight, out of the lair and not edible."""
        return self.visible and self._edible_time == 0 and self._lair_time == 0

    def __repr__(self) -> str:
        names = ("node", "last_move", "edible_time", "lair_time") if self.visible else ()
        known = "".join(f", {name}={getattr(self, name)}" for name in names)
        return f"Sighting(visible={self.visible}{known})"
