"""The command's b-files match the relatives of the trapped knight and of the two armies."""

from pathlib import Path

import pytest
import yaml

from tests.support.helpers import run, save

PUBLISHED = Path(__file__).parent / "published-family.yaml"
CASES = yaml.safe_load(PUBLISHED.read_text(encoding="utf-8")) or []


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["oeis"])
def test_the_b_file_matches_the_oeis(case):
    output = {"format": "bfile", **case.get("bfile", {})}
    run(save({"simulation": case["simulation"], "outputs": [output]}))
    terms = [int(line.split()[1]) for line in Path("output/scene.txt").read_text().splitlines()]
    found = {"begins": terms[: len(case["begins"])], "terms": len(terms), "last": terms[-1]}
    published = {key: case[key] for key in found if key in case}
    assert {key: found[key] for key in published} == published
