"""Marking at a person's speed and imprecision: no slip costs a mark or makes a false one."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser import hosts
from tests.browser.explorer_page import ExplorerPage, busy_kernel, double_click
from tests.browser.test_cards import gold, press, show

pytestmark = pytest.mark.browser

CROWD = "crowd = aw.simulate('text', n_tasks=40)"
TEXTS = "crowd.data, model=aw.MAS(inference='em')"
SPEAKING = """
from dataclasses import replace
class Speaking(aw.Estimator):
    def estimate(self, data, gold):
        errors = __import__('numpy').linspace(0, 1, len(data))
        estimates = aw.Estimates.from_errors(data, gold, errors)
        checks = [gold.origin(task) for task in gold.labels].count('spot_check')
        if not gold.labels:
            return estimates
        if checks >= 3:
            return replace(estimates, learnt=('The crowd drops articles; 12 answers mended.',))
        return replace(estimates, notes=('The marks point against the crowd.',), checks_wanted=3 - checks)
"""


def texts(lab, options=""):
    explorer = ExplorerPage(lab, f"{TEXTS}, {options}", before=CROWD)
    expect(explorer.status).to_contain_text("up to date")
    explorer.focus()
    return explorer


def second_notebook(lab, log):
    """Another review of the same data and log, named `other` in the kernel."""
    opening = (
        f"aw.explore(review.data, model='bau', gold_log={str(log)!r}, reviewer='anna', background=False)"
    )
    lab.python("None", before=f"other = {opening}")


def mark_and_go_on(explorer):
    task = explorer.task
    explorer.press("Enter")
    expect(explorer.root).not_to_have_attribute("data-task", task)
    explorer.look()
    return task


def test_marks_say_how_they_came_about_and_spot_checks_outlive_the_cell(lab, tmp_path):
    options = f"gold_log={str(tmp_path / 'gold.jsonl')!r}, reviewer='lead'"
    explorer = texts(lab, options)
    explorer.press("s")
    expect(explorer.root).to_contain_text("0 done, 20 to go")
    explorer.look()
    checks = [mark_and_go_on(explorer) for _ in range(2)]
    explorer.press("q")
    expect(explorer.root).to_contain_text("Where a mark should help most")
    explorer.look()
    queued = [mark_and_go_on(explorer) for _ in range(3)]
    explorer.press("z")
    expect(explorer.root).to_have_attribute("data-task", queued[-1])
    explorer.look()
    queued += [mark_and_go_on(explorer) for _ in range(2)]
    explorer.tasks.nth(8).click()
    expect(explorer.tasks.nth(8)).to_have_attribute("aria-selected", "true")
    chosen = explorer.task
    explorer.press("r")
    lab.page.keyboard.type("the only one with a verb")
    explorer.press("Enter")
    credit = explorer.root.locator(".aw-x-credit")
    expect(credit).to_contain_text(
        re.compile(r"Marked by lead on .*\d, by own choice. the only one with a verb")
    )
    origins = dict.fromkeys(checks, "spot_check") | dict.fromkeys(queued, "queue") | {chosen: "chosen"}
    assert explorer.python("review.origins.to_dict()") == origins

    explorer = texts(lab, options)
    explorer.press("s")
    expect(explorer.root).to_contain_text("2 done, 20 to go")
    expect(explorer.tasks.nth(2)).to_have_attribute("aria-selected", "true")
    explorer.tasks.first.click()
    expect(explorer.root).to_have_attribute("data-task", checks[0])
    expect(credit).to_contain_text("as a spot check")


def test_one_click_starts_the_checks_that_the_model_wants_and_it_says_what_it_learnt(lab):
    explorer = ExplorerPage(lab, "crowd.data, model=Speaking()", before=CROWD + SPEAKING)
    explorer.labels.last.get_by_role("button", name="Mark gold").click()
    note = explorer.root.locator(".aw-x-notice")
    expect(note).to_have_text("The marks point against the crowd.Check 3 random tasks")
    note.get_by_role("button").click()
    expect(explorer.tasks).to_have_count(3)
    for row in range(3):
        expect(explorer.tasks.nth(row)).to_have_attribute("aria-selected", "true")
        explorer.look()
        explorer.press("Enter")
    expect(explorer.root).to_contain_text("3 done, none to go")
    expect(note).to_have_text("✓ Learnt from the gold The crowd drops articles; 12 answers mended.")


def test_another_notebooks_mark_moves_the_queue_on_and_is_replaced_only_on_purpose(lab, tmp_path):
    log = tmp_path / "gold.jsonl"
    explorer = texts(lab, f"gold_log={str(log)!r}")
    second_notebook(lab, log)
    explorer.press("q")
    expect(explorer.root).to_contain_text("Where a mark should help most")
    task = explorer.task
    lab.python("None", before=f"other.mark_gold({task!r}, 'her own words', reason='see the guide')")
    expect(explorer.hint).to_have_text(f"anna has just marked task {task}, so the list moved on.")
    explorer.press("Enter")
    expect(explorer.hint).to_contain_text("Enter was ignored")
    explorer.look(1000)
    assert explorer.python(f"review.origins[{mark_and_go_on(explorer)!r}]") == "queue"

    explorer.tasks.first.click()
    expect(explorer.root.locator(".aw-x-credit")).to_contain_text("Marked by anna")
    explorer.look()
    question = explorer.root.get_by_role("alertdialog")
    for keys in (["u"], ["3", "Enter", "Enter"]):
        explorer.press(*keys)
        expect(question).to_contain_text(re.compile("anna has marked.*her own words.*see the guide"))
        explorer.press("Enter", "Enter", "g")
        expect(question).to_be_visible()
        explorer.press("Escape")
        assert explorer.gold()[task] == "her own words"

    mine = explorer.labels.last.locator(".aw-x-drawing").text_content()
    double_click(explorer.labels.last.get_by_role("button", name="Mark gold"))
    explorer.button("Replace it with mine").click()
    expect(explorer.labels.last).to_have_attribute("data-state", "gold")
    assert explorer.gold()[task] == mine


def test_a_double_click_marks_once(lab):
    explorer = texts(lab)
    double_click(explorer.labels.nth(1).locator(".aw-x-mark"))
    expect(explorer.labels.nth(1)).to_have_attribute("data-state", "gold")
    assert explorer.python("review.history.action.tolist()") == ["mark"]


def test_quick_keys_act_in_order_on_the_task_that_was_seen_or_are_refused_aloud(lab):
    explorer = texts(lab)
    task, second = explorer.task, explorer.labels.nth(1).locator(".aw-x-drawing").text_content()
    with busy_kernel(lab):
        explorer.press("q", "2", "g", "u", "g", "Enter", "Enter", "3", "Enter")
    expect(explorer.hint).to_contain_text("Enter was ignored")
    assert explorer.python("review.history.action.tolist()") == ["mark", "unmark", "mark"]
    assert explorer.gold() == {task: second}

    explorer.look(600)
    task = explorer.task
    for _ in range(2):
        lab.page.keyboard.press("Enter", delay=50)
    expect(explorer.root).not_to_have_attribute("data-task", task)
    assert len(explorer.gold()) == 2


def test_a_typed_correction_is_not_dropped_unasked(lab):
    explorer = texts(lab)
    task, question = explorer.task, explorer.root.get_by_role("alertdialog")
    explorer.press("e")
    lab.page.keyboard.type("so ")
    explorer.tasks.nth(3).click()
    expect(question).to_contain_text("Discard your correction")
    explorer.press("Enter")
    explorer.button("Keep editing").click()
    expect(explorer.root.get_by_label("The right text")).to_be_focused()
    lab.page.keyboard.type("far ")
    explorer.press("Control+Enter")
    expect(explorer.root.locator("[data-state=gold]")).to_contain_text("so far")
    assert list(explorer.gold()) == [task]

    explorer.press("e")
    lab.page.keyboard.type("x")
    other = lab.python("review.selection", before="review.selection = review.suggest(1)[0]")
    explorer.button("Discard it").click()
    expect(explorer.root).to_have_attribute("data-task", other)
    explorer.press("e")
    explorer.tasks.first.click()
    expect(explorer.root).not_to_have_attribute("data-task", other)


def test_enter_marks_after_a_download_or_a_change_of_list_but_not_after_a_fruitless_search(lab):
    explorer = texts(lab)
    explorer.press("/")
    lab.page.keyboard.type("no such words")
    explorer.press("Enter", "Enter")
    expect(explorer.root).to_contain_text("0 tasks found")
    explorer.focus()
    explorer.press("Enter")
    expect(explorer.hint).to_contain_text("the search lists no task")

    explorer.button("Save to a file…").focus()
    explorer.press("q")
    expect(explorer.root).to_contain_text("Where a mark should help most")
    explorer.look()
    marked = [mark_and_go_on(explorer)]
    explorer.root.get_by_text("Export", exact=True).click()
    with lab.page.expect_download():
        explorer.button("Download").click()
    marked.append(mark_and_go_on(explorer))
    assert set(explorer.gold()) == set(marked)


def test_given_gold_is_not_said_to_be_in_the_log_and_a_new_class_is_warned_of(lab, tmp_path):
    arguments = f"crowd.data, gold=crowd.truth[:10], gold_log={str(tmp_path / 'gold.jsonl')!r}"
    explorer = ExplorerPage(lab, arguments, before="crowd = aw.simulate('category', n_tasks=40)")
    expect(explorer.status).to_contain_text("10 gold, from the data. Marks will be kept in gold.jsonl")
    expect(explorer.status).to_contain_text("up to date")
    explorer.focus()
    explorer.press("e")
    explorer.root.get_by_placeholder("Another class").fill("catt")
    explorer.press("Control+Enter")
    expect(explorer.root.locator(".aw-x-notices")).to_contain_text("No worker used 'catt'")
    expect(explorer.status).to_contain_text("11 gold: 10 from the data, 1 mark kept in gold.jsonl")
    lab.python("None", before="review.selection = crowd.truth.index[0]")
    expect(explorer.root.locator(".aw-x-credit")).to_contain_text("This gold came with the data")
    explorer.root.get_by_role("tab", name="Quality").click()
    expect(explorer.root.locator(".aw-x-quality")).to_contain_text("with 11 gold")


def test_after_a_restart_it_says_which_marks_are_safe_and_how_to_get_them_back(browser, jupyter):
    notebook = jupyter.open(hosts.offline_page(browser))
    explorer = ExplorerPage.of_labels(notebook, "text", ["a cat", "a dog", "a dog"])
    explorer.labels.last.get_by_role("button", name="Mark gold").click()
    explorer.button("Save to a file…").click()
    explorer.root.get_by_label("File for the gold log").fill("restart.jsonl")
    explorer.press("Enter")
    line = "aw.explore(..., gold_log='restart.jsonl')"
    expect(explorer.root.locator("code")).to_have_text(line)
    notebook.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.session.kernel.restart()")
    alert = explorer.root.get_by_role("alert")
    expect(alert).to_contain_text(re.compile("kernel was restarted.*1 mark is safe in restart.jsonl"))
    explorer.tasks.last.click()
    expect(alert.locator("code")).to_have_text(line)
    expect(explorer.root).not_to_contain_text("Cannot send")
    assert json.loads((jupyter.folder / "restart.jsonl").read_text())["label"] == "a cat"
    notebook.close()


SPANS = """
text = 'Ada met Bo and Cy and Di in Rome'
labels = {'a': [[0, 3]], 'b': [[0, 3]], 'c': [[0, 3], [8, 10], [15, 17], [22, 24]]}
frame = pd.DataFrame([(1, *each) for each in labels.items()] + [(2, who, [[0, 3]]) for who in labels],
                     columns=['task', 'worker', 'label'])
tasks = pd.DataFrame({'task': [1, 2], 'text': text})
"""


def test_verdicts_on_one_text_while_the_kernel_is_busy_all_count_and_nothing_moves(lab, tmp_path):
    log = tmp_path / "gold.jsonl"
    source = f"frame, kind='spans', tasks=tasks, model=aw.MAS(inference='em'), gold_log={str(log)!r}"
    root = show(lab, source, before=SPANS)
    examples = root.locator(".aw-c-card").first.locator(".aw-c-example")
    expect(examples).to_have_count(3)

    def layout():
        return [(row.locator("mark").text_content(), row.bounding_box()) for row in examples.all()]

    before = layout()
    with busy_kernel(lab):
        for row in examples.all():
            double_click(row.get_by_role("button", name="The worker was right"))
    expect(examples).to_contain_text(["★ gold"] * 3)
    assert layout() == before
    assert gold(lab) == {"1": {"parts": [[*span, [span]] for span in ([8, 10], [15, 17], [22, 24])]}}
    expect(root.locator(".aw-x-status")).to_contain_text("1 partly marked, kept in gold.jsonl")

    second_notebook(lab, log)
    lab.python("None", before="other.mark_gold(1, [], part=(8, 10))")
    bo = examples.filter(has=lab.page.locator("mark", has_text="Bo"))
    expect(bo).to_contain_text("gold is O")
    press(bo, "Unmark")
    question = root.get_by_role("alertdialog")
    expect(question).to_contain_text(re.compile("anna has marked this word.*Their gold: O"))
    lab.page.keyboard.press("Enter")
    assert len(gold(lab)["1"]["parts"]) == 3
    press(question, "Unmark it")
    expect(bo.get_by_role("button", name="The worker was right")).to_be_visible()
    assert [part[:2] for part in gold(lab)["1"]["parts"]] == [[15, 17], [22, 24]]
