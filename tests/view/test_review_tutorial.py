import csv
import re
import shutil

from ..helpers import ROOT


def test_the_example_goes_from_a_description_through_the_page_to_a_model(
    hub, shell, show, tmp_path
):
    shutil.copytree(ROOT / "assets" / "review", tmp_path / "assets" / "review")
    _, finding, training = re.findall(
        r"(?s)```sh\n(.*?)```", (ROOT / "docs/review.md").read_text()
    )[:3]
    shell(finding)
    page = show((tmp_path / "tutorial/review.html").read_text("utf-8"))
    page.keyboard.press("n")
    for _ in range(7):
        page.keyboard.press("a")
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(tmp_path / "tutorial/reviewed.jsonl")
    shell(training)
    rows = csv.DictReader(
        (tmp_path / "tutorial/found.tsv").read_text().splitlines(), delimiter="\t"
    )
    assert [(row["head_text"], row["label"], row["tail_text"]) for row in rows] == [
        ("Isovazid", "causes", "insomnia"),
        ("Lumaprine", "treats", "nausea"),
    ]
