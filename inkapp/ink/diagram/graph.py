"""A diagram as a networkx graph."""

from typing import Any, TypeAlias

import networkx as nx

from inkapp.arrays import Floats
from inkapp.ink.diagram.arranging import lay_out
from inkapp.ink.diagram.layout import Container, Layout, Part
from inkapp.ink.diagram.parts import Diagram, LinkKind, Role

Graph: TypeAlias = "nx.MultiDiGraph[int | str]"

LOOSE_END = "loose end"
JUNCTION = "junction"


def diagram_graph(diagram: Diagram) -> Graph:
    """Return the nodes and free texts as nodes, and the connectors as edges, keyed by symbol.

    All have a `class`, a `role` and a `text`. Geometry is that of the tidy layout, in pixels: the
    centre `x` and `y`, a node's `width`, `height` and `shape`, and an edge's `route` and number of
    `heads`. A loose end is a node named like "7-source", with the role "loose end". Each fork of a
    net is a node with the role "junction", and each of its branches an edge.
    """
    return graph_of(lay_out(diagram))


def graph_of(layout: Layout) -> Graph:
    graph: Graph = nx.MultiDiGraph()
    for key, node in sorted(layout.nodes.items()):
        figure = node.figure
        width, height = figure.size.round(2).tolist()
        geometry = {"width": width, "height": height, "shape": figure.shape.value}
        role = JUNCTION if node.is_junction else Role.NODE
        about = _about(node, Role.CONTAINER if isinstance(node, Container) else role)
        parent = {} if node.parent is None else {"parent": node.parent}
        graph.add_node(key, **about, **_place(figure.centre), **geometry, **parent)
    for note in layout.notes:
        graph.add_node(note.symbol, **_about(note, Role.TEXT), **_place(note.label.centre))
    for each in layout.connectors:
        source = _end(graph, each.source, f"{each.key}-{LinkKind.SOURCE}", each.route[0])
        target = _end(graph, each.target, f"{each.key}-{LinkKind.TARGET}", each.route[-1])
        route = tuple(map(tuple, each.route.round(2).tolist()))
        about = _about(each, Role.CONNECTOR)
        look = {"route": route, "heads": sum(each.heads), "dashed": each.is_dashed}
        graph.add_edge(source, target, each.key, **about, **look)
    return graph


def _about(part: Part, role: str) -> dict[str, Any]:
    return {
        "class": part.class_name,
        "role": str(role),
        "text": part.label.text,
        "symbol": part.symbol,
    }


def _place(point: Floats) -> dict[str, Any]:
    return dict(zip("xy", point.round(2).tolist(), strict=True))


def _end(graph: Graph, node: int | None, name: str, point: Floats) -> int | str:
    if node is None:
        graph.add_node(name, **{"class": "", "role": LOOSE_END, "text": ""}, **_place(point))
    return name if node is None else node
