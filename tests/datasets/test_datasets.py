"""No test asks for a published address: each names a local copy, or a server of its own on loopback."""

import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import annowidgets as aw
from annowidgets.datasets import fetching
from annowidgets.datasets.listing import LISTINGS

FILES = LISTINGS["rte"].files
CONTENTS = {"labels": b"item,worker,label\n0,0,1\n0,1,1\n1,0,0\n1,1,1\n", "gold": b"item,truth\n0,1\n1,0\n"}


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Publishes a tiny invented set in the place of "rte"."""

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            self.server.requests.append(self.path)

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "served"))
    server.requests, server.folder = [], tmp_path / "served"
    server.url = f"http://127.0.0.1:{server.server_port}"
    published = {file: fetching.Published("0" * 64, server.url) for file in fetching.published_files()}
    for role, file in FILES.items():
        (server.folder / file).parent.mkdir(parents=True, exist_ok=True)
        (server.folder / file).write_bytes(CONTENTS[role])
        checksum = hashlib.sha256(CONTENTS[role]).hexdigest()
        published[file] = fetching.Published(checksum, f"{server.url}/{file}")
    monkeypatch.setattr(fetching, "published_files", lambda: published)
    monkeypatch.setenv("ANNOWIDGETS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("ANNOWIDGETS_DATA", raising=False)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_a_set_is_downloaded_once_and_shows_its_credit(server):
    assert not aw.datasets.catalogue().loc["rte", "at_hand"]
    for _ in range(2):
        dataset = aw.datasets.load("rte")
    assert len(server.requests) == 2
    assert dataset.gold.to_dict() == {0: 1, 1: 0}
    assert len(dataset.data.frame) == 4
    assert "Li, Rubinstein and Cohn" in repr(dataset)
    assert aw.datasets.catalogue().loc["rte", "at_hand"]


def test_a_damaged_cache_is_fetched_again(server):
    aw.datasets.fetch("rte")["gold"].write_text("torn")
    assert aw.datasets.fetch("rte")["gold"].read_bytes() == CONTENTS["gold"]


def test_a_download_with_the_wrong_checksum_is_not_kept(server, tmp_path):
    (server.folder / FILES["labels"]).write_text("<html>Please sign in</html>")
    with pytest.raises(aw.datasets.UnavailableError, match="checksum differs"):
        aw.datasets.load("rte")
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_the_setting_can_name_a_mirror(server, monkeypatch):
    monkeypatch.setenv("ANNOWIDGETS_DATA", f"{server.url}/elsewhere/")
    with pytest.raises(aw.datasets.UnavailableError, match="HTTP 404"):
        aw.datasets.load("rte")
    assert server.requests == [f"/elsewhere/{FILES['labels']}"]


def test_offline_the_error_says_what_to_do(server):
    with pytest.raises(aw.datasets.UnavailableError, match="download=False"):
        aw.datasets.load("rte", download=False)
    server.shutdown()
    server.server_close()
    with pytest.raises(aw.datasets.UnavailableError, match=r"no connection.*ANNOWIDGETS_DATA=FOLDER"):
        aw.datasets.load("rte")
    assert server.requests == []


def test_a_local_copy_is_checked_and_never_added_to(server, monkeypatch):
    monkeypatch.setenv("ANNOWIDGETS_DATA", str(server.folder))
    assert aw.datasets.fetch("rte")["gold"] == server.folder / FILES["gold"]
    (server.folder / FILES["gold"]).write_text("edited")
    with pytest.raises(aw.datasets.UnavailableError, match="checksum differs"):
        aw.datasets.load("rte")
    with pytest.raises(aw.datasets.UnavailableError, match="does not exist"):
        aw.datasets.load("dog")
    assert server.requests == []


def test_every_listed_file_has_an_address_and_the_reverse():
    listed = {file for listing in LISTINGS.values() for file in listing.files.values()}
    assert listed == set(fetching.published_files())


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(aw.InputError, match="choose from jaen_t1"):
        aw.datasets.load("cats")


@pytest.mark.parametrize("name", LISTINGS)
def test_the_real_sets_load_from_a_local_copy(name, shared, monkeypatch):
    monkeypatch.setenv("ANNOWIDGETS_DATA", str(shared / "upstream"))
    dataset = aw.datasets.load(name)
    tasks = dataset.data.coded.tasks
    assert dataset.data.kind == LISTINGS[name].kind
    assert dataset.gold.index.isin(tasks).all()
    assert len(dataset.gold) > 0.95 * len(tasks)
