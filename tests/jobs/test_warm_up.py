"""The second process that compiles kernels for the demo."""

import psutil

from neorec.jobs import warm_up
from neorec.methods.blend import head


def test_it_compiles_what_a_run_needs():
    warm_up.compile_kernels()
    assert head._scores.signatures


def test_the_process_ends_with_the_block():
    before = set(psutil.Process().children())
    with warm_up.compiling():
        [process] = set(psutil.Process().children()) - before
    assert not process.is_running()
