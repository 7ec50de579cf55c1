"""Downloads come only from a server on this machine that the test starts."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pytest

from bayescrowd import DataError, datasets

# A simulated stand-in: worker 0 gives 40 labels and worker 1 gives 39.
ROWS = [f"{item},{worker},{item % 2}\n" for worker in (0, 1) for item in range(40 - worker)]
FILES = {"label.csv": "item,worker,label\n" + "".join(ROWS), "truth.csv": "item,truth\n0,0\n1,1\n"}


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves `root`, records what was asked for, and loads into a cache of its own."""
    root, asked = tmp_path / "served", []
    root.mkdir()

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        url, cache = f"http://127.0.0.1:{httpd.server_port}", tmp_path / "cache"
        load = partial(datasets.load, url=url, cache=cache)
        yield SimpleNamespace(root=root, asked=asked, cache=cache, load=load)
        httpd.shutdown()


@pytest.fixture
def served(server, monkeypatch):
    """The server, with the stand-in for dogs and checksums to match."""
    (server.root / "dog").mkdir()
    for name, text in FILES.items():
        (server.root / "dog" / name).write_bytes(text.encode())
        digest = hashlib.sha256(text.encode()).hexdigest()
        monkeypatch.setitem(datasets._SHA256, f"dog/{name}", digest)
    return server


def test_downloads_once_and_keeps_the_truth_out_of_the_labels(served):
    labels, truth = served.load("dogs")
    served.load("dogs")

    assert served.asked == ["/dog/label.csv", "/dog/truth.csv"]
    assert (labels.n_labels, labels.n_annotators) == (79, 2)
    assert truth.to_dict() == {"0": "0", "1": "1"}
    assert (labels.gold == -1).all()


def test_dogs52_keeps_workers_with_forty_labels(served):
    assert list(served.load("dogs52").labels.annotators) == ["0"]


def test_a_changed_download_is_refused_and_not_kept(served):
    (served.root / "dog/label.csv").write_text(FILES["label.csv"] + "0,2,1\n")

    with pytest.raises(DataError, match="does not match"):
        served.load("dogs")
    assert not list(served.cache.rglob("*.csv"))


def test_a_damaged_cache_is_downloaded_again(served):
    served.load("dogs")
    (served.cache / "dog/label.csv").write_text("item,worker,label\n0,0,1\n")

    assert served.load("dogs").labels.n_labels == 79


def test_a_failed_download_says_how_to_use_a_folder(server):
    with pytest.raises(DataError, match=r"404.*folder=FOLDER"):
        server.load("web")


def test_a_folder_is_read_in_either_layout_without_a_download(served):
    original = served.load("dogs", folder=served.root)
    (served.root / "dog/label.csv").rename(served.root / "dog/labels.csv")
    (served.root / "dog").rename(served.root / "dogs")
    renamed = served.load("dogs", folder=served.root)

    assert original.labels.to_frame().equals(renamed.labels.to_frame())
    assert served.asked == []


def test_a_folder_without_the_set_names_the_files(server):
    with pytest.raises(DataError, match=r"web/label\.csv and web/truth\.csv"):
        server.load("web", folder=server.root)
    assert server.asked == []


def test_an_unknown_name_lists_the_sets(server):
    with pytest.raises(DataError, match="'dogs', 'dogs52', 'web'"):
        server.load("cats")


@pytest.mark.parametrize(
    ("name", "sizes"),
    [("dogs", (8070, 807, 109)), ("dogs52", (7354, 807, 52)), ("web", (15567, 2665, 177))],
)
def test_the_original_files_pass_their_checksums(server, public_data, name, sizes):
    for source in ("dog", "web"):
        (server.root / source).symlink_to(public_data / "originals" / source)

    labels = server.load(name).labels

    assert (labels.n_labels, labels.n_items, labels.n_annotators) == sizes
