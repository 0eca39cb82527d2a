import subprocess
import sys

import pandas as pd

import annowidgets as aw


def test_a_fitted_model_shows_its_workers_and_doubts(mas):
    html = mas._repr_html_()
    assert html == aw.charts.summary_html(mas)
    assert "MAS(inference=&#39;em&#39;)" in html
    assert html.index(mas.skills_.idxmax()) < html.index(mas.skills_.idxmin())
    assert mas.tasks_["confidence"].idxmin() in html


def test_of_many_workers_only_both_ends_show():
    model = aw.MajorityVote().fit(aw.simulate("category", n_workers=30).data)
    html = aw.charts.summary_html(model)
    assert "22 more workers" in html
    assert sum(f">{worker}<" in html for worker in model.skills_.index) == 8


def test_labels_stay_text():
    frame = pd.DataFrame(
        {"task": [1, 1, 2, 2], "worker": ["<b>a", "b"] * 2, "label": ["<script>x</script>"] * 4}
    )
    html = aw.charts.summary_html(aw.MajorityVote().fit(frame))
    assert "&lt;script&gt;x" in html
    assert "<script" not in html
    assert "<b>a" not in html


def test_a_summary_does_not_wait_for_altair():
    code = "import sys, annowidgets as aw; aw.charts.summary_html; print('altair' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
