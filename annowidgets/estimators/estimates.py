"""What every estimator concludes, as arrays in the order of `Annotations.coded`."""

from dataclasses import dataclass

from annowidgets.models.core.arrays import BoolArray, FloatArray, IntArray, ObjectArray


@dataclass(frozen=True, eq=False)
class Estimates:
    error: FloatArray
    """By label: its estimated distance from the truth, in the distance's own unit."""

    answer: ObjectArray
    """By task."""
    answer_row: IntArray
    """By task: a row that gave the answer, or -1 where no worker did (merged, or typed gold)."""
    confidence: FloatArray
    """By task, 0 to 1; 1 for gold."""
    difficulty: FloatArray
    tie: BoolArray
    is_gold: BoolArray

    skill: FloatArray
    """By worker, higher is better; with the ends of its 90% interval."""
    skill_low: FloatArray
    skill_high: FloatArray

    loss_history: tuple[float, ...] = ()
    notes: tuple[str, ...] = ()
    """Sentences for the user, such as that gold and agreement point opposite ways."""
