import numpy as np
import pandas as pd
import pytest

import annowidgets as aw
from annowidgets.analysis.cluster_quality import pair_f1, table_3
from annowidgets.data import word_features
from annowidgets.errors import InputError
from annowidgets.kinds.tags import repair
from annowidgets.models.classes import fit as class_fit
from benchmarks.clustering import load_ner, token_f1
from benchmarks.shared import load_gold


@pytest.fixture(scope="module")
def tags():
    return aw.simulate.crowd("tags", 250, 8, 3, blind_spots=0.3)


@pytest.fixture(scope="module")
def messages():
    return aw.simulate.crowd("category", 300, 8, 3, skill=0.55)


def feature_names(data, features=None):
    return aw.ClusteringDawidSkene(features=features, n_iter=0).fit(data).features_.names


def test_real_entities(shared, yardstick):
    data, gold = load_ner(), load_gold("ner_val")
    assert yardstick.entity_f1(aw.ClusteringDawidSkene().fit_predict(data).to_dict(), gold) >= 0.775
    assert token_f1(aw.ClusteringDawidSkene(binary=True).fit_predict(data), gold) >= 0.92


def test_a_few_prolific_workers_do_not_let_the_features_take_over(shared, yardstick):
    data, gold = load_ner(), load_gold("ner_val")
    frame = data.frame[data.frame["worker"].isin(data.frame["worker"].value_counts().index[:12])]
    data = aw.Annotations(frame, tasks=data.tasks[data.tasks["task"].isin(frame["task"])])
    gold = {task: gold[task] for task in data.coded.tasks}
    ours, plain = (make().fit_predict(data).to_dict() for make in (aw.ClusteringDawidSkene, aw.DawidSkene))
    assert yardstick.entity_f1(ours, gold) > yardstick.entity_f1(plain, gold) + 0.02


@pytest.mark.parametrize("settings", [{}, {"form": "paper"}, {"form": "baseline"}, {"n_clusters": "auto"}])
def test_binary_clusters_cover_every_label(tags, settings):
    model = aw.ClusteringDawidSkene(binary=True, **settings).fit(tags.data)
    clusters, labels = model.clusters_, model.assignments_
    assert list(clusters) == ["worker", "category", "cluster", "size", "description"]
    assert set(clusters["category"]) == {"TP", "TN", "FP", "FN"}
    assert clusters["size"].sum() == len(labels) == tags.frame["label"].map(len).sum()
    assert {tag for answer in model.labels_ for tag in answer} == {"O", "B-ENTITY", "I-ENTITY"}
    assert all(repair(answer) == answer for answer in model.labels_)
    assert model.cluster_features_.shape == (len(clusters), len(model.features_.names))


def test_a_planted_habit_is_a_cluster_and_rare_pairs_are_pooled(tags):
    clusters = aw.ClusteringDawidSkene().fit(tags.data).clusters_
    worker = tags.habits.index[tags.habits == "misses nationalities"][0]
    missed = clusters[(clusters["worker"] == worker) & (clusters["category"] == "MISC → O")]
    assert "capitalised adjectives" in missed.iloc[0]["description"]
    sizes = clusters.groupby(["worker", "category"])["size"].sum()
    assert sizes[sizes.index.get_level_values(1).str.contains("→")].min() >= 5
    assert "other mistakes" in set(clusters["category"])


def test_a_fit_by_gibbs_sampling_ends_near_the_exact_one(tags):
    exact, gibbs = (
        aw.ClusteringDawidSkene(form="paper", binary=True, e_step=e_step, n_iter=6)
        .fit(tags.data)
        .beliefs_.best
        for e_step in ("exact", "gibbs")
    )
    assert (exact == gibbs).mean() > 0.98


def test_without_features_or_with_useless_ones_it_is_dawid_skene(messages):
    plain, bare = aw.DawidSkene().fit(messages.frame), aw.ClusteringDawidSkene().fit(messages.frame)
    assert bare.probas_.equals(plain.probas_)
    assert "tasks=" in bare.notes_[0]
    assert set(bare.clusters_["cluster"]) == {0}
    noise = pd.DataFrame(np.random.default_rng(0).random((300, 20)), index=messages.truth.index)
    assert aw.ClusteringDawidSkene(features=noise).fit(messages.frame).probas_.equals(plain.probas_)


def test_telling_features_improve_the_answers(messages):
    plain, ours = (make().fit_predict(messages.data) for make in (aw.DawidSkene, aw.ClusteringDawidSkene))
    assert (ours == messages.truth).mean() > (plain == messages.truth).mean() + 0.03


def test_spans_are_fitted_as_tags_and_come_back_as_spans():
    as_tags, as_spans = (aw.simulate.crowd(kind, 80) for kind in ("tags", "spans"))
    by_tags, by_spans = (aw.ClusteringDawidSkene().fit_predict(crowd.data) for crowd in (as_tags, as_spans))
    assert (by_spans == as_spans.truth).tolist() == (by_tags == as_tags.truth).tolist()
    task = as_spans.truth.index[0]
    assert aw.ClusteringDawidSkene().fit_predict(as_spans.data, {task: [[1, 2, "X"]]})[task] == [[1, 2, "X"]]
    with pytest.raises(InputError, match="text"):
        aw.ClusteringDawidSkene().fit(as_spans.frame)


def test_every_step_has_a_snapshot_and_the_estimator_is_untouched(tags):
    model = aw.ClusteringDawidSkene(n_iter=3, tol=0)
    snapshots = [step.snapshot() for step in model.iter_fit(tags.data)]
    assert [len(snapshot.loss_history_) for snapshot in snapshots] == [0, 1, 2, 3]
    assert all(len(snapshot.clusters_) for snapshot in snapshots)
    assert vars(model) == model.get_params()


@pytest.mark.parametrize("warm", [False, True])
def test_a_refit_ends_where_a_cold_fit_does(tags, monkeypatch, warm):
    monkeypatch.setattr(class_fit, "_QUICK_CELLS", 0 if warm else 10**9)
    before, gold = aw.ClusteringDawidSkene().fit(tags.data), tags.truth[:10]
    kept = before.warm_start_.probability.copy()
    *_, last = aw.ClusteringDawidSkene().iter_fit(tags.data, gold, previous=before)
    refit, cold = last.snapshot(), aw.ClusteringDawidSkene().fit(tags.data, gold)
    assert (refit.beliefs_.best == cold.beliefs_.best).mean() >= (0.998 if warm else 1)
    assert (len(refit.loss_history_) < len(cold.loss_history_)) == warm
    np.testing.assert_array_equal(before.warm_start_.probability, kept)


def test_columns_become_readable_features_but_gold_does_not(messages):
    number = np.arange(300)
    columns = {"long": number % 2 == 0, "lang": np.where(number % 3, "en", "fr"), "age": number}
    tasks = pd.DataFrame({"task": messages.truth.index, "gold": messages.truth.array, **columns})
    data = aw.Annotations(messages.frame, tasks=tasks)
    ages = ("age up to 99", "age from 99 to 199", "age over 199")
    assert feature_names(data) == ("long", "not long", "lang is en", "lang is fr", *ages)
    assert feature_names(data, ["age"]) == ages
    assert feature_names(data, []) == ()
    assert feature_names(data, lambda source: {"young": source["age"] < 9}) == ("young", "not young")
    assert any(name.startswith("with “") for name in feature_names(messages.data))


def test_own_features_for_tokens(tags):
    assert feature_names(tags.data, lambda word: ["in -an"] * word.endswith("an")) == ("in -an",)
    assert feature_names(tags.data, lambda tokens, at: "last" * (at == len(tokens) - 1)) == ("last",)
    table = pd.DataFrame({"task": tags.truth.index, "position": 1, "second": True})
    model = aw.ClusteringDawidSkene(features=table, n_iter=0).fit(tags.data)
    np.testing.assert_array_equal(
        model.features_.table[model.features_.pattern, 0], model.items_.position == 1
    )


def test_bad_features_name_the_task(tags):
    task = tags.truth.index[0]
    for features, message in [
        (pd.DataFrame({"task": ["nowhere"], "x": [1]}), "nowhere"),
        (pd.DataFrame({"task": [task, task], "x": [1, 2]}), f"{task}.* twice"),
        (pd.DataFrame({"task": [task], "position": [99], "x": [1]}), f"position 99 for task .?{task}"),
        (lambda word: 1 / 0, f"failed on task .?{task}"),
        (lambda word: 1.5, "Return a dict"),
        (["colour"], "colour"),
    ]:
        with pytest.raises(InputError, match=message):
            feature_names(tags.data, features)


def test_parts_of_speech_come_from_the_data_then_the_tagger_then_not_at_all(tags, monkeypatch):
    def fit(tasks):
        return aw.ClusteringDawidSkene(n_iter=0).fit(aw.Annotations(tags.frame, tasks=tasks))

    assert "adjectives" in fit(tags.tasks).features_.names
    with pytest.raises(InputError, match="pos"):
        fit(tags.tasks.assign(pos=[pos[1:] for pos in tags.tasks["pos"]]))
    monkeypatch.setattr(word_features, "_has_tagger", lambda: False)
    assert "shape alone" in fit(tags.tasks.drop(columns="pos")).notes_[0]

    def tag_verbs(sentences):
        return [[(word, "VB" if word.endswith("ed") else "NN") for word in words] for words in sentences]

    monkeypatch.setattr(word_features, "_has_tagger", lambda: True)
    monkeypatch.setattr("nltk.pos_tag_sents", tag_verbs)
    assert "verbs" in fit(tags.tasks.drop(columns="pos")).features_.names


def test_pair_f1_is_perfect_with_gold_and_one_cluster(tags):
    model = aw.ClusteringDawidSkene(n_clusters=1, binary=True)
    assert (pair_f1(model.fit(tags.data, tags.truth), tags.truth, n_trials=2) == 1).all(axis=None)
    assert (pair_f1(model.set_params(form="baseline").fit(tags.data), tags.truth, n_trials=2) < 1).all(
        axis=None
    )


def test_table_3_stands_beside_the_printed_one(tags):
    table = table_3(tags.data, tags.truth, sizes=(1000, None), n_trials=4)
    assert table.index.tolist() == [(1000, "all"), (1000, "mistakes"), ("all", "all"), ("all", "mistakes")]
    assert table.loc[(1000, "all"), ["printed_baseline", "printed_paper"]].tolist() == [0.912, 0.926]
    assert table.loc[("all", "mistakes"), "default"] > table.loc[("all", "mistakes"), "baseline"]
