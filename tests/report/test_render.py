"""The shared renderer, its filters and the figures' theme."""

import html
import re
import shutil
import subprocess

import jinja2
import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest

from asymreg import text
from asymreg.errors import ToolError
from asymreg.figures import theme
from asymreg.paths import bundled
from asymreg.report import render

AWKWARD = [
    "<script>alert(1)</script> <b>b</b> &amp;",
    "{{< env HOME >}} {{< include /nowhere >}} {{ 7*7 }}",
    '$x^2$ @fig-a a|b *c* _d_ `e` [f](g) \\h "i" -- #j',
    "1. 自己 Ich: ü",
]
SOURCE = """---
title: "{{ title }}"
---

{% for name in names %}
## H {{ name }} H

{{ name }}
{% endfor %}

{{ frame | table }}

$$a - b$$

![C {{ names | join(" ") }} C](figures/{{ figure }}.png){#fig-a}
"""


@theme.style()
def awkward_figure():
    page, axes = theme.panels(3, columns=2)
    axes[0].plot([1, 20], [1, 5000])
    axes[0].set(title="$\\bad{$ 自己 \U00013000", xscale="log", yscale="log")
    theme.mark_simulated(page)
    return page


@pytest.fixture
def values(tmp_path, monkeypatch):
    shutil.copytree(bundled("reports"), tmp_path / "reports")
    (tmp_path / "reports" / "test.qmd").write_text(SOURCE)
    monkeypatch.setattr(render, "bundled", tmp_path.joinpath)
    theme.save(awkward_figure(), tmp_path / "a_1", ["png"])
    frame = pd.DataFrame({"x|\ny": AWKWARD, "n": range(4)})
    return {"title": "\n".join(AWKWARD), "names": AWKWARD, "frame": frame, "figure": "a_1"}


def test_text_stays_text_in_a_page_that_stands_alone(values, tmp_path):
    render.render("test", values, tmp_path / "out.html", tmp_path)
    page = (tmp_path / "out.html").read_text().replace("\u2060", "")
    shown = {
        tag: [" ".join(html.unescape(part).split()) for part in re.findall(rf"<{tag}\b[^>]*>([^<]*)</{tag}>", page)]
        for tag in ("title", "h1", "h2", "p", "td", "figcaption")
    }
    assert shown["title"] == shown["h1"] == [" ".join(AWKWARD)]
    assert shown["figcaption"] == [f"Figure 1: C {' '.join(AWKWARD)} C"]
    for name in AWKWARD:
        assert name in shown["p"] and name in shown["td"] and f"H {name} H" in shown["h2"]
    assert "<script>alert" not in page and "<math" in page and "asymreg-report-" not in page
    assert not re.search(r'(src|href)="(?!data:|#)', page)


def test_text_stays_text_in_a_pdf(values, tmp_path):
    render.render("test", values, tmp_path / "out.pdf", tmp_path)
    assert (tmp_path / "out.pdf").read_bytes().startswith(b"%PDF")
    if shutil.which("pdftotext"):
        shown = subprocess.run(["pdftotext", tmp_path / "out.pdf", "-"], capture_output=True, text=True).stdout
        assert all(name in shown.replace("\u2060", "") for name in AWKWARD[:3])


def test_faults_are_named_and_keep_the_old_report(values, tmp_path):
    target = tmp_path / "out.html"
    target.write_text("old")
    with pytest.raises(jinja2.UndefinedError):
        render.render("test", {}, target)
    with pytest.raises(ToolError, match=r"a_1\.png"):
        render.render("test", values, target)
    (tmp_path / "reports" / "test.qmd").write_text("---\ntitle: [\n---\n")
    with pytest.raises(ToolError, match=r"Quarto could not make out\.html"):
        render.render("test", values, target)
    assert target.read_text() == "old"


def test_numbers_read_well():
    numbers = [0.012345, -1234.5678, 9.996, 12000, 0.0, 3e12, np.nan]
    assert list(map(text.number, numbers)) == ["0.0123", "−1,235", "10.0", "12,000", "0", "3.00e+12", "–"]
    assert list(map(text.probability, [0, 0.5, 0.999])) == ["< .01", ".50", "> .99"]
    assert text.interval(-1.0, 2.0) == "[−1.00, 2.00]"
    assert "and 3 more" in text.table(pd.DataFrame({"n": range(5)}), most=2)


def test_figures_are_reproducible_and_leave_settings_alone(tmp_path):
    before = dict(mpl.rcParams.copy())
    for name in ("a.1", "b"):
        page = awkward_figure()
        theme.save(page, tmp_path / name)
    assert dict(mpl.rcParams.copy()) == before
    assert "100" in [label.get_text() for label in page.axes[0].get_yticklabels()]
    for suffix in ("pdf", "png"):
        assert (tmp_path / f"a.1.{suffix}").read_bytes() == (tmp_path / f"b.{suffix}").read_bytes()
    assert len(set(theme.colours(30))) == 30
