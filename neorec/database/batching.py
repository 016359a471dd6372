"""Rows of uneven size, in groups of even size."""

from collections.abc import Callable, Iterable, Iterator

from neorec.database.session import Row


def batches(rows: Iterable[Row], weight: Callable[[Row], int], size: int) -> Iterator[list[Row]]:
    """Each group ends once its weights add up to `size`. The last is lighter, and may be empty."""
    batch, total = [], 0
    for row in rows:
        batch.append(row)
        if (total := total + weight(row)) >= size:
            yield batch
            batch, total = [], 0
    yield batch
