"""GraphML of the diagram's graph."""

from io import BytesIO

import networkx as nx

from inkapp.formats.diagrams.markup import point_list, printable
from inkapp.formats.diagrams.writing import diagram_writer
from inkapp.ink.diagram.graph import graph_of
from inkapp.ink.diagram.layout import Layout


def _draw(layout: Layout) -> bytes:
    graph = graph_of(layout)
    edges = [data for _, _, data in graph.edges(data=True)]
    for data in edges:
        data["route"] = point_list(data["route"])
    for data in [*graph.nodes.values(), *edges]:
        data["class"] = printable(data["class"])
        data["label"] = data["text"] or data["class"]  # What Gephi and its like display.
    file = BytesIO()
    nx.write_graphml_xml(graph, file)
    return file.getvalue()


WRITER = diagram_writer(".graphml", _draw, holds_ink=False)
