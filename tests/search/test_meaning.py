"""Search by meaning, with a stand-in for the model that knows three topics."""

from types import SimpleNamespace

import pytest
from support import WORKSPACE, run, write

from evolvelint import UsageError, recall
from evolvelint.cli.main import main
from evolvelint.search import hits, model_files

numpy = pytest.importorskip("numpy")
TOPICS = (("dog", "beagle"), ("car", "hatchback"), ("rent",))


class Topics:
    name = "topics"

    def __init__(self):
        self.read = []

    def embed(self, texts):
        self.read += texts
        marks = [[any(word in text for word in topic) for topic in TOPICS] for text in texts]
        return numpy.repeat(numpy.array([[*row, not any(row)] for row in marks]), 16, axis=1) / 4


@pytest.fixture
def model(tmp_path, monkeypatch):
    model = Topics()
    folder = write(tmp_path / "model", dict.fromkeys(model_files.FILES, ""))
    monkeypatch.setenv(model_files.FOLDER_VARIABLE, str(folder))
    monkeypatch.setattr(model_files, "_LIBRARIES", ("numpy",))
    monkeypatch.setattr(hits, "embedding", SimpleNamespace(embedder_in=lambda folder: model))
    return model


@pytest.fixture
def root(tmp_path):
    notes = {
        "memory/a.md": "- Our beagle is Moss.\n",
        "memory/b.md": "- Sold the hatchback.\n",
        "USER.md": "住在杭州\n",
    }
    return write(tmp_path / "studio", WORKSPACE | notes)


def paths(query, root, **options):
    return [hit.path for hit in recall(query, root, **options)]


def test_it_finds_what_shares_no_word_and_keeps_what_does(root, model):
    assert paths("dog", root, semantic=False) == [] and not model.read
    assert paths("dog", root) == ["memory/a.md"]
    assert sorted(paths("dog sold", root)) == ["memory/a.md", "memory/b.md"]
    assert paths("dog", root, scope="user") == paths("rent", root) == []
    assert paths("杭州", root) == ["USER.md"]


def test_an_edit_costs_only_its_own_lines(root, model):
    paths("dog", root)
    model.read.clear()
    write(root, {"memory/a.md": "- The rent is due.\n- Our beagle is Moss.\n", "memory/b.md": ""})
    assert paths("car", root) == []
    assert model.read == ["The rent is due.", "car"]


def test_much_new_text_waits_for_the_command(root, model, monkeypatch, capsys):
    monkeypatch.setattr(hits, "_EMBEDDED_UNASKED", 1)
    assert main(["memory", "recall", "dog", str(root)]) == 0
    assert "evolvelint memory fetch" in capsys.readouterr().err and not model.read
    assert main(["memory", "fetch", str(root)]) == 0
    assert paths("dog", root) == ["memory/a.md"]


def test_a_search_never_fetches_the_model(root, home, monkeypatch):
    monkeypatch.setattr(model_files, "_LIBRARIES", ("numpy",))
    with pytest.raises(UsageError, match="evolvelint memory fetch"):
        recall("dog", root, semantic=True)
    assert run("memory", "recall", "beagle", root).returncode == 0
    assert not (home / ".cache/evolvelint/models").exists()


def test_without_the_extra_words_still_work(root, model, monkeypatch, capsys):
    monkeypatch.setattr(model_files, "_LIBRARIES", ("a_library_that_is_missing",))
    assert paths("beagle", root) == ["memory/a.md"] and not model.read
    assert main(["memory", "fetch", str(root)]) == 2
    assert "evolvelint[semantic]" in capsys.readouterr().err
