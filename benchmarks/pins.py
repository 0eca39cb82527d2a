"""Shows whether a change alters any result on the real sets.

Before the change, `python -m benchmarks.pins write FILE` stores each model's answers, skills and confidences.
After it, `python -m benchmarks.pins compare FILE` lists those that differ. The file holds other people's
labels, so keep it out of the repository.
"""

import argparse
import pickle
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import annowidgets as aw
from benchmarks.shared import CLASS_SETS, SIX_SETS, load_gold, load_table, set_folder


def _models(name: str, with_pymc: bool) -> list[Any]:
    if name in (*CLASS_SETS, "zencrowd"):
        return [aw.MajorityVote(), aw.DawidSkene(), aw.ClusteringDawidSkene()]
    if name == "ner_val":
        paper = aw.ClusteringDawidSkene(form="paper", binary=True)
        return [aw.MajorityVote(), aw.DawidSkene(), aw.ClusteringDawidSkene(), paper]
    distance = "wer" if name == "speech_clean" else None
    models = [baseline(distance=distance) for baseline in (aw.SAD, aw.BAU, aw.ZenCrowd)]
    models += [aw.MAS(distance=distance, inference="em", merge=merge) for merge in (False, True)]
    return [*models, aw.MAS(distance=distance)] if with_pymc else models


def results(names: list[str], with_pymc: bool) -> Iterator[tuple[str, dict[str, Any]]]:
    for name in names:
        tasks = load_table(name, "tasks") if (set_folder(name) / "tasks.jsonl").exists() else None
        data = aw.Annotations(load_table(name), tasks=tasks)
        tenth = dict(sorted(load_gold(name).items())[::10])
        for model in _models(name, with_pymc):
            for title, gold in ("no gold", None), ("10% gold", tenth):
                model.fit(data, gold)
                found = {"answers": model.labels_.tolist(), "skills": model.skills_.to_numpy()}
                yield (
                    f"{name}, {model}, {title}",
                    found | {"confidences": model.tasks_["confidence"].to_numpy()},
                )


def _differences(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    changed = sum(a != b for a, b in zip(old["answers"], new["answers"], strict=True))
    gaps = {part: np.abs(old[part] - new[part]).max() for part in ("skills", "confidences")}
    return [f"{changed} answers"] * (changed > 0) + [
        f"{k} by {gap:.2g}" for k, gap in gaps.items() if gap > 1e-8
    ]


def main() -> int:
    every = [*SIX_SETS, "parses_noisy", "speech_clean", *CLASS_SETS, "zencrowd", "ner_val"]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pins", description=__doc__)
    parser.add_argument("action", choices=["write", "compare"])
    parser.add_argument("file", type=Path)
    parser.add_argument("--sets", nargs="+", choices=every, default=every)
    parser.add_argument("--pymc", action="store_true", help="also fit MAS by PyMC's MAP")
    options = parser.parse_args()
    warnings.simplefilter("ignore", aw.AnnoWarning)
    found = dict(results(options.sets, options.pymc))
    if options.action == "write":
        options.file.write_bytes(pickle.dumps(found))
        return 0
    pinned = pickle.loads(options.file.read_bytes())
    differing = {fit: parts for fit in found if (parts := _differences(pinned[fit], found[fit]))}
    for fit, parts in differing.items():
        print(f"{fit}: {', '.join(parts)}")
    print(f"{len(found) - len(differing)} of {len(found)} fits are unchanged.")
    return int(bool(differing))


if __name__ == "__main__":
    sys.exit(main())
