"""The experiments of both decks on MovieLens 100K: `python -m benchmarks.decks FOLDER`."""

import argparse
from pathlib import Path

from benchmarks import bpr_deck, walk_deck


def main(folder: Path) -> None:
    walk_deck.main(folder)
    print()
    bpr_deck.main(folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the unpacked ml-100k")
    main(parser.parse_args().folder)
