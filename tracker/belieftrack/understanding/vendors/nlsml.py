"""MRCP's results, in NLSML (RFC 4463 and RFC 6787)."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from belieftrack.messages import Hypothesis
from belieftrack.understanding.vendors.heard import Heard
from belieftrack.understanding.vendors.node import Node


def nlsml(raw: Node) -> Heard:
    result = _parse(raw)
    entries = []
    for number, parse in enumerate(result.findall("interpretation")):
        # `input` holds the words and is optional; `instance` holds the grammar's reading of them.
        said = parse.find("input")
        confidence = parse.get("confidence", None if said is None else said.get("confidence"))
        score = Node(confidence, f"{raw.path}/result/interpretation[{number}]/@confidence").number()
        if parse.find(".//nomatch") is None:
            entries.append(Hypothesis(_words(said) or _words(parse.find("instance")), score))
    if any((entry.score or 0) > 1 for entry in entries):  # version 1 counts to 100
        entries = [Hypothesis(entry.text, entry.score and entry.score / 100) for entry in entries]
    return Heard(
        [entries],
        if_empty="no_match" if result.find(".//noinput") is None else "no_input",
        input="speech" if result.find(".//input[@mode='dtmf']") is None else "dtmf",
    )


def _parse(raw: Node) -> Element:
    """The tree without namespaces, on which servers do not agree."""

    def refuse_doctype(*_: object) -> None:
        # Only a DOCTYPE can declare entities, which may read files or expand without bound.
        raise raw.fault("XML with a DOCTYPE is refused")

    tree, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartDoctypeDeclHandler = refuse_doctype
    parser.StartElementHandler = lambda tag, values: tree.start(tag.rpartition(":")[2], values)
    parser.EndElementHandler = lambda tag: tree.end(tag.rpartition(":")[2])
    parser.CharacterDataHandler = tree.data
    try:
        parser.Parse(raw.text().rstrip("\0"), True)  # C clients leave the terminator on
    except expat.ExpatError as error:
        raise raw.fault(f"XML is malformed at line {error.lineno}, column {error.offset}") from None
    root = tree.close()
    if root.tag != "result":
        raise raw.fault("Not NLSML: the root element is not `result`")
    return root


def _words(element: Element | None) -> str:
    words = [] if element is None else " ".join(element.itertext()).split()
    return " ".join(word.removeprefix("dtmf-") for word in words)
