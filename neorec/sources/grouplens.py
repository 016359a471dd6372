"""MovieLens releases by name: downloaded once from GroupLens, and checked against their MD5."""

import re
import tempfile
from pathlib import Path

from neorec import disk, progress
from neorec.certificates import certificate_problem
from neorec.errors import Unavailable

SITE = "https://files.grouplens.org/datasets/movielens"
TIMEOUT = 20

# The two "latest" releases change, so their sums are read from the .md5 beside each zip.
RELEASES = {
    "ml-100k": "0e33842e24a9c977be4e0107933c0723",
    "ml-1m": "c4d9eecfca2ab87c1945afe126590906",
    "ml-10m": "ce571fd55effeba0271552578f2648bd",
    "ml-20m": "cd245b17a1ae2cc31bb14903e1204af3",
    "ml-25m": "6b51fb2759a8657d3bfcbfc42b592ada",
    "ml-32m": "d472be332d4daa821edc399621853b57",
    "ml-latest-small": None,
    "ml-latest": None,
}


def fetch(name: str) -> Path:
    """The release's zip in the cache. A file gets there only whole and with the right sum."""
    import pooch  # slow to import, and only a download needs it

    archive, url = disk.cache() / "datasets" / f"{name}.zip", f"{SITE}/{name}.zip"
    if archive.exists() and RELEASES[name] in (None, pooch.file_hash(str(archive), "md5")):
        return archive
    progress.log.info("%s is GroupLens's, for research use: see the README in its zip.", name)
    try:
        with progress.task(f"Downloading {name}"), disk.writing(archive):
            return _download(url, archive, RELEASES[name] or _published_md5(url))
    except OSError as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"HTTP {status}" if status else error.strerror or "no connection"
        problem = certificate_problem(error)
        failure = f"{url}. {problem} Or" if problem else f"{url} ({cause}). Try again, or"
        raise Unavailable(f"Could not download {failure} get the zip and give its path.") from None
    except ValueError:
        raise Unavailable(f"{url} does not match its checksum, and was not kept. Retry.") from None


def _published_md5(url: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        published = _download(f"{url}.md5", Path(folder, "md5"), None).read_bytes()
    if not (found := re.search(rb"\b[0-9a-f]{32}\b", published.lower())):
        raise Unavailable(f"{url}.md5 holds no checksum. Fetch the zip and give its path.")
    return found[0].decode()


def _download(url: str, target: Path, md5: str | None) -> Path:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(timeout=TIMEOUT)
    pooch.retrieve(url, md5 and f"md5:{md5}", target.name, target.parent, downloader=downloader)
    return target
