"""What a method is: a frozen dataclass of parameters, each declared once."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, field, fields
from typing import TYPE_CHECKING, Any, ClassVar, Self

from neorec.errors import NeorecError

if TYPE_CHECKING:
    from neorec.data.dataset import Dataset
    from neorec.methods.model import Model

SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def parameter(
    default: Any,
    help: str,
    *,
    least: float = 0,
    most: float = math.inf,
    search: tuple[Any, Any] | None = None,
) -> Any:
    """Declare a number or a switch, with its valid range and the range that tuning searches."""
    metadata = {"help": help, "least": least, "most": most, "search": search}
    return field(default=default, metadata=metadata)


class Method(ABC):
    """Subclass this as a frozen dataclass. The docstring's first line describes the method."""

    name: ClassVar[str]
    reads_ratings: ClassVar[bool] = False  # uses stars and times, not just who rated what
    reads_lplus: ClassVar[bool] = False  # uses the factorisation that stays with the data

    @abstractmethod
    def fit(self, data: "Dataset") -> "Model":
        """Learn from `data`."""

    def require_room(self, data: "Dataset") -> None:  # noqa: B027  (most methods suit any size)
        """Raise `TooLarge`, before any work, if `data` is past this method's reach."""

    @classmethod
    def declared(cls) -> dict[str, Any]:
        """The dataclass field of each parameter, by name."""
        return {declared.name: declared for declared in fields(cls)}  # type: ignore[arg-type]

    @classmethod
    def configured(cls, values: Mapping[str, Any]) -> Self:
        """The method with these parameters, which may be text as typed on a command line."""
        declared = cls.declared()
        for name in values.keys() - declared.keys():
            choices = f"It has: {', '.join(declared)}." if declared else "It has none."
            raise NeorecError(f"{cls.name} has no parameter {name!r}. {choices}")
        return cls(**{name: cls._checked(declared[name], value) for name, value in values.items()})

    @property
    def parameters(self) -> dict[str, Any]:
        return asdict(self)  # type: ignore[call-overload]

    @classmethod
    def _checked(cls, declared: Any, value: Any) -> Any:
        label, kind = f"{cls.name}.{declared.name}", type(declared.default)
        if kind is bool:
            if (switch := SWITCHES.get(str(value).lower())) is None:
                raise NeorecError(f"{label} must be true or false, not {value!r}.")
            return switch
        try:
            number = kind(str(value))
        except ValueError:
            wanted = "a whole number" if kind is int else "a number"
            raise NeorecError(f"{label} must be {wanted}, not {value!r}.") from None
        least, most = declared.metadata["least"], declared.metadata["most"]
        if not (math.isfinite(number) and least <= number <= most):
            bounds = f"at least {least}" if most == math.inf else f"from {least} to {most}"
            raise NeorecError(f"{label} must be {bounds}, not {value}.")
        return number
