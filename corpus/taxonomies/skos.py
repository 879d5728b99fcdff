"""SKOS, in Turtle or RDF/XML."""

from pathlib import Path
from typing import Any

from ...dsl.errors import input_error
from ...dsl.folder.taxonomy import Edge, reachable
from ...dsl.io.extras import needs
from ...dsl.io.saved import read_data, suffix_of

SYNTAXES = {".ttl": "turtle", ".nt": "nt", ".rdf": "xml", ".xml": "xml", ".owl": "xml"}

_SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
_ALIKE = {"no": ("nb", "no", "nn"), "hr": ("sr", "sh", "hr", "bs")}  # Serbian comes here by its stop words' code


def skos_edges(path: Path, language: str) -> list[Edge]:
    """Ids are URIs. Links to concepts that the file does not describe are left out, as extracts have many."""
    rdflib = needs("rdflib", "skos")
    skos, data = rdflib.SKOS, read_data(path)
    try:
        graph = rdflib.Graph().parse(data=data, format=SYNTAXES[suffix_of(path)], publicID="urn:taxonomy:")
    except Exception as error:
        raise input_error("skos", f"this is not RDF: {error}", path) from None

    extension, codes = rdflib.Namespace(_SKOS_XL), _ALIKE.get(language, (language,))

    def labels(concept: Any, kind: Any, any_language: bool = False) -> list[str]:
        found = graph.objects(concept, kind | extension[kind.fragment] / extension.literalForm)
        literals = (label for label in found if isinstance(label, rdflib.Literal))
        coded = [((each.language or codes[0]).lower().partition("-")[0], each) for each in literals]
        ranked = [(codes.index(c) if c in codes else 0, str(text)) for c, text in coded if any_language or c in codes]
        return [" ".join(text.replace("|", " ").split()) for _, text in sorted(set(ranked))]

    def broader(concept: Any) -> set[Any]:
        return {*graph.objects(concept, skos.broader), *graph.subjects(skos.narrower, concept)}

    deprecated = {each for each, flag in graph.subject_objects(rdflib.OWL.deprecated) if str(flag) in ("true", "1")}
    placed = {*graph.objects(None, skos.hasTopConcept), *graph.objects(None, skos.narrower)}
    placed |= {*graph.subjects(skos.topConceptOf), *graph.subjects(skos.broader)}
    untyped = {each for each in placed if labels(each, skos.prefLabel, True) and not graph.value(each, rdflib.RDF.type)}
    concepts, edges = ({*graph.subjects(rdflib.RDF.type, skos.Concept)} | untyped) - deprecated, []
    for concept in sorted(concepts):
        name, *more = labels(concept, skos.prefLabel) or labels(concept, skos.prefLabel, True)[:1] or [""]
        # A deprecated concept's children go under its own parents.
        parents = reachable(broader(concept), lambda each: broader(each) if each in deprecated else ()) & concepts
        synonyms = (*more, *labels(concept, skos.altLabel), *labels(concept, skos.hiddenLabel))
        description = " ".join([*labels(concept, skos.definition), *labels(concept, skos.scopeNote)][:1])
        edges += (Edge(str(concept), str(parent), name, synonyms, 0, description) for parent in sorted(parents) or [""])
    return edges
