"""The readers of articles and citations."""

import gzip
import json
import random

import pytest

from spacy_docrel import DocRelError, get_metadata

from ..helpers import FIXTURES, texts

EXPORTS = FIXTURES / "exports"


def citation(pmid, title, version=1, more=""):
    return (
        f'<PubmedArticle><MedlineCitation Owner="NLM">\n<PMID Version="{version}">{pmid}</PMID>'
        f"<Article><ArticleTitle>{title}</ArticleTitle></Article>{more}</MedlineCitation>"
        "</PubmedArticle>"
    )


def pubmed(*parts):
    return f"<PubmedArticleSet>{''.join(parts)}</PubmedArticleSet>"


def jats(body, after=""):
    return (
        '<!DOCTYPE article PUBLIC "-//NLM//DTD JATS" "JATS.dtd"><article xmlns:m="m"><front>'
        f"<article-meta/></front><body><p>{body}</p></body>{after}</article>"
    )


def test_pubmed(load):
    assert texts(load(EXPORTS / "pubmed.xml")) == {
        "11": "Ombrafil and E. coli\nAIM: To give H2O. RESULT: Pain < 5µg.",
        "12": "Only a title.",
    }


def test_pubmed_falls_back_on_another_title_and_abstract(load, saved):
    others = "".join(
        f'<OtherAbstract Language="{language}"><AbstractText Label="UNLABELLED">{text}'
        "</AbstractText></OtherAbstract>"
        for language, text in [("fre", "Mal."), ("eng", "Pain.")]
    )
    own = citation(1, "[Not Available].", more=others).replace(
        "</Article>",
        "<VernacularTitle>Douleur</VernacularTitle><Journal><Title>Maux</Title><PubDate>"
        "<MedlineDate>1998 Dec-1999 Jan</MedlineDate></PubDate></Journal></Article>",
    )
    (doc,) = load(saved("a.xml", pubmed(own)))
    assert (doc.text, get_metadata(doc)) == ("Douleur\nPain.", {"year": "1998", "journal": "Maux"})


@pytest.mark.parametrize("seed", range(10))
def test_pubmed_updates_give_what_replaying_them_gives(load, tmp_path, seed):
    rng, live = random.Random(seed), {}
    every = [(pmid, version) for pmid in range(1, 6) for version in (1, 2)]
    for number in range(4):
        added, deleted = rng.sample(every, 4), rng.sample(every, 2)
        live |= {own: f"{own} in {number}" for own in added}
        parts = [citation(pmid, live[pmid, version], version) for pmid, version in added]
        pmids = "".join(f'<PMID Version="{version}">{pmid}</PMID>' for pmid, version in deleted)
        content = pubmed(*parts, f"<DeleteCitation>{pmids}</DeleteCitation>")
        (tmp_path / f"n{number}.xml.gz").write_bytes(gzip.compress(content.encode()))
        live = {key: title for key, title in live.items() if key not in deleted}
    newest = {str(pmid): title for (pmid, _), title in sorted(live.items())}
    docs = load(tmp_path)
    assert (texts(docs), len(docs)) == (newest, len(newest))


def test_jats(load):
    lines = ["Ombrafil in vivo", "It caused pain twice.", "Results", "Doses rose:", "by day"]
    assert texts(load(EXPORTS / "article.nxml")) == {
        "PMC77": "\n".join([*lines, "and fell.", "The doses."])
    }


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("Zinc<sup>@3$</sup> helps.<sup>@4$,@7$</sup> So", "Zinc helps. So"),
        ("It helps [@1$–@3$], [@5$] and harms (@2$).", "It helps, and harms."),
        ("It helps (Fig. 2) @[6]$.", "It helps (Fig. 2)."),
        ("As @Li et al. (2001)$ say", "As Li et al. (2001) say"),
        ("zinc<disp-formula><m:math><m:mi>d</m:mi></m:math></disp-formula>helps", "zinc helps"),
        (
            "TNF-<inline-formula><alternatives><tex-math>\\alpha</tex-math><m:math>\n"
            "<m:mi>α</m:mi>\n</m:math></alternatives></inline-formula> rose",
            "TNF-α rose",
        ),
        ("5&percnt; of TGF-&bgr; &amp; &Dgr;F508", "5% of TGF-β & ΔF508"),
    ],
)
def test_jats_has_the_words_without_their_marks(load, saved, body, text):
    body = body.replace("@", '<xref ref-type="bibr">').replace("$", "</xref>")
    assert load(saved("a.nxml", jats(body)))[0].text == text


def test_jats_has_appendices_and_sub_articles_but_no_references(load, saved):
    after = (
        "<back><ref-list><ref>Other</ref></ref-list><app-group><app><p>Two</p></app></app-group>"
        "</back><sub-article><front-stub><title-group><article-title>Three</article-title>"
        "</title-group></front-stub><body><p>Four</p></body></sub-article>"
    )
    assert load(saved("a.nxml", jats("One", after)))[0].text == "One\nTwo\nThree\nFour"


MEDLINE = """
PMID- 7
DP  - 2019 Mar
TI  - Ombrafil in
      rats.
LID - S01 [pii]
LID - 10.1000/a.1 [doi]
AB  - It hurt. The dose was
      AB  - high.
JT  - Pain

PMID- 8
TI  - Only a title.
"""
RIS = """Provider: Somebody
1.
TY  - JOUR
T1  - Ombrafil in rats.
N2  - It hurt. The dose was
AB - high.
Y1  - 2019//
JF  - Pain
DO  - https://doi.org/10.1000/a.1
AN  - 7
ER  -

\ufeffTY  - JOUR
ID  - 8
TI  - Only a title.
ER  - 
"""  # noqa: W291


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "content"), [("a.nbib", MEDLINE), ("a.txt", MEDLINE), ("a.ris", RIS), ("a.txt", RIS)]
)
def test_citations(load, saved, name, content, line_end):
    docs = load(saved(name, content.replace("\n", line_end)))
    assert texts(docs) == {
        "7": "Ombrafil in rats.\nIt hurt. The dose was AB - high.",
        "8": "Only a title.",
    }
    assert get_metadata(docs[0]) == {"year": "2019", "journal": "Pain", "doi": "10.1000/a.1"}


def test_europe_pmc_loses_its_markup(load, saved):
    result = {
        **{"id": "7", "source": "MED", "title": "In &lt;i&gt;E. coli&lt;/i&gt;", "pubYear": "2019"},
        "abstractText": "<h4>Aim</h4>H<sub>2</sub>O.<h4>Result</h4>p<0.05, n>3.",
        "journalInfo": {"journal": {"title": "Pain"}},
    }
    (doc,) = load(saved("a.json", json.dumps({"resultList": {"result": [result]}})))
    assert doc.text == "In E. coli\nAim: H2O. Result: p<0.05, n>3."
    assert get_metadata(doc) == {"year": "2019", "journal": "Pain"}


@pytest.mark.parametrize(
    "fields",
    [
        {"_id": 7, "title": "A", "text": "B."},
        {"PMID": 7.0, "Title": "A", "abstractText": "B."},
        {"id": None, "pmid": "7", "text": "", "title": "A", "Abstract": "B."},
        {"meta": {"pmid": 7}, "article_title": "A", "abstract": ["B."]},
        {"doc_id": 7, "title": "A", "text": "A\nB."},
    ],
)
def test_json_keys_in_any_spelling(load, saved, fields):
    for name in ("a.jsonl", "a.json"):
        assert texts(load(saved(name, json.dumps(fields)))) == {"7": "A\nB."}


def test_json_that_is_not_understood_is_not_taken_for_text(load, saved, report):
    path = saved("a.jsonl", json.dumps({"text": "Zinc", "concepts": [{"begin": 0, "stop": 4}]}))
    with pytest.raises(DocRelError, match="a.jsonl:1: 'concepts' seems to have annotations"):
        load(path)
    assert load(path, format="jsonl")[0].text == "Zinc"
    assert "Documents whose 'concepts' was not read" in report.notes
    nested = [{"page": "Zinc hurts", "words": [{"text": "Zinc"}, {"text": "hurts"}]}]
    with pytest.raises(DocRelError, match="--text-column"):
        load(saved("b.json", json.dumps(nested)))
    assert load(path.with_name("b.json"), text_column="page")[0].text == "Zinc hurts"


def test_a_text_that_is_not_read_is_reported(load, saved, report):
    load(saved("a.jsonl", json.dumps({"text": "A", "findings": "it hurt a lot " * 10})))
    assert list(report.notes) == ["Texts in 'findings' that need --text-column to be read"]


def test_pubtator3_full_text_has_its_pmid_and_no_references(load, saved):
    passages = [
        {"offset": offset, "text": text, "infons": {"section_type": kind, "year": "2019"}}
        for offset, text, kind in [(0, "Ours.", "TITLE"), (6, "Theirs.", "REF")]
    ]
    article = {"id": "22", "pmid": 11, "pmcid": "PMC22", "passages": passages}
    docs = load(saved("a.json", json.dumps({"PubTator3": [article]})))
    assert texts(docs) == {"11": "Ours."}
    assert get_metadata(docs[0]) == {"year": "2019", "pmcid": "PMC22"}


def pdf(path, pages):
    figures = pytest.importorskip("matplotlib.figure")
    pytest.importorskip("pypdfium2")
    from matplotlib import rc_context
    from matplotlib.backends.backend_pdf import PdfPages

    with rc_context({"pdf.use14corefonts": True}), PdfPages(path) as file:
        for lines in pages:
            figure = figures.Figure()
            for number, line in enumerate(lines):
                figure.text(0.1, 0.9 - number / 20, line)
            file.savefig(figure)
    return path


def test_pdf_without_running_heads_and_references(load, tmp_path):
    body = [[f"Line {letter} of part {part}." for letter in "abcdef"] for part in "xyz"]
    pages = [["Journal of Pain", *own, str(number)] for number, own in enumerate(body)]
    pages[-1][-1:-1] = ["References", "Li A. Zinc hurts. 2001."]
    (doc,) = load(pdf(tmp_path / "a.pdf", pages))
    assert doc.text.split("\n") == [line for own in body for line in own]


def test_a_scan_or_a_damaged_pdf_is_refused(load, saved, tmp_path):
    with pytest.raises(DocRelError, match="a.pdf: .* Run OCR"):
        load(pdf(tmp_path / "a.pdf", [[]]))
    with pytest.raises(DocRelError, match="b.pdf: cannot read this as a PDF"):
        load(saved("b.pdf", "<html>Sign in</html>"))


def test_word_with_tables_and_tracked_changes(load, tmp_path):
    docx = pytest.importorskip("docx")
    document = docx.Document()
    document.add_heading("Ombrafil")
    paragraph = document.add_paragraph("It ")
    for change, text in [("del", "helped"), ("ins", "hurt")]:
        paragraph._p.append(wrapper := docx.oxml.OxmlElement(f"w:{change}"))
        wrapper.append(paragraph.add_run(text)._r)
    document.add_table(1, 1).cell(0, 0).text = "In rats"
    document.save(tmp_path / "a.docx")
    assert texts(load(tmp_path / "a.docx")) == {"a": "Ombrafil\nIt hurt\nIn rats"}
