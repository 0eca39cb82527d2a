"""Label Studio's import JSON: a list of tasks, each with the answer as its one annotation."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from annowidgets.data.annotations import Annotations
from annowidgets.estimators.base import Estimator
from annowidgets.kinds.tags import entity_type, tags_to_spans
from annowidgets.writers.answers import Answer, each_answer, frame_sizes, json_bytes
from annowidgets.writers.conll import tokens_of

Result = dict[str, Any]


def label_studio_bytes(model: Estimator) -> bytes:
    data, answers = model.data_, list(each_answer(model))
    if data.kind_spec.base_name == "boxes":
        sizes = frame_sizes(
            data, answers, "Label Studio will draw them in the wrong place on the real images."
        )
        answers = [
            answer._replace(source={**answer.source, "width": width, "height": height})
            for answer, (width, height) in zip(answers, sizes, strict=True)
        ]
    elif data.kind_spec.base_name == "tags":
        answers = list(map(_tags_as_spans, answers))
    return json_bytes([_task(data, answer) for answer in answers])


def _task(data: Annotations, answer: Answer) -> dict[str, Any]:
    """Results import only under the project's own names, which an export from it brought along."""
    kind = data.kind_spec.base_name
    shown = next((key for key in ("image", "audio") if key in answer.source), "text")
    shown = "text" if kind in ("spans", "tags") else "image" if kind == "boxes" else shown
    fields = dict(answer.source)
    fields[data.columns.get("data_key", shown)] = answer.source.get(shown, "")
    fields |= {"task": answer.task, "label_kind": data.kind} | (
        {} if kind == data.kind else {"base_kind": kind}
    )
    if kind == "category" and not isinstance(answer.label, str):
        fields["label_type"] = "boolean" if isinstance(answer.label, bool) else "number"  # Choices are text.
    fields |= {"answer_source": answer.origin, "confidence": answer.confidence}
    names = {
        "from_name": data.columns.get("from_name", "label"),
        "to_name": data.columns.get("to_name", shown),
    }
    results = [{"id": f"r{at}", **names, **result} for at, result in enumerate(_results(data, answer))]
    return {"data": fields, "annotations": [{"result": results, "ground_truth": answer.origin == "gold"}]}


def _results(data: Annotations, answer: Answer) -> Iterator[Result]:
    kind, label, control = data.kind_spec.base_name, answer.label, data.columns.get("control")
    if kind in ("spans", "tags"):
        yield from (_span(span, answer.source.get("text")) for span in label)
    elif kind == "boxes":
        yield from (_rectangle(box, answer.source["width"], answer.source["height"]) for box in label)
    elif isinstance(label, int | float) and (kind == "vector" or control in ("rating", "number")):
        control = "rating" if control == "rating" else "number"
        yield {"type": control, "value": {control: label}}
    elif kind in ("category", "set") and control != "textarea":
        choices = [str(choice) for choice in (label if kind == "set" else [label])]
        if control == "taxonomy":
            yield {"type": control, "value": {control: [choice.split(" > ") for choice in choices]}}
        else:
            yield {"type": "choices", "value": {"choices": choices}}
    else:
        yield {"type": "textarea", "value": {"text": [data.kind_spec.to_text(label)]}}


def _span(span: list[Any], text: str | None) -> Result:
    value = {"start": span[0], "end": span[1], "labels": list(map(str, span[2:]))}
    if text:
        value["text"] = text[span[0] : span[1]]
    return {"type": "labels", "value": value}


def _rectangle(box: list[Any], width: float, height: float) -> Result:
    value: dict[str, Any] = {
        "x": 100 * box[0] / width,
        "y": 100 * box[1] / height,
        "width": 100 * (box[2] - box[0]) / width,
        "height": 100 * (box[3] - box[1]) / height,
        "rotation": 0,
    }
    if len(box) > 4:
        value["rectanglelabels"] = [str(box[4])]
    frame = {"original_width": width, "original_height": height, "image_rotation": 0}
    return {"type": "rectanglelabels" if len(box) > 4 else "rectangle", **frame, "value": value}


def _tags_as_spans(answer: Answer) -> Answer:
    """Label Studio has no tags, so they become regions of the tokens joined by spaces."""
    tokens = tokens_of(answer)
    starts = list(accumulate((len(token) + 1 for token in tokens), initial=0))
    spans = [[starts[first], starts[end] - 1, name] for first, end, name in tags_to_spans(answer.label)]
    source = {**answer.source, "text": " ".join(tokens), "tokens": tokens}
    # A region does not say whether it was NN or B-NN.
    if bare := sorted({tag for tag in answer.label if entity_type(tag) == tag != "O"}):
        source["bare_tags"] = bare
    return answer._replace(label=spans, source=source)
