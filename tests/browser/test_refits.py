"""A refit's frames take nothing from under the reviewer's hands."""

import pytest
from playwright.sync_api import expect

from tests.browser.explorer_page import ExplorerPage, place
from tests.browser.test_cards import gold, show

pytestmark = pytest.mark.browser

TAGGERS = "crowd = aw.simulate('tags', n_tasks=200, n_workers=8, blind_spots=0.25)"


@pytest.fixture
def explorer(lab):
    crowd = "crowd = aw.simulate('text', n_tasks=40, n_workers=20, labels_per_task=15)"
    explorer = ExplorerPage(lab, "crowd.data, model=aw.MAS(inference='em')", before=crowd)
    expect(explorer.status).to_contain_text("up to date")
    return explorer


def refit(lab, root, n_marks=10):
    """Marks other tasks than the one in hand from Python, and waits for the page to show the result."""
    marks = f"crowd.truth.drop(review.selection or [])[-{n_marks}:].items()"
    lab.python("None", before=f"for task, truth in {marks}: review.mark_gold(task, truth)\nreview.wait()")
    expect(root.locator(".aw-x-status")).to_contain_text(f"{n_marks} gold")
    expect(root.locator(".aw-x-state")).to_have_attribute("data-phase", "idle")


def scroll(page, area, pixels):
    area.hover()
    page.mouse.wheel(0, pixels)
    expect(area).to_have_js_property("scrollTop", pixels)


def test_a_click_on_mark_gold_that_spans_a_refit_lands(lab, explorer):
    label = explorer.labels.nth(2)
    text = label.locator(".aw-x-drawing").text_content()
    label.get_by_role("button", name="Mark gold").hover()
    lab.page.mouse.down()
    refit(lab, explorer.root)
    lab.page.mouse.up()
    expect(label).to_have_attribute("data-state", "gold")
    assert explorer.gold()[explorer.python("review.selection")] == text


def test_a_correction_keeps_its_text_and_caret(lab, explorer):
    explorer.focus()
    explorer.press("e", "Control+a")
    lab.page.keyboard.type("a judge")
    explorer.press("Home", "ArrowRight")
    refit(lab, explorer.root)
    lab.page.keyboard.type(" quiet")
    explorer.press("Control+Enter")
    expect(explorer.labels.first).to_contain_text("a quiet judge")
    # The form is gone, and keys still reach the explorer.
    explorer.press("u")
    expect(explorer.root.locator("[data-state=gold]")).to_have_count(0)


def test_lists_keep_their_scroll_and_boxes_their_text(lab, explorer):
    names = ("Tasks", "Workers")
    areas = [
        *(explorer.root.get_by_role("listbox", name=name) for name in names),
        explorer.root.locator(".aw-x-labels"),
    ]
    explorer.labels.first.click()
    explorer.root.get_by_label("Find a worker").click()
    lab.page.keyboard.type("w")
    for area in areas:
        scroll(lab.page, area, 100)
    refit(lab, explorer.root)
    for area in areas:
        expect(area).to_have_js_property("scrollTop", 100)
    lab.page.keyboard.type("1")
    expect(explorer.root.get_by_label("Find a worker")).to_have_value("w1")


def test_keys_stay_in_the_explorer_when_the_focused_control_goes(lab, explorer):
    refit(lab, explorer.root, n_marks=1)
    explorer.button("Undo").focus()
    explorer.press("Enter")
    expect(explorer.button("Undo")).to_be_disabled()
    explorer.press("y")
    expect(explorer.status).to_contain_text("1 gold")

    explorer.root.get_by_role("tab", name="Quality").click()
    explorer.button("Work the queue").focus()
    explorer.press("Enter")
    expect(explorer.root).to_contain_text("Where a mark should help most")
    explorer.press("/")
    expect(explorer.root.get_by_label("Search tasks and labels")).to_be_focused()

    explorer.focus()
    explorer.press("?")
    expect(explorer.root).to_contain_text("This help")
    explorer.press("Escape", "s")
    expect(explorer.root).to_contain_text("Random tasks.")


def test_cards_keep_a_click_their_scroll_and_the_search(lab):
    root = show(lab, "crowd.data", before=TAGGERS)
    root.get_by_role("searchbox").click()
    lab.page.keyboard.type("w")
    expect(root.locator(".aw-c-tools")).to_contain_text("8 of 8")
    lab.python("None")  # Python's own reply to the search has come as well.
    scroller, counts = root.locator(".aw-c-scroller"), root.locator(".aw-c-counts")
    scroll(lab.page, scroller, 30)
    refit(lab, root)
    expect(root.get_by_role("searchbox")).to_be_focused()
    expect(root.get_by_role("searchbox")).to_have_value("w")

    before = counts.all_text_contents()
    fold = root.locator(".aw-c-fold").first
    lab.page.mouse.move(*place(fold, across=0.1))
    lab.page.mouse.down()
    refit(lab, root, n_marks=100)
    expect(counts).not_to_have_text(before)
    lab.page.mouse.up()
    expect(fold).to_have_attribute("aria-expanded", "false")
    expect(scroller).to_have_js_property("scrollTop", 30)


def test_the_focus_stays_on_an_example_that_was_marked_right(lab):
    root = show(lab, "crowd.data", before=TAGGERS)
    card = root.locator(".aw-c-card").first
    example = card.locator(
        f"[data-example='{card.locator('.aw-c-example').first.get_attribute('data-example')}']"
    )
    example.get_by_role("button", name="The worker was right").focus()
    lab.page.keyboard.press("Enter")
    expect(example.get_by_role("button", name="Unmark")).to_be_focused()
    assert len(gold(lab)) == 1
