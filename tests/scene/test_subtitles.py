"""Subtitle files, as editors and people write them, become a film's captions."""

import re
from pathlib import Path

import pytest

import render
from render.scene.watcher import Watcher
from tests.support.helpers import folder_of_frames, load, pixels, run, save, warnings_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

BARE = {"simulation": {"limit": 5}, "layers": [], "canvas": {"background": "black"}}
SRT = """1
00:00:01,000 --> 00:00:02,500
Café – “déjà vu”

2
00:00:03,000 --> 00:00:04,000
It lands on
2084
"""
VTT = """WEBVTT - a title
Kind: captions

STYLE
::cue { color: red }

intro
00:01.000 --> 00:02.500 align:start position:10%
\x20
<v.loud Ann>Café <c.red>–</c> <00:00:01.500>“déjà <00:00:02.000>vu”</v>

NOTE This is from 00:02.000 to 00:03.000,
and nobody sees it.

2
00:00:03.000 --> 00:00:04.000 line:0
It lands on
2084
"""
CAPTIONS = [(1, 2.5, "Café – “déjà vu”"), (3, 4, "It lands on\n2084")]


def exported(**scene):
    """A scene's captions as (start, end, words), from the SRT that it writes."""
    (path,) = render.write(load({**BARE, **scene}), "out.srt")
    entry = r"\d+\n00:00:(\S+) --> 00:00:(\S+)\n(.*?)\n\n"
    text = path.read_text(encoding="utf-8").replace("\u2060", "")
    return [
        (float(start.replace(",", ".")), float(end.replace(",", ".")), words)
        for start, end, words in re.findall(entry, text, re.DOTALL)
    ]


def read(text, encoding="utf-8"):
    Path("talk.srt").write_bytes(text.encode(encoding))
    return exported(animation={"captions": "talk.srt"})


def entry(start, end, words):
    return f"00:00:0{start},000 --> 00:00:0{end},000\n{words}\n\n"


@pytest.mark.parametrize("text", [SRT, VTT], ids=["srt", "vtt"])
@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("cp1252", "\r\r\n"), ("utf-16", "\r")],
)
def test_encodings_and_line_endings(text, encoding, newline):
    assert read(text.replace("\n", newline), encoding) == CAPTIONS


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n\n", "\n"),
        ("\n", "\n\n"),
        ("\n", " \t\n"),
        (",", "."),
        (" --> ", "-->"),
        ("1\n00", "00"),
        ("2,500", "2,5  X1:40 X2:600 Y1:20 Y2:50"),
        ("Café", '{\\an8}<font color="#ff0000"><I>Caf&eacute;</I></font>'),
        ("on\n", "on<br/>"),
    ],
)
def test_loosely_written_subrip(old, new):
    assert read(SRT.replace(old, new)) == CAPTIONS


@pytest.mark.parametrize(
    "words",
    [
        "{moves} {{1, 2}} } {",
        "a<b and c>d, R&D",
        "*2* [3](red) $x^{\\alpha} \\neq \\Nu$",
        "From 00:00:01,000 to 00:00:02,000",
        "7",
    ],
)
def test_words_stay_words(words):
    assert read(entry(1, 2, words) + entry(2, 3, "End")) == [(1, 2, words), (2, 3, "End")]


def test_with_markup_a_file_has_mathematics_but_still_no_facts():
    save(entry(1, 2, r"<i>The</i> *set* {moves} has $a_{n+1} \neq 2$"), "talk.srt")
    captions = exported(animation={"captions": "talk.srt"}, caption_style={"markup": True})
    assert captions == [(1, 2, "The set {moves} has aₙ₊₁ ≠ 2")]
    save(entry(1, 2, r"$\nonsense$"), "bad.srt")
    refusal = run("scene.yaml", "--set", "animation.captions=bad.srt", "--check", status=2).stderr
    assert "bad.srt:1" in refusal


@pytest.mark.parametrize(
    ("tagged", "typed"),
    [
        ("A <i>lone </i>knight <B>stops</B>", "A *lone* knight **stops**"),
        ("<i.soft>One\n<b>two</b></i>, {\\b1}three{\\b0}!", "*One*\n***two***, **three**!"),
        ("<i>- 2*3 [a](b) $5 {x}", "*\\- 2\\*3 \\[a](b) \\$5 {{x}}*"),
    ],
    ids=range(3),
)
def test_italic_and_bold_tags_are_drawn_as_markup_would_be(tagged, typed):
    def picture(captions):
        output = {"size": 240, "time": 1.5}
        scene = {**BARE, "font": "Source Sans 3", "animation": {"captions": captions}}
        return render.write(load({**scene, "outputs": output}))[0]

    save(entry(1, 2, tagged), "talk.srt")
    expected = pixels(picture({1: {"text": typed, "markup": True}, 2: ""}))
    assert expected.any()
    assert (pixels(picture("talk.srt")) == expected).all()


def test_emphasis_changes_no_word():
    words = "a<i>(b)</i>c <b> * </b>\\ <i></i>&amp; <i>1. [x</i>]"
    assert read(entry(1, 3, words) + entry(2, 3, "$5")) == [
        (1, 2, "a(b)c  * \\ & 1. [x]"),
        (2, 3, "a(b)c  * \\ & 1. [x]\n$5"),
    ]


def test_overlapping_subtitles_are_stacked_in_order_of_time():
    text = entry(2, 4, "B") + entry(1, 3, "A") + entry(5, 5, "Never") + entry(4, 5, "")
    assert read(text) == [(1, 2, "A"), (2, 3, "A\nB"), (3, 4, "B")]


def test_subtitles_past_the_end_are_cut_with_a_warning():
    text = entry(5, 7, "Cut") + entry(7, 8, "Late")
    assert read(text) == [(5, 6, "Cut")]
    assert "leaves out 1 subtitle of talk.srt, after" in run("scene.yaml", "--check").stderr


def test_another_alphabets_code_page_is_warned_of():
    assert "UTF-8" in warnings_of(lambda: read(entry(1, 2, "Конь в ловушке"), "cp1251"))[0]


def test_a_file_runs_through_shots_and_a_shots_own_counts_from_its_start():
    save(entry(1, 3, "Film"), "film.srt")
    save(entry(1, 2, "Shot"), "shot.srt")
    shots = [{"duration": 2}, {"duration": 2}, {"animation": {"captions": "shot.srt"}}]
    captions = exported(animation={"captions": "film.srt"}, shots=shots)
    assert captions == [(1, 3, "Film"), (5, 6, "Shot")]


def test_captions_are_drawn_between_their_times_and_on_the_last_frame():
    save(entry(1, 2, "{One}") + entry(3, 4, "Two"), "talk.srt")
    scene = {**BARE, "animation": {"duration": 4, "captions": "talk.srt"}}
    (path,) = render.write(load({**scene, "outputs": {"format": "frames", "fps": 1, "size": 200}}))
    lit = [frame[..., 0].max() > 128 for frame in folder_of_frames(path)]
    assert lit == [False, True, False, True]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("00:00:03,000", "00:00:03", "talk.srt:6.*cannot be read"),
        ("00:00:03,000", "-00:00:03,000", "talk.srt:6.*cannot be read"),
        ("00:00:03,000", "00:00:05,000", "talk.srt:6.*ends before it starts"),
        ("2084", "9" * 5000, "talk.srt:6.*over the limit"),
        ("2084", "\n" + entry(1, 2, "Crowd") * 8, "overlap"),
        ("00:00:", "", "no subtitles in it"),
    ],
    ids=range(6),
)
def test_a_faulty_file_is_refused_with_its_line(old, new, words):
    save(SRT.replace(old, new), "talk.srt")
    refusal = run(save("animation: {captions: talk.srt}"), "--check", status=2).stderr
    assert re.search(words, refusal, re.DOTALL)


def test_the_file_is_watched_guarded_swept_and_known_by_its_hash():
    save(SRT, "talk.srt")
    save(SRT.replace("2084", "2085"), "other.srt")
    watcher = Watcher()
    with watcher.recording():
        scene = load({**BARE, "animation": {"captions": "talk.srt"}, "outputs": {"size": 8}})
    assert Path("talk.srt").absolute() in watcher.files
    with pytest.raises(render.RenderError, match=r"talk\.srt"):
        render.write(scene, "talk.srt")
    (still,) = render.write(scene)
    assert render.load(still).to_yaml() == scene.to_yaml()
    sweep = "sweep={animation.captions: [talk.srt, other.srt]}"
    swept = run("scene.yaml", "--format", "srt", "--set", sweep)
    written = [Path(name) for name in swept.stdout.split() if name.endswith(".srt")]
    assert {path.read_text(encoding="utf-8").split()[-1] for path in written} == {"2084", "2085"}
    Path("talk.srt").unlink()
    with pytest.raises(render.SceneError, match=r"made with the subtitle file \"talk\.srt"):
        render.load(still)


@pytest.mark.parametrize(("words", "is_fact"), [("{moves} moves", True), ("the set {x}", False)])
def test_a_fact_in_a_subtitle_file_gets_a_warning(words, is_fact):
    save(f"1\n00:00:00,000 --> 00:00:01,000\n{words}\n", "talk.srt")
    done = run(save({"animation": {"captions": "talk.srt"}}), "--check")
    assert ("a subtitle file has no facts" in done.stderr) == is_fact
