"""SKOS, in Turtle or RDF/XML."""

from pathlib import Path
from typing import Any

from ...dsl.errors import Diagnostic, InputError
from ...dsl.extras import needs
from ...dsl.folder.taxonomy import Edge
from ...dsl.saved import read_data, suffix_of

SYNTAXES = {".ttl": "turtle", ".nt": "nt", ".rdf": "xml", ".xml": "xml", ".owl": "xml"}


def skos_edges(path: Path, language: str) -> list[Edge]:
    """Ids are URIs. Links to concepts that the file does not describe are left out, as extracts have many."""
    rdflib = needs("rdflib", "skos")
    skos, data = rdflib.SKOS, read_data(path)
    try:
        graph = rdflib.Graph().parse(data=data, format=SYNTAXES[suffix_of(path)], publicID="urn:taxonomy:")
    except Exception as error:
        raise InputError(Diagnostic("skos", f"this is not RDF: {error}", str(path))) from None

    def labels(concept: Any, kind: Any, any_language: bool = False) -> list[str]:
        found = (label for label in graph.objects(concept, kind) if isinstance(label, rdflib.Literal))
        wanted = (each for each in found if any_language or (each.language or language).partition("-")[0] == language)
        return sorted(" ".join(label.replace("|", " ").split()) for label in wanted)

    concepts, edges = set(graph.subjects(rdflib.RDF.type, skos.Concept)), []
    for concept in sorted(concepts):
        name, *more = labels(concept, skos.prefLabel) or labels(concept, skos.prefLabel, True)[:1] or [""]
        parents = {*graph.objects(concept, skos.broader), *graph.subjects(skos.narrower, concept)} & concepts
        synonyms = (*more, *labels(concept, skos.altLabel), *labels(concept, skos.hiddenLabel))
        edges += (Edge(str(concept), str(parent), name, synonyms) for parent in sorted(parents) or [""])
    return edges
