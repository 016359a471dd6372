"""Archives, Parquet, workbooks and DataFrames."""

import bz2
import gzip
import lzma
import shutil
import uuid
import zipfile
from datetime import datetime

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

import neorec
from neorec import NeorecError
from neorec.sources import files
from tests.sources.views import linked, rows

TEXT = b"user,movie\n" + b"a,x\n" * 1000
FRAME = pd.DataFrame(
    {"User": [1.0, 2.0], "Item": ["007", "7"], "Rating": [4.5, None], "Date": datetime(2024, 1, 31)}
)
EXPECTED = [("1", "007", 4.5, 1_706_659_200), ("2", "7", None, 1_706_659_200)]
PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda content: pa.compress(content, "zstd", asbytes=True),
}


@pytest.fixture(params=[*PACKERS, "zip", "gztar"])
def packed(request, write, tmp_path):
    if request.param in PACKERS:
        return write(f"r.csv.{request.param}", PACKERS[request.param](TEXT))
    folder = write("set/mine.csv", TEXT).parent
    return tmp_path / shutil.make_archive(tmp_path / "set", request.param, folder)


def test_compressed_files(packed):
    assert rows(neorec.read(packed)) == [("a", "x")]


def test_an_archive_past_the_limit_is_refused(packed, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", len(TEXT) - 1)
    with pytest.raises(NeorecError, match="unpacks to more than"):
        neorec.read(packed)


def test_half_an_archive_is_refused(packed):
    packed.write_bytes(packed.read_bytes()[: packed.stat().st_size // 2])
    with pytest.raises(NeorecError, match="cannot be read"):
        neorec.read(packed)


def test_what_macos_adds_to_a_zip_is_passed_over(tmp_path):
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        archive.writestr("README.txt", "Our data")
        archive.writestr("__MACOSX/._ratings.csv", "\0")
        archive.writestr("set/Ratings.CSV", TEXT)
    assert rows(neorec.read(tmp_path / "set.zip")) == [("a", "x")]


@pytest.mark.parametrize(
    "frame",
    [FRAME, FRAME.set_index("User"), FRAME.astype(object), FRAME.astype("category")],
    ids=["plain", "indexed", "objects", "categories"],
)
def test_frames(frame):
    assert rows(neorec.read(frame)) == EXPECTED


def test_ids_of_any_type_become_text():
    user = uuid.UUID(int=1)
    frame = pd.DataFrame({"user": [user, user], "movie": [2**70, "x"]})
    assert rows(neorec.read(frame)) == [(str(user), str(2**70)), (str(user), "x")]


def test_a_fault_in_a_frame_names_its_row():
    with pytest.raises(NeorecError, match="row 2, column Item: the empty cell"):
        neorec.read(FRAME.assign(Item=[1, None]))


def test_parquet(tmp_path):
    FRAME.assign(genres=[["War", "Drama"], []]).to_parquet(tmp_path / "r.parquet")
    data = neorec.read(tmp_path / "r.parquet")
    assert rows(data) == EXPECTED
    assert linked(data) == [("007", "Drama"), ("007", "War")]


def test_a_workbook_with_notes_and_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Ratings")
    for row in (["Our ratings"], [], list(FRAME), *FRAME.astype(object).to_numpy().tolist()):
        sheet.append([None, *(None if pd.isna(cell) else cell for cell in row)])
    book.save(tmp_path / "r.xlsx")
    assert rows(neorec.read(tmp_path / "r.xlsx")) == EXPECTED
    sheet["D5"] = "good"
    book.save(tmp_path / "r.xlsx")
    with pytest.raises(NeorecError, match="row 5, column Rating: 'good'"):
        neorec.read(tmp_path / "r.xlsx")


@pytest.mark.parametrize("name", ["r.xlsx", "r.parquet"])
def test_a_misnamed_file_is_refused(write, name):
    with pytest.raises(NeorecError, match=f"{name} is not a"):
        neorec.read(write(name, TEXT))
