"""How many planted workers `flag_workers` catches, how many honest ones it accuses, and how fast.

For each of the nine kinds, 25 simulated crowds of 400 tasks and 30 workers, 5 labels a task, with three
spammers, three constant workers and three copiers each. The model is Dawid-Skene for classes and tags, and
MAS by EM otherwise; it sees no gold. A worker is caught if given the flag of their own habit, a copier only
beside their true source. The sources are flagged too, as labels cannot tell who copied whom; they count
neither as caught nor as honest. The seeds are not those that the thresholds were set on.
"""

import time
from collections import Counter
from collections.abc import Iterator

import annowidgets as aw
from annowidgets.simulate.crowds import SIMULATORS
from benchmarks.measure import Figure

FLAG_FOR = {"spammer": "random", "constant": "constant", "copier": "copying"}
SEEDS = range(100, 125)


def fit(crowd):
    model = aw.DawidSkene() if crowd.kind in ("category", "tags") else aw.MAS(inference="em")
    return model.fit(crowd.data)


def tally(kind, seeds=SEEDS, n_tasks=400, n_workers=30, **options):
    """How many workers have each habit, and how many of them were flagged."""
    total, flagged = Counter(), Counter()
    for seed in seeds:
        habits = {"spammers": 0.1, "constant": 0.1, "copiers": 0.1}
        crowd = aw.simulate(kind, n_tasks, n_workers, random_state=seed, **(habits | options))
        flags = aw.flag_workers(fit(crowd))
        found = set(zip(flags["worker"], flags["flag"], flags["other"], strict=True))
        for worker, habit in crowd.habits.items():
            total[habit] += 1
            if habit in FLAG_FOR:
                flagged[habit] += (worker, FLAG_FOR[habit], crowd.copied.get(worker)) in found
            else:
                flagged[habit] += worker in set(flags["worker"])
    return total, flagged


def run() -> Iterator[Figure]:
    by_kind = {kind: tally(kind) for kind in SIMULATORS}
    for habit in [*FLAG_FOR, "honest"]:
        shares = {kind: flagged[habit] / total[habit] for kind, (total, flagged) in by_kind.items()}
        share = sum(shares.values()) / len(shares)
        worst = (max if habit == "honest" else min)(shares, key=shares.get)
        measured = f"{share:.1%} (worst kind, {worst}: {shares[worst]:.1%})"
        if habit == "honest":
            yield Figure("Honest workers flagged", measured, "under 2%", share < 0.02)
        else:
            yield Figure(f"Workers caught: {habit}", measured, "90%", share >= 0.9)
    for title, options in {"3 labels a task": {"labels_per_task": 3}, "100 tasks": {"n_tasks": 100}}.items():
        for kind in ("category", "text"):
            total, flagged = tally(kind, **options)
            shares = (f"{habit} {flagged[habit] / total[habit]:.0%}" for habit in [*FLAG_FOR, "honest"])
            yield Figure(f"Flagged with only {title}: {kind}", ", ".join(shares))
    for kind in ("category", "text"):
        model = fit(aw.simulate(kind, 50_000, 2_000, spammers=0.05, copiers=0.05))
        started = time.process_time()
        aw.flag_workers(model)
        yield Figure(
            f"Flags for 50,000 {kind} tasks, 2,000 workers", f"{time.process_time() - started:.1f} s"
        )
