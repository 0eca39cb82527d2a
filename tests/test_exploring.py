import pytest

import annowidgets as aw


@pytest.mark.parametrize("kind", ["category", "tags"])
def test_classes_and_tags_get_the_clustering_model_unless_told_otherwise(kind):
    data = aw.simulate.crowd(kind, n_tasks=20).data
    for model, expected in [(None, aw.ClusteringDawidSkene), ("sad", aw.SAD), (aw.DawidSkene, aw.DawidSkene)]:
        with aw.explore(data, model=model) as review:
            assert type(review.model) is expected


def test_the_callers_estimator_is_left_as_it_was():
    estimator = aw.MAS(inference="em")
    with aw.explore(aw.simulate.crowd("text", n_tasks=10).frame, "wer", estimator) as review:
        assert review.model.distance == "wer"
    assert estimator.distance is None
    assert not hasattr(estimator, "labels_")


def test_a_fitted_model_is_shown_as_it_is():
    crowd = aw.simulate.crowd("text", n_tasks=10)
    fitted = aw.MAS(inference="em").fit(crowd.data, crowd.truth.iloc[:2])
    with aw.explore(crowd.data, model=fitted) as review:
        assert review.wait().model is fitted
        assert review.gold.to_dict() == crowd.truth.iloc[:2].to_dict()


def test_wrong_options_are_refused():
    crowd = aw.simulate.crowd("text", n_tasks=5)
    with pytest.raises(aw.InputError, match="not an estimator"):
        aw.explore(crowd.data, model="best")
    with pytest.raises(aw.InputError, match="repeats= has no effect"):
        aw.explore(crowd.data, repeats="last")
    with pytest.raises(TypeError, match="goldlog"):
        aw.explore(crowd.frame, goldlog="gold.jsonl")


def test_gold_inside_an_export_is_used(shared):
    path = shared / "exports" / "label_studio" / "spans_and_taxonomy.json"
    with aw.explore(path, field="label", model=aw.MAS(inference="em")) as review:
        assert len(review.gold) == len(review.data.gold) > 0
        assert review.model.labels_[review.gold.index].tolist() == review.gold.tolist()


@pytest.mark.pymc
def test_the_main_job(shared, tmp_path):
    path = shared / "upstream" / "CrowdWSA2019" / "CrowdWSA2019_T1_label_anonymous.tsv"
    with aw.explore(path, gold_log=tmp_path / "gold.jsonl") as review:
        assert (len(review.model.labels_), len(review.model.skills_)) == (100, 42)
        task = review.suggest(1)[0]
        review.mark_gold(task, "A translation that nobody gave.")
        assert review.wait().model.labels_[task] == "A translation that nobody gave."
        answers = review.export(tmp_path / "answers.csv").read_text("utf-8")
        assert "A translation that nobody gave." in answers
        assert "worker70" in review.report(tmp_path / "report.html").read_text("utf-8")
    with aw.explore(path, gold_log=tmp_path / "gold.jsonl") as next_morning:
        assert next_morning.gold.to_dict() == {task: "A translation that nobody gave."}
