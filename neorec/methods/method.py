"""What a method is: a frozen dataclass of parameters, each declared once."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, field, fields
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import pydantic

from neorec.arguments import check_parameters
from neorec.errors import InvalidInput
from neorec.storable import Storable

if TYPE_CHECKING:
    from neorec.data.dataset import Dataset
    from neorec.methods.model import Model
    from neorec.methods.shared import Shared


def parameter(
    default: Any,
    help: str,
    *,
    least: float = 0,
    most: float | None = None,
    search: tuple[Any, Any] | None = None,
) -> Any:
    """Declare a number or a switch, with its valid range and the range that tuning searches."""
    bounds = {} if isinstance(default, bool) else {"ge": least, "le": most, "allow_inf_nan": False}
    return field(default=default, metadata={"help": help, "bounds": bounds, "search": search})


class Method(Storable, ABC):
    """Subclass this as a frozen dataclass. The docstring's first line describes the method."""

    name: ClassVar[str]
    reads_ratings: ClassVar[bool] = False  # uses stars and times, not just who rated what
    reads_lplus: ClassVar[bool] = False  # uses the large factorisation that a run shares
    builds_on_earlier: ClassVar[bool] = False  # defines `refit`

    def __init_subclass__(cls) -> None:
        super().__init_subclass__(stored_as=f"method {vars(cls).get('name', cls.__name__)}")

    @abstractmethod
    def fit(self, data: "Dataset", shared: "Shared") -> "Model":
        """Learn from `data`. `shared` holds what other fits on it have already worked out."""

    def refit(
        self, data: "Dataset", shared: "Shared", earlier: "Model", learned_from: "Dataset"
    ) -> "Model":
        """`fit`, given what this method with these parameters has `learned_from` earlier data."""
        return self.fit(data, shared)

    def require_room(self, data: "Dataset") -> None:
        """Raise `TooLarge`, before any work, if `data` is past this method's reach."""

    @classmethod
    def declared(cls) -> dict[str, Any]:
        """The dataclass field of each parameter, by name."""
        return {declared.name: declared for declared in fields(cls)}  # type: ignore[arg-type]

    @classmethod
    def configured(cls, values: Mapping[str, Any]) -> Self:
        """The method with these parameters, which may be text as typed on a command line."""
        declared = cls.declared()
        check_parameters(cls.name, values, declared)
        return cls(**{name: cls._checked(declared[name], value) for name, value in values.items()})

    @property
    def parameters(self) -> dict[str, Any]:
        return asdict(self)  # type: ignore[call-overload]

    @classmethod
    def _checked(cls, declared: Any, value: Any) -> Any:
        bounds = pydantic.Field(**declared.metadata["bounds"])
        kind: Any = Annotated[type(declared.default), bounds]
        try:
            return pydantic.TypeAdapter(kind).validate_python(str(value))
        except pydantic.ValidationError as error:
            rule = error.errors()[0]["msg"].removeprefix("Input ").partition(", unable")[0]
            raise InvalidInput(f"{cls.name}.{declared.name} {rule}, not {value!r}.") from None
