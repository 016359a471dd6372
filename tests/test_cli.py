import json
import subprocess
import sys

import pytest

import neorec
from neorec import NeorecError, config
from neorec.cli.model_options import chosen_methods
from neorec.cli.recommend import show_explanation
from neorec.cli.terminal import Format, show
from neorec.recommenders.save_parameters import save_parameters
from neorec.serving.answer import Answer

ROWS = [{"title": "=1+1", "note": "[red]x\x1b[2J", "score": -1.5, "gap": float("nan")}]


def test_help_does_not_import_the_numerical_stack():
    command = [sys.executable, "-X", "importtime", "-m", "neorec", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not {"numpy", "scipy", "pandas", "numba"} & set(imports.split())


def test_text_stays_text_in_every_format(capsys):
    show(ROWS, Format.table)
    table = capsys.readouterr().out
    assert "[red]x" in table
    assert "\x1b" not in table
    show(ROWS, Format.csv)
    assert capsys.readouterr().out.splitlines()[1] == "'=1+1,[red]x\ufffd[2J,-1.5,"
    show(ROWS, Format.json)
    assert json.loads(capsys.readouterr().out) == [ROWS[0] | {"gap": None}]


def test_shares_are_never_summed_up_as_other_movies(capsys):
    share = {"part": "popularity", "kind": "share", "movie": None, "title": None}
    rows = [share | {"reason": f"fact {x}", "contribution": x} for x in range(4)]
    rows.append(share | {"part": "baseline", "reason": "the rest", "contribution": 1})
    show_explanation(Answer(rows, "Why", {}), Format.table, largest=2)
    table = capsys.readouterr().out
    assert all(row["reason"] in table for row in rows)
    assert "other movies" not in table


def test_set_overrides_seed_which_overrides_the_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config.FILE.write_text("# mine\n[methods.bpr]\nfactors = 8\nepochs = 3\nseed = 1\n")
    save_parameters("ease", {"dropout": 0.1})
    bpr, ease = (x.create() for x in chosen_methods(["BPR", "ease"], ["bpr.epochs=5"], seed=2))
    assert (bpr.factors, bpr.epochs, bpr.seed, ease.dropout) == (8, 5, 2, 0.1)
    assert config.FILE.read_text().startswith("# mine")
    with pytest.raises(NeorecError, match="not being run"):
        chosen_methods(["ease"], ["bpr.epochs=5"], None)


def test_the_package_lists_its_names_and_says_its_version(cli):
    assert {"fit", "read", "connect", "Recommender", "NotFound", "__version__"} <= set(dir(neorec))
    assert all(getattr(neorec, name) for name in neorec.__all__)
    assert cli("--version").stdout == f"neorec {neorec.__version__}\n"


def test_saving_parameters_keeps_a_link_and_the_mode(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (real := tmp_path / "real.toml").touch(0o600)
    (tmp_path / "neorec.toml").symlink_to(real)
    save_parameters("ease", {"dropout": 0.1})
    assert "dropout = 0.1" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o600
