import csv
import json
from importlib.resources import files

import jsonschema
import pytest
import spacy

import spacy_docrel
from spacy_docrel import DocRelError, to_graph, to_workflow, write
from spacy_docrel.formats.record import from_doc, to_doc

from ..helpers import CASES, marked

PROTOCOLS = CASES / "protocols"
LAYOUTS = [PROTOCOLS / f"miniprep-{n}.txt" for n in ("plain", "paragraph", "wrapped", "markdown")]
SCHEMA = json.loads((files("spacy_docrel.workflow") / "schema.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def wetlab():
    return spacy_docrel.load("wetlab")


@pytest.fixture(scope="module")
def minipreps(wetlab):
    return [to_workflow(wetlab(path.read_text("utf-8"))) for path in LAYOUTS]


def actions_of(text, relations=()):
    return to_workflow(marked(spacy.blank("en"), text, relations))["actions"]


def without(value, *keys):
    if isinstance(value, dict):
        return {key: without(own, *keys) for key, own in value.items() if not key.endswith(keys)}
    return [without(own, *keys) for own in value] if isinstance(value, list) else value


def values(action):
    settings = action["settings"].items()
    return {kind: (own[0]["value"], own[0]["unit"]) for kind, own in settings if own}


def test_every_layout_gives_the_same_actions(minipreps):
    plain, paragraph, *numbered = (without(own, "start", "end") for own in minipreps)
    assert numbered == [plain, plain]
    # A paragraph has no step 4 to refer to.
    by_number = "step", "depends_on", "repeats"
    assert without(paragraph["actions"], *by_number) == without(plain["actions"], *by_number)


def test_offsets_are_those_of_the_users_text(minipreps):
    for path, workflow in zip(LAYOUTS, minipreps, strict=True):
        text = path.read_text("utf-8")
        for action in workflow["actions"]:
            assert text[action["start"] : action["end"]] == action["verb"]
            for own in (*action["acts_on"], *action["settings"]["time"]):
                assert (
                    text[own["start"] : own["end"]].replace("**", "").split() == own["text"].split()
                )


def test_the_miniprep(minipreps):
    actions = minipreps[-1]["actions"]
    by_verb = {(action["step"], action["verb"].lower()): action for action in actions}
    assert values(by_verb[1, "pellet"]) == {
        "speed": (8000, "x g"),
        "time": (3, "min"),
        "temperature": (22, "°C"),
    }
    assert [own["verb"] for own in actions if own["negated"]] == ["vortex"]
    assert by_verb[3, "incubate"]["settings"]["time"][0]["max"] == 5
    assert by_verb[4, "centrifuge"]["number"] in by_verb[5, "apply"]["depends_on"]
    repeated = [actions[number - 1]["step"] for number in by_verb[6, "repeat"]["repeats"]]
    assert set(repeated) == {5, 6}
    assert by_verb[7, "preheat"]["concurrent_with"] == [by_verb[6, "repeat"]["number"]]
    assert by_verb[8, "incubate"]["condition"] == "If the plasmid is larger than 10 kb"
    assert values(by_verb[8, "store"]) == {"temperature": (-20, "°C")}
    totals = {own["name"]: own["totals"] for own in minipreps[-1]["materials"]}
    assert totals["Buffer PE"] == [{"value": 3 * 750, "unit": "µl"}]
    # What is preheated is what elutes.
    assert by_verb[7, "preheat"]["number"] in by_verb[8, "elute"]["depends_on"]
    assert totals["elution buffer"] == [{"value": 50, "unit": "µl"}]


def test_what_is_forbidden_is_negated(wetlab):
    actions = to_workflow(wetlab((PROTOCOLS / "negated-steps.txt").read_text("utf-8")))["actions"]
    assert [(own["verb"], own["negated"]) for own in actions] == [
        ("freeze", True),
        ("heating", True),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Do not [vortex|Action] or [shake|Action].", [True, True]),
        ("Do not [vortex|Action], [invert|Action] instead.", [True, False]),
        ("[Pipette|Action] slowly to avoid [foaming|Action].", [False, True]),
        ("It must never be [frozen|Action] and is [kept|Action] cold.", [True, False]),
        ("[Vortexing|Action] should be avoided.", [True]),
        ("[Flick|Action] it; do not pipette.", [False, True]),
        ("[Mix|Action] it. Avoid bubbles.", [False, True]),
        ("[Take|Action] care not to [boil|Action] it.", [True]),
        ("There is no need to filter it.", [True]),
        ("Neither [shake|Action] nor invert it.", [True, True]),
        ("[Mix|Action] by [pipetting|Action], not by [vortexing|Action].", [False, True]),
        ("No vortexing is allowed.", [True]),
        ("[Leave|Action] it without a lid to allow it to [set|Action].", [False, False]),
        ("Do not [vortex|Action] it [Add|Action] salt", [True, False]),
        ("Do not [vortex|Action] or [Shake|Action]", [True, True]),
        ("Do Not [Vortex|Action] Or [Shake|Action]", [True, True]),
        ("Do not forget to [mix|Action].", [False]),
        ("For not more than 5 min [heat|Action] it.", [False]),
        ("If it does not [dissolve|Action], [heat|Action] it.", [False]),
    ],
)
def test_how_far_a_denial_reaches(text, expected):
    assert [action["negated"] for action in actions_of(text)] == expected


def test_a_condition_keeps_its_quantities_and_its_place():
    first, second = actions_of("[Spin|Action] for 1 min and [dry|Action] until it is below 30 °C.")
    assert (first["condition"], values(first)) == (None, {"time": (1, "min")})
    assert (second["condition"], values(second)) == ("until it is below 30 °C", {})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("If it is cloudy, spin it; otherwise [keep|Action] it.", ["If it is cloudy", "otherwise"]),
        ("For DNA larger than 10 kb, [heat|Action] it.", ["For DNA larger than 10 kb"]),
        ("Should the pellet be loose, [spin|Action] it.", ["Should the pellet be loose"]),
        ("[Wash|Action] it, then [wash buffer|Reagent] is [added|Action].", [None, None]),
        ("Wash 2: [dry|Action] it.", [None]),
    ],
)
def test_which_actions_a_condition_holds_for(text, expected):
    assert [action["condition"] for action in actions_of(text)] == expected


def test_an_interval_is_no_duration():
    (action,) = actions_of("[Stir|Action] every [10 min|Time] for 1 h.")
    assert values(action) == {"time": (1, "h"), "other": (10, "min")}
    assert action["settings"]["other"][0]["text"] == "every 10 min"


def test_a_strength_in_brackets_is_no_count():
    text = "[Add|Action] [PBS|Reagent] ([10X|Concentration])."
    (action,) = actions_of(text, [(0, "Acts-on", 1), (1, "Measure", 2)])
    assert (values(action), action["acts_on"][0]["concentration"]["unit"]) == ({}, "x")


def test_an_amount_is_not_that_of_where_it_goes():
    text = "[Load|Action] [5 µl|Amount] on a [gel|Reagent]."
    (action,) = actions_of(text, [(0, "Site", 2), (2, "Measure", 1)])
    assert (values(action), action["site"][0]["amount"]) == ({"other": (5, "µl")}, None)


def test_what_was_done_meanwhile_joins_the_main_work():
    text = "[Wash|Action] it.\nMeanwhile, [label|Action] them.\n[Elute|Action] it."
    assert actions_of(text, [(2, "Site", 1)])[-1]["depends_on"] == [1, 2]


def test_actions_that_run_at_once_pass_no_product_along():
    text = (
        "[Spin|Action] it.\nMeanwhile, [chill|Action] [tubes|Location].\n"
        "[Wash|Action] [nuclei|Reagent] in the [tubes|Location]."
    )
    things = [(1, "Acts-on", 2), (3, "Acts-on", 4), (3, "Site", 5)]
    products = [(0, "Product", 2), (0, "Product", 4), (1, "Product", 4), (1, "Product", 5)]
    made = [[own["text"] for own in a["produces"]] for a in actions_of(text, things + products)]
    assert made == [["nuclei"], ["tubes"], []]


@pytest.mark.parametrize("mark", ["{}. ", "1. ", "{}\t", "{}| "])
def test_steps_are_counted_as_a_reader_would(wetlab, mark):
    steps = ["Spin the tube.", "Wash it.\nThen dry it.", "Repeat step 2."]
    text = "\n".join(mark.format(number) + own for number, own in enumerate(steps, start=1))
    actions = to_workflow(wetlab(text))["actions"]
    assert ([own["step"] for own in actions], actions[-1]["repeats"]) == ([1, 2, 2, 3], [2, 3])


def test_a_thing_takes_its_surest_role(blank):
    record = from_doc(marked(blank, "[Chill|Action] on [ice|Location].", [(0, "Acts-on", 1)]))
    (unsure,) = record.relations
    record.relations = [unsure._replace(score=0.4), unsure._replace(label="Site", score=0.6)]
    (action,) = to_workflow(to_doc(record, blank))["actions"]
    assert (action["acts_on"], [own["text"] for own in action["site"]]) == ([], ["ice"])


def test_an_earlier_action_is_named_by_number_and_nothing_depends_on_a_forbidden_one():
    text = "[Heat|Action] for 5 min.\nDo not [shake|Action].\n[Cool|Action] for 1 h."
    *_, last = actions_of(text, [(1, "Acts-on", 0), (2, "Acts-on", 1)])
    assert (last["depends_on"], last["acts_on"], values(last)) == ([1], [], {"time": (1, "h")})


def test_a_thing_from_a_step_is_no_material_and_has_alternatives(blank):
    text = (
        "1. [Grow|Action] it.\n2. [Wait|Action].\n"
        "3. [Mix|Action] 1 ml of [culture|Reagent] from step 1 "
        "with 5% [BSA|Reagent] or 10% [serum|Reagent]."
    )
    workflow = to_workflow(marked(blank, text, [(2, "Acts-on", 3), (2, "Using", 4)]))
    mix = workflow["actions"][-1]
    assert (mix["acts_on"][0]["from_action"], mix["depends_on"]) == (1, [1])
    ((serum,),) = (own["alternatives"] for own in mix["using"])
    assert (serum["text"], serum["concentration"]["value"]) == ("serum", 10)
    assert [own["name"] for own in workflow["materials"]] == ["BSA"]


def test_totals_convert_units_and_count_washes(blank):
    text = (
        "[Wash|Action] twice with 1 ml [PBS|Reagent].\n[Add|Action] 500 µl of [PBS|Reagent].\n"
        "Do not [add|Action] 9 ml of [PBS|Reagent].\n[Add|Action] 2 g of [PBS|Reagent]."
    )
    relations = [(0, "Using", 1), (2, "Acts-on", 3), (4, "Acts-on", 5), (6, "Acts-on", 7)]
    (material,) = to_workflow(marked(blank, text, relations))["materials"]
    assert material["totals"] == [{"value": 2.5, "unit": "ml"}, {"value": 2, "unit": "g"}]
    assert material["actions"] == [1, 2, 4]


def test_a_doc_without_relations_is_refused(blank):
    with pytest.raises(DocRelError, match="wetlab"):
        to_workflow(blank("Add water."))


def test_the_command_writes_json_of_the_schema(docrel, tmp_path, minipreps):
    (tmp_path / "none.txt").write_text("")
    assert "no action was found" in docrel("workflow", *LAYOUTS, "none.txt", "-o", "steps.json")
    written = json.loads((tmp_path / "steps.json").read_text("utf-8"))
    jsonschema.validate(written, SCHEMA)
    assert [own["actions"] for own in written] == [*(own["actions"] for own in minipreps), []]


def test_the_command_reads_a_folder_of_markdown(docrel, tmp_path, minipreps):
    (folder := tmp_path / "protocols").mkdir()
    (folder / "miniprep.md").write_bytes(LAYOUTS[-1].read_bytes())
    (folder / "README.md").write_text("Add your protocols here.")
    assert "README.md" in docrel("workflow", folder, "-o", "steps.json")
    (written,) = json.loads((tmp_path / "steps.json").read_text("utf-8"))
    assert written["actions"] == minipreps[-1]["actions"]


def test_the_command_writes_tables_in_which_text_stays_text(docrel, tmp_path, blank):
    text = "[Add|Action] 5 ml of [@water|Reagent] at -20 °C."
    write([marked(blank, text, [(0, "Acts-on", 1)])], "in.spacy")
    docrel("workflow", "in.spacy", "-o", "steps.csv", "--materials", "materials.csv")
    (step,), (material,) = (
        csv.DictReader((tmp_path / name).read_text("utf-8").splitlines())
        for name in ("steps.csv", "materials.csv")
    )
    assert (step["acts_on"], step["temperature_value"]) == ("5 ml @water", "-20")
    assert (material["name"], material["total"], material["unit"]) == ("'@water", "5", "ml")
    assert ".json" in docrel("workflow", "in.spacy", "-o", "steps.xml", status=1)


def test_a_graph_keeps_the_steps_apart(blank, docrel, tmp_path):
    text = "[Add|Action] it to a [tube|Location].\n[Add|Action] more to the [tube|Location]."
    docs = [marked(blank, text, [(0, "Site", 1), (2, "Site", 3)]) for _ in range(2)]
    assert len(to_graph(docs)) == 8
    write(docs, "rows.tsv")
    assert "8 nodes" in docrel("graph", "rows.tsv", "-o", "out.graphml")
