"""The notebooks as stored, and the cells that invite the reader to edit them."""

import re
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest

import helpers
import notes
import plots
import your_data
from scores import agreement

ROOT = Path(__file__).parent.parent
NOTEBOOKS = {
    path.stem[:2]: nbformat.read(path, 4) for path in sorted(ROOT.glob("notebooks/*.ipynb"))
}


@pytest.fixture
def said(monkeypatch):
    shown = []
    for module in notes, plots:
        monkeypatch.setattr(
            module, "display", lambda item, **_: shown.append(getattr(item, "data", ""))
        )
    return shown


def run(number, tag, old, new):
    """Run the imports, the tagged cell with the reader's edit, and the cells that follow it."""
    code = [cell for cell in NOTEBOOKS[number].cells if cell.cell_type == "code"]
    at = next(i for i, cell in enumerate(code) if tag in cell.metadata.get("tags", []))
    assert old in code[at].source
    scope, earlier = {}, code[:1] if tag == "own-data" else code[:at]
    for source in [*(cell.source for cell in earlier), code[at].source.replace(old, new)]:
        exec(source, scope)
    for cell in code[at + 1 : at + 5]:
        exec(cell.source, scope)
    return scope


def test_notebooks_are_stored_without_outputs():
    assert not any(cell.get("outputs") for nb in NOTEBOOKS.values() for cell in nb.cells)


def test_numbers_run_in_order_and_every_citation_has_its_target():
    texts = {n: "\n".join(cell.source for cell in nb.cells) for n, nb in NOTEBOOKS.items()}
    tags = set()
    for number, text in texts.items():
        found = re.findall(r"\\tag\{(.+?)\}", text)
        assert found == [f"{int(number)}.{i + 1}" for i in range(len(found))]
        tags |= set(found)
    everything = "\n".join([*texts.values(), (ROOT / "helpers.py").read_text(encoding="utf-8")])
    assert set(re.findall(r'(?<=[\s"])\(([1-9]\d?\.\d+)\)', everything)) <= tags


@pytest.mark.parametrize(
    ("number", "old", "new", "expected"),
    [
        (
            "01",
            '("B", "C"), ("C", "D")],\n    "star"',
            '("A", "C"), ("B", "C")],\n    "star"',
            "come to 24,",
        ),
        ("02", '"C": (1, 7)', '"C": (9, 9)', "C at (7.8, 4.2)"),
        ("04", "(5, 5.5)", "(2.5, 3)", r"no $\Theta$ meets"),
        ("05", '"Wet": 1, "Hose": 1', '"Wet": 0', "is: < on"),
        ("06", "[fair, sixes]", "[fair, sixes, fair]", "Player 3"),
        ("07", "[4, 11, 6, 12]", "[7, 7, 7, 7]", "probability 0.21"),
    ],
    ids=range(6),
)
def test_the_answer_follows_what_the_reader_types(said, number, old, new, expected):
    run(number, "your-turn", old, new)
    assert expected in "".join(said)


def own(number, path):
    return run(number, "own-data", "path = None", f"path = {str(path)!r}")["my_fit"]


@pytest.mark.parametrize("number", ["02", "04"])
@pytest.mark.parametrize("d", [1, 2, 5])
def test_own_points_in_any_dimension(said, tmp_path, number, d):
    truth = np.repeat(range(3), 80)
    points = np.random.default_rng(0).normal(size=(240, d)) + 14 * truth[:, None]
    pd.DataFrame(points).add_prefix("$\\oops$ ").to_csv(tmp_path / "p.csv", index=False)
    assert agreement(own(number, tmp_path / "p.csv").labels, truth) == 1


def test_own_categories(said, write):
    assert own("01", write("$a_$,b,c\n" + "x,x,p\nx,x,q\ny,y,p\ny,y,q\n" * 5)).edges.tolist() == [
        [0, 1]
    ]


def test_own_sequences(said, write):
    hmm = helpers.HMM([0.5, 0.5], [[0.95, 0.05], [0.05, 0.95]], [[0.8, 0.1, 0.1], [0.1, 0.1, 0.8]])
    rows = np.array(list("a$c"))[helpers.sample_hmm(hmm, 200, n_sequences=10)]
    fit = own("03", write("\n".join(map("".join, rows))))
    np.testing.assert_allclose(fit.hmm.transition, hmm.transition, atol=0.03)


def test_own_sums(said, write):
    assert own("08", write("12 12 12\n12 12 12\n")).tables.argmax(axis=1).tolist() == [5] * 3


def test_own_signals(said, tmp_path):
    rng = np.random.default_rng(0)
    sources = rng.laplace(size=(5000, 3))
    np.save(tmp_path / "s.npy", sources @ rng.normal(size=(3, 3)))
    found = own("09", tmp_path / "s.npy").sources
    assert abs(np.corrcoef(sources.T, found.T)[:3, 3:]).max(axis=1).min() > 0.99


@pytest.mark.parametrize("labelled", [True, False])
def test_own_documents(said, write, labelled):
    rng, subjects = np.random.default_rng(0), [["oil", "well", "rig"], ["yen", "bank", "rate"]]
    lines = [
        f"<{m % 2}>\t" * labelled + " ".join(rng.choice(subjects[m % 2], 30)) for m in range(20)
    ]
    assert agreement(own("10", write("\n".join(lines))).theta.argmax(axis=1), [0, 1] * 10) == 1


def test_own_bag_of_words(said, write):
    model = your_data.documents(
        write("1 0:9 1:9\n2 2:9\n"), 2, dictionary=write("oil\nthe\nyen\n", "d")
    )
    assert model.beta.shape == (2, 2) and "yen" in "".join(said)
