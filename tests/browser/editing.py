"""The correction form, handled with a hand that is not quite steady."""

from playwright.sync_api import expect


def edit(explorer, worker="w0"):
    explorer.labels.filter(has_text=worker).get_by_role("button", name="Edit").click()
    return explorer.root.get_by_role("group", name="Correction")


def save(explorer):
    explorer.press("Control+Enter")
    expect(explorer.root.locator("[data-state=gold]")).to_be_visible()
    return explorer.gold()["a"]


def word_at(form, word, across=0.5, right=0, down=0):
    """A point of the page on a word of the spans editor's text, missed by `right` and `down` pixels."""
    x, y = form.locator(".aw-k-sheet > .aw-k-text").evaluate(
        """({ firstChild: node }, [word, across]) => {
            const [range, at] = [new Range(), node.data.indexOf(word)];
            range.setStart(node, at);
            range.setEnd(node, at + word.length);
            const { x, y, width, height } = range.getBoundingClientRect();
            return [x + across * width, y + height / 2];
        }""",
        [word, across],
    )
    return x + right, y + down


def sweep(page, start, end, release=True):
    """A drag that sags on its way, and overshoots before it settles."""
    page.mouse.move(*start)
    page.mouse.down()
    middle = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2 + 4
    for point in (middle, (end[0] + 5, end[1] - 2), end):
        page.mouse.move(*point, steps=3)
        page.wait_for_timeout(20)
    if release:
        page.mouse.up()


def tap(page, point):
    """A click during which the mouse slides a few pixels."""
    x, y = point
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 3, y + 2, steps=2)
    page.wait_for_timeout(60)
    page.mouse.up()


def rows(form):
    """The numbers in each row of the list of spans or boxes."""
    return form.locator(".aw-k-list > div").evaluate_all(
        "(rows) => rows.map((row) => [...row.querySelectorAll('input')].map((field) => field.valueAsNumber))"
    )
