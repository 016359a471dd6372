"""Options that several commands share, declared once as the fields of a dataclass."""

import functools
import inspect
from collections.abc import Callable
from typing import Any


def with_group(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of a command's first parameter, as parameters of its own."""
    group, *own = inspect.signature(command).parameters.values()
    shared = inspect.signature(group.annotation).parameters

    @functools.wraps(command)
    def run(**values: Any) -> None:
        command(group.annotation(**{name: values.pop(name) for name in shared}), **values)

    parameters = [*own, *shared.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
