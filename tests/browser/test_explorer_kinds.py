"""Each kind is drawn as what it is, and corrected in place."""

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.editing import edit, save, word_at
from tests.browser.explorer_page import ExplorerPage, place

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"


def test_text_shows_differences_and_takes_a_typed_correction(lab):
    labels = ["the red cat sat down", "the red cat sat down", "the blue cat down"]
    explorer = ExplorerPage.of_labels(lab, "text", labels)
    expect(explorer.labels.last.locator("ins")).to_have_text("blue")
    expect(explorer.labels.last.locator("del")).to_have_attribute("title", "Leaves out “sat”")
    edit(explorer)
    explorer.press("Control+a")
    lab.page.keyboard.type("a quiet judge")
    assert save(explorer) == "a quiet judge"
    expect(explorer.labels.first).to_contain_text("Correction")


@pytest.mark.parametrize("kind", ["text", "category"])
def test_markup_stays_text(lab, kind):
    explorer = ExplorerPage.of_labels(lab, kind, [MARKUP, MARKUP, "plain"], {"text": MARKUP, "topic": MARKUP})
    expect(explorer.labels.first).to_contain_text(MARKUP)
    expect(lab.page.locator(".jp-OutputArea").locator("img, script")).to_have_count(0)


def test_a_class_is_picked_and_keeps_its_type(lab):
    explorer = ExplorerPage.of_labels(lab, "category", [1, 1, 2])
    expect(explorer.labels.first).to_contain_text("2 of 3")
    edit(explorer).get_by_role("button", name="2", exact=True).click()
    assert save(explorer) == 2


def test_set_members_are_toggled_and_added(lab):
    explorer = ExplorerPage.of_labels(lab, "set", [["cat", "dog"], ["cat", "dog"], ["cat", "eel"]])
    expect(explorer.labels.last.locator(".aw-k-missing")).to_have_text("dog")
    form = edit(explorer)
    form.get_by_role("button", name="dog").click()
    form.get_by_placeholder("Other members").fill("fox")
    assert save(explorer) == ["cat", "fox"]


def test_a_vector_is_retyped_and_an_empty_field_is_refused(lab):
    explorer = ExplorerPage.of_labels(lab, "vector", [[1.5, 2.0], [1.5, 2.5], [4.0, 2.0]])
    form = edit(explorer)
    form.get_by_label("Value 2").fill("")
    explorer.press("Control+Enter")
    expect(form.get_by_role("alert")).to_contain_text("cannot be used")
    form.get_by_label("Value 2").fill("-7.25")
    assert save(explorer) == [1.5, -7.25]


def test_spans_count_code_points_and_are_resized_by_their_handles(lab):
    text = "😀 Ada Lovelace met Babbage"
    explorer = ExplorerPage.of_labels(lab, "spans", [[[2, 5]], [[2, 5]], [[6, 14]]], {"text": text})
    expect(explorer.labels.first.locator("mark")).to_have_text("Ada")
    form = edit(explorer)
    explorer.drag(place(form.locator(".aw-k-handle").last), word_at(form, "Lovelace"))
    lab.page.mouse.dblclick(*word_at(form, "Babbage"))
    assert [text[start:end] for start, end in save(explorer)] == ["Ada Lovelace", "Babbage"]


def test_tokens_are_retagged_by_drag_and_by_key(lab):
    labels = [["B-PER", "O", "O", "O"], ["B-PER", "O", "O", "O"], ["O", "O", "O", "B-LOC"]]
    explorer = ExplorerPage.of_labels(lab, "tags", labels, {"tokens": ["Ada", "King", "left", "Kent"]})
    expect(explorer.labels.last.locator(".aw-k-differs")).to_have_text(["Ada", "Kent"])
    form = edit(explorer)
    form.get_by_role("button", name="PER").click()
    explorer.drag(place(form.get_by_text("Ada")), place(form.get_by_text("King")))
    form.get_by_role("button", name="LOC").click()
    form.get_by_text("left").focus()
    explorer.press("ArrowRight", "Space")
    assert save(explorer) == ["B-PER", "I-PER", "O", "B-LOC"]


def test_a_tree_is_validated_while_it_is_edited(lab):
    flat, deep = "(S (NP (D the) (N cat)) (V sat))", "(S (D the) (VP (N cat) (V sat)))"
    explorer = ExplorerPage.of_labels(lab, "tree", [flat, flat, deep])
    expect(explorer.labels.last.locator(".aw-k-bracket")).to_have_text(["+VP cat sat", "−NP the cat"])
    form = edit(explorer)
    form.get_by_role("textbox").fill("(S (NP the cat")
    expect(form.get_by_role("textbox")).to_have_attribute("aria-invalid", "true")
    right = "(S (NP (D the) (N cat)) (VP (V sat)))"
    form.get_by_role("textbox").fill(right)
    expect(form.locator("svg .aw-k-differs")).to_have_text("VP")
    assert save(explorer) == right


def test_a_ranking_is_reordered_by_drag_and_by_key(lab):
    explorer = ExplorerPage.of_labels(lab, "ranking", [[1, 2, 3, 4], [1, 2, 3, 4], [2, 1, 3, 4]])
    expect(explorer.labels.last.locator("small")).to_have_text(["↑1", "↓1"])
    items = edit(explorer).get_by_role("listitem")
    explorer.drag(place(items.last), place(items.first))
    explorer.press("ArrowDown")
    assert save(explorer) == [1, 4, 2, 3]


def test_boxes_lie_on_a_local_image_and_are_moved_and_drawn(lab):
    image = lab.path.with_name("field.png")
    Image.new("RGB", (400, 200), "green").save(image)
    labels = [[[40, 40, 120, 100]], [[40, 40, 120, 100]], [[50, 50, 130, 120]]]
    explorer = ExplorerPage.of_labels(lab, "boxes", labels, {"image": str(image)})
    expect(explorer.root.locator(".aw-x-stage svg")).to_have_attribute("viewBox", "0 0 400 200")
    picture = edit(explorer).locator("image")
    explorer.drag(place(picture, 0.2, 0.35), place(picture, 0.3, 0.35))
    explorer.drag(place(picture, 0.9, 0.9), place(picture, 0.5, 0.5))
    moved, drawn = save(explorer)
    assert moved == pytest.approx([80, 40, 160, 100], abs=1)
    assert drawn == pytest.approx([200, 100, 360, 180], abs=1)


def test_a_missing_image_is_named_and_the_boxes_still_show(lab):
    labels = [[[0, 0, 5, 5]], [[1, 1, 5, 5]]]
    explorer = ExplorerPage.of_labels(lab, "boxes", labels, {"image": "/nowhere/lost.png"})
    expect(explorer.root).to_contain_text("lost.png was not found")
    expect(explorer.root.locator(".aw-x-stage .aw-k-box")).to_be_visible()


@pytest.mark.parametrize(("renderer", "drawing"), [("category", ".aw-k-votes"), ("unheard of", ".aw-k-text")])
def test_a_kind_of_the_users_own_is_drawn_by_the_renderer_that_it_names(lab, renderer, drawing):
    before = (
        f"class Mood(aw.kinds.Category): name, renderer = 'mood', {renderer!r}\n"
        "rows = [(task, who, mood) for task in 'ab' for who, mood in enumerate(['sad', 'sad', 'glad'])]\n"
        "frame = pd.DataFrame(rows, columns=['task', 'worker', 'label'])"
    )
    explorer = ExplorerPage(lab, "frame, kind=Mood()", before=before)
    expect(explorer.root).to_contain_text("6 labels (mood)")
    expect(explorer.labels.first.locator(drawing)).to_contain_text("sad")
    edit(explorer, "sad").get_by_role("textbox").fill("calm")
    assert save(explorer) == "calm"
