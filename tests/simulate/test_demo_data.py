"""The shipped demo is the simulator's output. To write it again: python -m tests.simulate.test_demo_data"""

import annowidgets as aw
from annowidgets.cli.demo import SHIPPED


def demo_files():
    habits = {"spammers": 1 / 16, "copiers": 1 / 16, "colluders": 2 / 16}
    crowd = aw.simulate("text", 80, 16, 7, skill=0.7, skill_spread=0.17, random_state=3, **habits)
    tables = {"translations": crowd.frame, "sources": crowd.tasks, "truth": crowd.truth.reset_index()}
    return {
        SHIPPED / f"simulated_{name}.csv": table.to_csv(index=False, lineterminator="\n")
        for name, table in tables.items()
    }


def test_the_shipped_data_is_what_the_simulator_gives():
    files = demo_files()
    assert {path: path.read_text(encoding="utf-8") for path in SHIPPED.glob("*.csv")} == files


if __name__ == "__main__":
    for path, text in demo_files().items():
        path.write_text(text, encoding="utf-8")
