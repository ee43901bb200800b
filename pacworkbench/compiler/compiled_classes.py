"""Dataclasses whose methods and properties compiled code can use."""

import dataclasses
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from numba import extending
from numba.core import cgutils, types
from numba.core.typing import templates

from .jit import INLINED, digest

C = TypeVar("C", bound=type)


class _Instance(types.Type):
    """The Numba type of a `compiled_class`."""

    def __init__(self, cls: type, members: tuple[tuple[str, types.Type], ...]) -> None:
        self.members = members
        super().__init__(f"{cls.__qualname__}_{digest(repr(members).encode())}")


class ArrayProperty(property):
    """A `compiled_class`'s property that gives an array. Its function returns `(array,)`.

    Without reference counting a call may not return a bare array. Numba's own inliner is no way
    round that: it drops stores such as `view.notepad[0, node] += 1` as dead code.
    """

    def __init__(self, boxed: Callable[[Any], tuple[Any]]) -> None:
        super().__init__(lambda instance: boxed(instance)[0])
        self.boxed, self.__doc__ = boxed, boxed.__doc__


def _add_array_attribute(kind: Any, name: str, boxed: Any) -> None:
    hidden = f"boxed_{name}"
    extending.overload_attribute(kind, hidden, jit_options=INLINED)(_always(boxed))

    @templates.infer_getattr
    class Typing(templates.AttributeTemplate):
        key = kind

        def generic_resolve(self, instance: Any, attribute: str) -> Any:
            return self.context.resolve_getattr(instance, hidden)[0] if attribute == name else None

    @extending.lower_getattr(kind, name)
    def unbox(context: Any, builder: Any, instance: Any, value: Any) -> Any:
        box = context.get_getattr(instance, hidden)(context, builder, instance, value, hidden)
        return builder.extract_value(box, 0)


def compiled_class(cls: C) -> C:
    """Let compiled code build a dataclass and use its methods and properties, at no cost."""
    # Numba's structs cannot have private members.
    members = {field.name: f"member_{field.name}" for field in dataclasses.fields(cls)}
    kind: Any = type(f"{cls.__name__}Type", (_Instance,), {"__module__": __name__})
    globals()[kind.__name__] = kind  # the cache finds types by name

    @extending.register_model(kind)
    class Model(extending.models.StructModel):
        def __init__(self, manager: Any, instance: _Instance) -> None:
            super().__init__(manager, instance, instance.members)

        # Returned as it is: by default Numba would copy the records that it points to.
        def get_return_type(self) -> Any:
            return self.get_value_type()

        def as_return(self, builder: Any, value: Any) -> Any:
            return value

        from_return = as_return

        def traverse(self, builder: Any) -> list[Any]:
            return []  # it only borrows its arrays, even in code that counts references

    @extending.type_callable(cls)
    def type_constructor(context: Any) -> Callable[..., types.Type]:
        def typer(*values: types.Type) -> types.Type:
            held = zip(members.values(), map(types.unliteral, values), strict=True)
            return kind(cls, tuple(held))

        typer.pysig = inspect.signature(cls)  # type: ignore[attr-defined]
        return typer

    @extending.lower_builtin(cls, types.VarArg(types.Any))
    def construct(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        instance = cgutils.create_struct_proxy(signature.return_type)(context, builder)
        for name, value in zip(members.values(), values, strict=True):
            setattr(instance, name, value)
        return instance._getvalue()

    for name, held_as in members.items():
        extending.make_attribute_wrapper(kind, held_as, name)
    for name, member in vars(cls).items():
        if isinstance(member, ArrayProperty):
            _add_array_attribute(kind, name, member.boxed)
        elif isinstance(member, property):
            extending.overload_attribute(kind, name, jit_options=INLINED)(_always(member.fget))
        elif inspect.isfunction(member) and not name.startswith("__"):
            extending.overload_method(kind, name, jit_options=INLINED)(_always(member))
    return cls


def _always(function: Any) -> Callable[..., Any]:
    def implementation(*args: Any, **kwargs: Any) -> Any:
        return function

    implementation.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
    return implementation
