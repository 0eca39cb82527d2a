"""COCO's object-detection JSON."""

from typing import Any

from annowidgets.estimators.base import Estimator
from annowidgets.writers.answers import each_answer, frame_sizes, json_bytes


def coco_bytes(model: Estimator) -> bytes:
    answers = list(each_answer(model))
    sizes = frame_sizes(model.data_, answers, "The boxes are right, but `images` has made-up sizes.")
    # All the workers' classes, so that the ids do not shift when a refit changes the answers.
    labels = [*model.data_.coded.distinct, *(answer.label for answer in answers)]
    classes = sorted({_class_of(box) for label in labels for box in label}, key=str)
    class_ids = {name: number for number, name in enumerate(classes, 1)}

    images: list[dict[str, Any]] = []
    boxes: list[dict[str, Any]] = []
    for image_id, (answer, (width, height)) in enumerate(zip(answers, sizes, strict=True), 1):
        about = {"source": answer.origin, "confidence": answer.confidence}
        name = answer.source.get("image", str(answer.task))
        image = {"id": image_id, "file_name": name, "width": round(width), "height": round(height)}
        images.append(image | {"task": answer.task} | about)
        for box in answer.label:
            bbox = [box[0], box[1], round(box[2] - box[0], 10), round(box[3] - box[1], 10)]
            ids = {"id": len(boxes) + 1, "image_id": image_id, "category_id": class_ids[_class_of(box)]}
            boxes.append(
                ids | {"bbox": bbox, "area": bbox[2] * bbox[3], "iscrowd": 0, "segmentation": []} | about
            )
    return json_bytes(
        {
            "info": {"description": "Answers aggregated by annowidgets"},
            "licenses": [],
            "images": images,
            "annotations": boxes,
            "categories": [_category(number, name) for name, number in class_ids.items()],
        }
    )


def _class_of(box: list[Any]) -> Any:
    return box[4] if len(box) > 4 else None


def _category(number: int, name: Any) -> dict[str, Any]:
    """Training code expects every box to have a named category."""
    named = {"name": "object", "classless": True} if name is None else {"name": str(name)}
    return {"id": number, **named, "supercategory": ""}
