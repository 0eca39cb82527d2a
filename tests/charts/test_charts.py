import numpy as np
import pandas as pd
import pytest

import annowidgets as aw
from annowidgets.errors import InputError, NotFittedError


def drawn(chart):
    return chart._repr_mimebundle_()["image/svg+xml"]


def test_skills_are_the_models_own_best_first(mas):
    chart = aw.charts.skills(mas)
    expected = mas.workers_.sort_values("skill", ascending=False)
    assert chart.data["worker"].tolist() == expected.index.tolist()
    np.testing.assert_array_equal(chart.data["skill_low"], expected["skill_low"])
    assert all(f">{worker}<" in drawn(chart) for worker in expected.index)
    assert set(aw.charts.skills(mas, ["w1", "w2"]).data["worker"]) == {"w1", "w2"}


def test_hundreds_of_workers_are_ranked_not_named():
    crowd = aw.simulate("category", n_tasks=300, n_workers=200)
    picture = drawn(aw.charts.skills(aw.MajorityVote().fit(crowd.data)))
    assert "Workers, by rank" in picture
    assert ">w001<" not in picture


def test_quality_leaves_out_the_gold_that_the_model_knew(mas, texts):
    chart = aw.charts.quality(mas, texts.truth)
    assert set(chart.data["task"]) == set(texts.truth.index[2:])
    both = chart.data.merge(mas.annotations_, on=["task", "worker"])
    gleu = [1 - texts.data.kind_spec.distance(row.label, texts.truth[row.task]) for row in both.itertuples()]
    np.testing.assert_allclose(both["true"], gleu)
    np.testing.assert_allclose(both["estimated"], 1 - both["error"])
    assert f"Correlation {both['true'].corr(both['estimated']):.2f}" in drawn(chart)
    with pytest.raises(InputError, match="did not have as gold"):
        aw.charts.quality(mas, texts.truth[:2])


def test_quality_shows_errors_where_the_distance_has_no_ceiling():
    crowd = aw.simulate("vector", n_tasks=20)
    assert "True error" in drawn(aw.charts.quality(aw.SAD().fit(crowd.data), crowd.truth))


def test_worker_error_is_set_against_the_plain_average_distance(mas, texts):
    chart = aw.charts.worker_error(mas)
    pairs = texts.frame.merge(texts.frame, on="task").query("worker_x != worker_y")
    pairs["distance"] = list(map(texts.data.kind_spec.distance, pairs["label_x"], pairs["label_y"]))
    np.testing.assert_allclose(chart.data["average_distance"], pairs.groupby("worker_x")["distance"].mean())
    np.testing.assert_allclose(chart.data["worker_error"], mas.workers_["worker_error"])
    assert "BAU" in drawn(chart)


def test_an_embeddings_radius_is_the_estimated_error(mas):
    chart = aw.charts.embedding(mas, "t10")
    points = next(layer.data for layer in chart.layer if "label" in layer.data)
    np.testing.assert_allclose(np.hypot(points.x, points.y), mas.annotations_.query("task == 't10'")["error"])
    assert ">answer<" in drawn(chart)
    assert ">gold<" in drawn(aw.charts.embedding(mas, "t01"))


def test_confusion_counts_every_token_once(clustering):
    chart = aw.charts.confusion(clustering, "w1")
    assert chart.data["count"].sum() == clustering.data_.frame.query("worker == 'w1'")["label"].map(len).sum()
    np.testing.assert_allclose(chart.data.groupby("true")["share"].sum(), 1)
    assert drawn(aw.charts.confusion(clustering)).count(">w") == 6


def test_cluster_features_are_the_models_own(clustering):
    chart = aw.charts.cluster_features(clustering, "w1")
    largest = clustering.clusters_.query("worker == 'w1'").nlargest(1, "size").iloc[0]
    expected = clustering.cluster_features_.loc["w1", largest["category"], largest["cluster"]]
    first = chart.data[chart.data["cluster"] == chart.data["cluster"].iloc[0]]
    np.testing.assert_allclose(first["share"], expected[first["feature"]])
    assert "Clusters of worker w1" in drawn(chart)


def test_agreement_is_symmetric_and_equals_the_analysis(mas, texts):
    chart = aw.charts.agreement(mas)
    square = chart.data.pivot_table(index="worker", columns="other", values="alpha")
    np.testing.assert_allclose(square, square.T)
    assert square.loc["w1", "w2"] == pytest.approx(aw.agreement(mas).by_pair.loc[("w1", "w2"), "alpha"])
    assert "Agreement between workers" in drawn(chart)
    assert len(aw.charts.agreement(texts.data, ["w1", "w2"]).data) == 2


def test_convergence_is_the_loss_history(mas):
    chart = aw.charts.convergence(mas)
    assert chart.data["loss"].tolist() == mas.loss_history_
    assert "Iteration" in drawn(chart)


def test_markup_in_names_stays_text():
    workers = ["<script>a</script>", "b.c[0]", 'd"&']
    rows = [(task, worker, (task + at) % 3 == 0) for task in range(9) for at, worker in enumerate(workers)]
    model = aw.DawidSkene().fit(pd.DataFrame(rows, columns=["task", "worker", "label"]))
    for chart in (aw.charts.skills(model), aw.charts.confusion(model), aw.charts.embedding(model, 0)):
        assert "&lt;script&gt;" in drawn(chart)
        assert "<script>" not in drawn(chart)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda model: aw.charts.embedding(model, "nowhere"), "no task 'nowhere'.*'t01'"),
        (lambda model: aw.charts.skills(model, ["w1", "w99"]), "no worker 'w99'"),
        (lambda model: aw.charts.skills(model, []), "at least one"),
        (lambda model: aw.charts.skills(model.data_), "fitted estimator"),
        (lambda model: aw.charts.cluster_features(model, "w1"), "MAS has no clusters"),
        (lambda model: aw.charts.confusion(model), "text"),
        (lambda model: aw.charts.convergence(aw.SAD().fit(model.data_)), "does not iterate"),
    ],
)
def test_what_cannot_be_charted_is_explained(mas, draw, message):
    with pytest.raises(InputError, match=message):
        draw(mas)


def test_an_unfitted_model_is_told_to_fit():
    with pytest.raises(NotFittedError, match="call fit"):
        aw.charts.skills(aw.MAS())
