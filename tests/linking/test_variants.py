import pytest

from spacy_docrel.linking.variant_forms import normal_form
from spacy_docrel.linking.variants import link_variants

from .conftest import marked


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("V600E", "p|SUB|V|600|E"),
        ("p.(Val600Glu)", "p|SUB|V|600|E"),
        ("valine to glutamic acid substitution at codon 600", "p|SUB|V|600|E"),
        ("glutamic acid for valine at position 600", "p|SUB|V|600|E"),
        ("p.Trp24*", "p|SUB|W|24|X"),
        ("c.1799 T > A", "c|SUB|T|1799|A"),
        ("c.88 +2T-->C", "c|SUB|T|88+2|C"),
        ("C-159T", "c|SUB|C|-159|T"),
        ("m.3243A>G", "m|SUB|A|3243|G"),
        ("G to A transition in exon 4 (base 20)", "c|SUB|G|20|A"),
        ("c.68_69delAG", "c|DEL|68_69|AG"),
        ("p.Phe508del", "p|DEL|508|F"),
        ("27-bp deletion", "c|DEL||27"),
        ("5266insC", "c|INS|5266|C"),
        ("c.5266dupC", "c|DUP|5266|C|"),
        ("p.Arg97ProfsTer23", "p|FS|R|97|P|23"),
        ("p.R97Pfs*23", "p|FS|R|97|P|23"),
        ("Ser473", "p|Allele|S|473"),
        ("Rs 334", "rs334"),
        ("a point mutation", ""),
    ],
)
def test_normal_form(name, form):
    assert normal_form(name) == form


def ids(markup):
    found = link_variants(*marked(markup.replace("]", "|Variant]")), set(), {})
    return [kb_id for own in found.values() for kb_id in own]


def test_names_of_one_variant_share_its_rs_number():
    markup = "[V600E] ([c.1799T>A], [rs113488022]), or [Val600Glu], and the [600E] allele"
    assert ids(markup) == ["rs113488022"] * 5


def test_the_items_of_a_list_stay_apart():
    assert ids("[G12D], [rs334], [rs335]/[rs336]") == ["p|SUB|G|12|D", "rs334", "rs335", "rs336"]


def test_a_vague_name_joins_the_only_variant_that_fits():
    assert ids("[p.A53T] and [A53T]") == ["p|SUB|A|53|T"] * 2
    assert ids("[G>A] in [c.5G>A] and [c.9G>A]")[0] == "c|SUB|G||A"
