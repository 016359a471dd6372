"""What serving returns."""

from collections.abc import Iterable

from neorec.database.session import Row

EVIDENCE = "Reasons are supporting evidence only: they do not add up to the score."


class Answer(list[Row]):
    """Rows, with a `heading` that says what they are and a `caveat` on reading them, if any."""

    def __init__(self, rows: Iterable[Row], heading: str, caveat: str | None = None) -> None:
        super().__init__(rows)
        self.heading = heading
        self.caveat = caveat
