"""`pages` makes one PDF of a scene's shots, or of a sweep's variants."""

from pathlib import Path

import numpy as np
import pikepdf
import pypdfium2
import pytest

from render.base.limits import PAGES
from render.export.recipe import make_recipe
from render.scene.loader import load_file
from render.studio.server.export_plan import ExportChoices, PreparedExport
from tests.support.helpers import files, rows, run, save
from tests.support.separations import inks

BOOK = Path("output/scene.pdf")
TITLE = {"mark": "text", "text": "{moves} moves", "color": "black", "size": "12%"}
PDF = {"format": "pdf", "size": 100, "dpi": 72}


def edition(limits=(3, 9, 6), title=TITLE, extra=(), **output):
    scene = {"layers": ["path", title], "sweep": {"simulation.limit": list(limits)}}
    return save({**scene, "outputs": [{**PDF, "pages": "variants", **output}], **dict(extra)})


def storyboard(**output):
    drawing = {"duration": 1, "tracks": {"reveal": ["0%", "100%"]}}
    shots = [
        {"simulation": {"limit": 4}, "animation": drawing},
        {"simulation": {"limit": 7}, "dissolve": 0.5, "canvas": {"background": "#ff0000"}},
    ]
    layers = [{"mark": "path", "color": "#0000ff", "width": 0.5}, TITLE]
    scene = {"canvas": {"background": "white"}, "layers": layers, "shots": shots}
    return save({**scene, "outputs": [{**PDF, "pages": "shots", **output}]})


def texts(path=BOOK):
    return [page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument(path)]


def drawn(path=BOOK):
    return [np.array(page.render().to_pil().convert("RGB")) for page in pypdfium2.PdfDocument(path)]


def test_each_shot_is_a_page_at_its_last_moment():
    assert run(storyboard()).stdout.split() == [str(BOOK)]
    assert texts() == ["4 moves", "7 moves"]
    first, second = drawn()
    assert second[1, 1].tolist() == [255, 0, 0]
    alone = ["--set", "shots=[]", "--set", "simulation.limit=4"]
    assert "pages has no effect" in run("scene.yaml", *alone, "-o", "alone.pdf").stderr
    assert np.array_equal(first, drawn("alone.pdf")[0])
    run(BOOK, "-o", "again.pdf")
    assert Path("again.pdf").read_bytes() == BOOK.read_bytes()


def test_the_worksheet_has_its_answers_on_the_second_page():
    run("worksheet")
    questions, answers = texts("output/worksheet.pdf")
    # The knight's second to twelfth moves, from OEIS A316667.
    route = "3, 6, 9, 4, 7, 2, 5, 8, 11, 14, 29"
    assert "next eleven moves" in questions and route not in questions
    assert route in answers


def test_each_plate_is_a_document():
    inks = {"blue": "#0000ff", "black": "black"}
    run(storyboard(plates=inks), "-o", "shots.pdf")
    run(edition(plates=inks), "-o", "book.pdf")
    for ink in inks:
        assert (len(texts(f"shots.{ink}.pdf")), len(texts(f"book.{ink}.pdf"))) == (2, 3)


def test_variants_are_pages_in_the_order_of_the_manifest():
    title = {**TITLE, "text": "{n}/{count}: {moves}"}
    said = run(edition(title=title, extra={"sort": "moves"}), "--jobs", 1)
    assert texts() == ["2/3: 9", "3/3: 6", "1/3: 3"]
    written = [BOOK, Path("output/scene/manifest.csv"), Path("output/scene/index.html")]
    assert list(map(Path, said.stdout.split())) == written
    assert "warning" not in said.stderr
    assert sorted(path.name for path in Path("output").iterdir()) == ["scene", "scene.pdf"]
    listed = [(row["file"], row["page"], row["moves"]) for row in rows("output/scene/manifest.csv")]
    assert listed == [("../scene.pdf", str(n), moves) for n, moves in enumerate("963", 1)]
    assert 'href="../scene.pdf#page=3"' in Path("output/scene/index.html").read_text()

    run(BOOK, "-o", "again.pdf", "--jobs", 1)
    assert Path("again.pdf").read_bytes() == BOOK.read_bytes()
    run(BOOK, "-o", "blue.pdf", "--set", "canvas.background=blue", "--jobs", 1)
    assert [page[1, 1].tolist() for page in drawn("blue.pdf")] == [[0, 0, 255]] * 3
    assert texts("blue.pdf") == texts()


@pytest.mark.slow
def test_two_jobs_write_the_same_document_as_one():
    run(edition(), "-o", "one.pdf", "--jobs", 1)
    run("scene.yaml", "-o", "two.pdf", "--jobs", 2)
    assert Path("one.pdf").read_bytes() == Path("two.pdf").read_bytes()
    assert files() == ["one.pdf", "scene.yaml", "two.pdf"]


def test_pages_have_their_own_boxes_and_share_one_profile(real_profile):
    sizes = {"sweep": {"outputs.pdf.size": ["1x2in", "2x1in"]}, "simulation": {"limit": 5}}
    scene = edition(extra=sizes, profile=real_profile, bleed="0.125in", crop_marks=True)
    run(scene, "-o", "book.pdf", "--jobs", 1)
    with pikepdf.open("book.pdf") as pdf:
        boxes = [pikepdf.Rectangle(page.trimbox) for page in pdf.pages]
        assert [(round(box.width), round(box.height)) for box in boxes] == [(72, 144), (144, 72)]
        streams = (item for item in pdf.objects if isinstance(item, pikepdf.Stream))
        assert [stream.get("/N") for stream in streams].count(4) == 1
    assert (inks("book.pdf", page=2) == (0, 0, 0, 255)).all(axis=-1).any()
    said = run(scene, "--set", f"sweep={{outputs.pdf.profile: [{real_profile}, null]}}", status=2)
    assert "different profiles" in said.stderr


def test_resume_draws_only_the_pages_that_are_missing(monkeypatch):
    from render.export.formats.pdf import Pdf

    run(edition(), "--jobs", 1)
    before = BOOK.read_bytes()
    written = []
    write = Pdf.write

    def failing_once(self, context, path):
        written.append(context.run.steps)
        if written == [5, 12]:
            raise OSError("the disk is full")
        write(self, context, path)

    monkeypatch.setattr(Pdf, "write", failing_once)
    assert str(BOOK) not in run("scene.yaml", "--resume", "--jobs", 1).stdout
    said = run(edition([3, 5, 9, 12]), "--resume", "--jobs", 1, status=1)
    assert "scene.pdf is not written, since 1 page" in said.stderr
    assert BOOK.read_bytes() == before
    run("scene.yaml", "--resume", "--jobs", 1)
    assert written == [5, 12, 12]
    assert texts() == ["3 moves", "5 moves", "9 moves", "12 moves"]
    assert not list(Path("output").glob(".*"))


def test_what_cannot_be_one_document_is_refused_or_reported(monkeypatch):
    monkeypatch.setattr("render.base.limits.PAGES", PAGES._replace(most=3))
    assert "limit of 3 pages" in run(edition(range(4)), "--check", status=2).stderr
    assert "many from a sweep" in run(edition(pages=None), "-o", "a.pdf", status=2).stderr
    assert "has no sweep" in run(edition(), "--set", "sweep={}", "--check").stderr
    assert "time has no effect" in run(storyboard(time=1), "--check").stderr


@pytest.mark.parametrize(
    "pages", [7, [[[["scene", "nothing"], 1]]], [[], [[["scene"], 3]]], [[]] * 2001]
)
def test_damaged_pages_in_a_recipe_are_refused(pages):
    recipe = {"version": "0", "output": 0, "scene": {"outputs": [PDF]}, "pages": pages}
    Path("odd.pdf").write_text(make_recipe(recipe))
    assert "damaged" in run("odd.pdf", "--check", status=2).stderr


def test_the_studio_plans_one_file_and_keeps_every_shot():
    choices = ExportChoices(format="pdf", time=0.5)
    for scene in (edition, storyboard):
        summary = PreparedExport(load_file(scene()), choices, None).summary
        paths = [file["path"] for file in summary["files"]]
        assert [path for path in paths if path.endswith(".pdf")] == [str(BOOK)]
        assert summary["warnings"] == []
