"""A program that follows the released manual keeps working, or CHANGELOG.md gives the step."""

from tests.test_docs import ROOT, run_examples

# The step, as CHANGELOG.md shows it.
STEP = {
    "def fit(self, data):": "def fit(self, data, shared):",
    "SparseModel(self, data, ": "SparseModel(",
}


def test_the_released_examples_run(release, graph, cli):
    assert cli("demo").returncode == 0
    changelog = (ROOT / "CHANGELOG.md").read_text("utf-8")
    assert all(old in changelog and new in changelog for old, new in STEP.items())
    for page in [*sorted(release.glob("README*.md")), *sorted(release.glob("docs/*.md"))]:
        text = page.read_text("utf-8")
        for old, new in STEP.items():
            text = text.replace(old, new)
        run_examples(text, cli)
