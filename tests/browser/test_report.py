import pytest
from playwright.sync_api import expect

import annowidgets as aw

pytestmark = pytest.mark.browser


def test_a_report_asks_for_nothing_keeps_text_as_text_and_fits_the_paper(page, tmp_path):
    crowd = aw.simulate("tags", n_tasks=80, n_workers=24, blind_spots=0.2)
    odd = "<img src='http://127.0.0.1/pixel'>" + "W" * 80
    frame = crowd.frame.assign(worker=crowd.frame["worker"].replace("w01", odd))
    model = aw.DawidSkene().fit(aw.Annotations(frame, "tags", crowd.tasks))
    path = aw.report.write_report(model, tmp_path / "report.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    expect(page.get_by_role("heading", name=odd)).to_be_visible()
    assert requests == [path.as_uri()]

    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 1000})  # A4 less the margins
    assert page.evaluate("document.documentElement.scrollWidth") <= 688


def test_a_chart_shows_in_a_notebook_that_has_no_network(lab):
    refused = len(lab.page.refused)
    output = lab.run(
        "import annowidgets as aw\n"
        "crowd = aw.simulate('vector', n_tasks=1100)\n"
        "model = aw.SAD().fit(crowd.data)\n"
        "display(aw.charts.skills(model), aw.charts.quality(model, crowd.truth))"
    )
    expect(output.locator("img")).to_have_count(2)
    for image in output.locator("img").all():
        assert image.evaluate("(image) => image.decode().then(() => image.naturalWidth)") > 300
    assert len(lab.page.refused) == refused
