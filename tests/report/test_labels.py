import pandas as pd

import annowidgets as aw
from annowidgets.kinds.depiction import Frame
from annowidgets.views.task import TaskView


def depicted(kind, label, **source):
    frame = pd.DataFrame({"task": [1, 1, 2, 2], "worker": ["a", "b"] * 2, "label": [label] * 4})
    tasks = pd.DataFrame([{"task": task, **source} for task in (1, 2)]) if source else None
    data = aw.Annotations(frame, kind, tasks)
    return TaskView(aw.SAD().fit(data), 0).depict()


def marks(runs):
    return [tuple(run) for run in runs if run.mark is not None]


def test_spans_are_marked_on_their_text():
    runs = depicted("spans", [[2, 5, "PER"], [10, 14, "LOC"]], text="😀 Ada saw Rome.")
    assert "".join(run.text for run in runs) == "😀 Ada saw Rome."
    assert marks(runs) == [("Ada", "PER"), ("Rome", "LOC")]


def test_long_stretches_between_spans_are_cut():
    runs = depicted("spans", [[5000, 5003]], text="x" * 5000 + "Ada" + "y" * 5000)
    assert marks(runs) == [("Ada", "")]
    assert sum(len(run.text) for run in runs) < 300


def test_neighbouring_entities_stay_apart():
    runs = depicted("tags", ["B-PER", "I-PER", "B-PER", "O"], tokens=["Ada", "King", "Bo", "left"])
    assert marks(runs) == [("Ada King", "PER"), ("Bo", "PER")]


def test_boxes_lie_on_a_frame_of_the_images_size():
    assert depicted("boxes", [[1, 2, 3, 4]], width=40, height=30) == Frame(40, 30, [[1, 2, 3, 4]], [])


def test_rankings_read_in_order():
    assert depicted("ranking", ["b", "a", "c"])[0].text == "b › a › c"
