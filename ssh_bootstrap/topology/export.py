"""The map as a graph of places."""

import io

import networkx as nx

from ssh_bootstrap.core.maps import MapModel


def graph_of(model: MapModel) -> nx.Graph:
    """Nodes have x, y, kind, name and site; edges have length. The unit is the margin."""
    graph = nx.Graph()
    for number, site in enumerate(model.sites):
        for place in site.places:
            x, y = site.point(place)
            graph.add_node(place.id, x=x, y=y, kind=place.kind, name=place.name, site=number)
    graph.add_weighted_edges_from(((p.start, p.end, p.length) for p in model.paths), "length")
    return graph


def as_graphml(model: MapModel) -> str:
    text = io.BytesIO()
    nx.write_graphml(graph_of(model), text)
    return text.getvalue().decode()
