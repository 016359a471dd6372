"""The names under which classes are saved, so that a file names no Python and code can move."""

from typing import Any, ClassVar

CLASSES: dict[str, type["Storable"]] = {}


class Storable:
    """A dataclass that is saved field by field, as in `class Ids(Storable, stored_as="ids")`.

    Fields may hold numbers, text, arrays, sparse matrices, tables, other `Storable`s, and lists
    and dicts of these. With no `stored_as`, the class's own name serves.
    """

    stored_as: ClassVar[str]

    def __init_subclass__(cls, stored_as: str | None = None) -> None:
        cls.stored_as = stored_as or cls.__name__
        CLASSES[cls.stored_as] = cls

    def for_saving(self) -> Any:
        """The object to save. A subclass may leave out parts that need not be stored."""
        return self
