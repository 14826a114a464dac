"""The documents of an XML file, one at a time, so that no file is held whole."""

from collections.abc import Collection, Iterator
from html.entities import html5
from xml.etree.ElementTree import Element, ParseError, XMLParser, iterparse

from ...errors import DocRelError
from .source import Meter, Source, other_format

# Each takes about 200 bytes, however few it has in the file.
_MAX_ELEMENTS = 1_000_000
_GREEK = "a b g d e z ee th i k l m n x o p r sf s t u ph kh ps oh"
# JATS's named characters are those of HTML, and Greek letters such as &agr; and &Dgr;.
_CHARACTERS = {name.removesuffix(";"): character for name, character in html5.items()} | {
    f"{spell(name)}gr": spell(chr(code))
    for code, name in enumerate(_GREEK.split(), start=ord("α"))
    for spell in (str.lower, str.upper, str.title)
}


def xml_elements(source: Source, tags: Collection[str]) -> Iterator[tuple[str, Element]]:
    """Yield the outermost elements with these tags. Nothing that the file points to is loaded,
    and the parser refuses entities that blow up."""
    parser = XMLParser()
    parser.entity.update(_CHARACTERS)
    open_elements: list[Element] = []
    number = depth = n_elements = 0
    try:
        with source.open() as file:
            meter = Meter(file, source)
            for event, element in iterparse(meter, ("start", "end"), parser):
                if event == "start":
                    element.tag = element.tag.rpartition("}")[2]
                    depth += element.tag in tags
                    open_elements.append(element)
                    if (n_elements := n_elements + 1) > _MAX_ELEMENTS:
                        raise meter.too_large(f"{_MAX_ELEMENTS:,} XML elements")
                    continue
                open_elements.pop()
                if element.tag in tags and not (depth := depth - 1):
                    number, n_elements = number + 1, 0
                    yield f"{source.path}, document {number}", element
                    meter.next_document()
                    if open_elements:
                        open_elements[-1].clear()
    except ParseError as error:
        raise DocRelError(
            f"{source.path}:{error.position[0]}: cannot read this XML ({error}). "
            "Download or export the file again."
        ) from error
    # The last element is the root. An empty collection has nothing nested in it.
    if not number and any(len(child) for child in element):
        raise other_format(source, tags)


def text_of(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())
