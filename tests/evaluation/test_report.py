import re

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
    bars = page.get_by_role("figure", name="nDCG@10").locator("path[style*='fill: #1f77b4']").all()
    widths = [bar.bounding_box()["width"] for bar in bars]
    assert [width / widths[0] for width in widths] == pytest.approx(
        [value / ndcg[0] for value in ndcg], abs=0.005
    )
    trade_off = page.get_by_role("figure", name="Accuracy against variety")
    assert trade_off.locator("#axes_1 > [id^=line2d] use").count() == 4
    assert f"{ndcg[0]:.3f}±" in page.locator("tbody tr").first.inner_text()
    assert "How many users have rated the movie." in page.locator("dd").all_inner_texts()
    assert {"recall@10", "precision@10"} <= set(page.locator("dt").all_inner_texts())


def test_the_charts_keep_names_as_text_and_are_legible_on_a_dark_phone(page):
    results = neorec.evaluate(planted_tastes(), ["popular", "knn"])
    results["method"] = ["<b>$x$ & y", "a method with a very long name, factors=64 epochs=100"]
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.set_content(html_report(results))

    assert page.locator("svg").get_by_text("<b>$x$ & y").count() == 5
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    texts = page.locator("svg text").evaluate_all(
        """texts => texts.map(text => {
            const style = getComputedStyle(text), {a, b} = text.getScreenCTM();
            return [parseFloat(style.fontSize) * Math.hypot(a, b), style.fill];
        })"""
    )
    assert min(pixels for pixels, _ in texts) >= 11
    assert {colour for _, colour in texts} == {
        page.evaluate("getComputedStyle(document.body).color")
    }


def test_one_user_has_a_report_with_no_intervals():
    results = neorec.evaluate(from_pairs("a:x a:y b:x"), "popular")
    text = html_report(results)
    assert "popular has an nDCG@10 of 1.000" in text
    assert not re.search(r"\bnan\b", text.lower())
