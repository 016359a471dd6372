import pytest

import neorec
from neorec.evaluation import html_report
from tests.datasets import from_pairs, planted_tastes

MARKUP = "<img src=x onerror=alert(1)> & $title"


def test_the_report_draws_the_results_and_fetches_nothing(page, tmp_path):
    results = neorec.evaluate(planted_tastes(), ["popular", "knn"], variety=0.5)
    file, requests = tmp_path / "report.html", []
    file.write_text(html_report(results, MARKUP), "utf-8")
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())

    assert requests == [file.as_uri()]
    assert page.locator("h1").inner_text() == MARKUP
    assert page.locator("img, script").count() == 0
    ndcg = sorted(results["ndcg@10"], reverse=True)
    bars = page.get_by_role("img", name="nDCG@10").locator("rect").all()
    widths = [bar.bounding_box()["width"] for bar in bars]
    assert [width / widths[0] for width in widths] == pytest.approx(
        [value / ndcg[0] for value in ndcg], abs=0.005
    )
    assert page.get_by_role("img", name="Accuracy against variety").locator("circle").count() == 4
    assert f"{ndcg[0]:.3f}±" in page.locator("tbody tr").first.inner_text()


def test_one_user_has_a_report_with_no_intervals():
    results = neorec.evaluate(from_pairs("a:x a:y b:x"), "popular")
    text = html_report(results)
    assert "popular has an nDCG@10 of 1.000" in text
    assert "nan" not in text.lower().replace("dominant", "")
