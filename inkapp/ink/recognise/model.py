"""A trained ink model, and its file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from hashlib import sha256
from importlib.resources import files
from typing import Any

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.ink.diagram.parts import Role
from inkapp.ink.graph.features import Features, geometric_features
from inkapp.ink.graph.neighbours import InkGraph
from inkapp.ink.graph.polylines import Polylines
from inkapp.ink.handwriting.style import NoteStyle, Unit
from inkapp.ink.recognise.crf import CrfWeights
from inkapp.ink.recognise.cuts import CornerNetwork, Cuts, plausible_cuts
from inkapp.ink.recognise.network import (
    ARC_WIDTH,
    BLOCKS,
    MOST_TIED,
    NODE_WIDTH,
    SURE,
    TIES,
    first_round,
    is_class_layer,
    with_classes,
)
from inkapp.ink.recognise.recognition import UNCLASSED
from inkapp.ink.strokes import Drawing, Stroke, is_traced
from inkapp.learning import archive
from inkapp.learning.forest import Forest
from inkapp.learning.networks import autodiff

KIND, FORMAT, TRACINGS_FORMAT = "ink", 2, 3

_NO_CUTS = np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class InkModel:
    """A trained ink model: the network, the CRF's weights and the calibration. It holds no ink.

    Attributes:
        outputs: The class of each of the network's outputs. Merged classes repeat a name.
        weights: Of the CRF over partitions.
        cuts: Scores corners, or None if no stroke that it learned from served two symbols.
        look: The mean `look_of` its drawings.
        experience: How many drawings it has learned from.
        curve: The training loss over time.
        earlier: A model of another kind of drawing, on top of which this one was trained.
        notes: How it labels pages of handwriting, or None to leave those to the network.
        is_for_tracings: Whether it reads lines by their surroundings, and not by their order.
        twin: A model for tracings of its kind of drawing, to which it leaves those.
        roles: Those that its classes had in its drawings, where the name does not tell.
    """

    outputs: tuple[str, ...]
    network: autodiff.Weights
    weights: CrfWeights
    calibration: Floats
    cuts: Cuts | None
    look: Floats
    experience: int
    curve: tuple[float, ...]
    earlier: "InkModel | None" = None
    notes: NoteStyle | None = None
    is_for_tracings: bool = False
    twin: "InkModel | None" = None
    roles: Mapping[str, Role] = field(default_factory=dict)

    @staticmethod
    def built_in() -> "InkModel":
        """Return the `flowchart` model."""
        return _built_in()

    @staticmethod
    def prior() -> "InkModel":
        """Return the class-free model from which others start. It groups many kinds of ink."""
        return _prior()

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.outputs))

    @cached_property
    def ties(self) -> Floats:
        """The weights of `classes` whose symbols touch, and a last row of 0 for any others."""
        firsts = np.minimum([*map(self.outputs.index, self.classes[:MOST_TIED])], MOST_TIED - 1)
        return np.pad(self.network[TIES][np.ix_(firsts, firsts)].astype(float), (0, 1))

    @property
    def only_groups(self) -> bool:
        """Whether it has no class but a placeholder, as the prior has."""
        return self.classes == (UNCLASSED,)

    def without_classes(self) -> "InkModel":
        """Return a model that groups ink as this one does, and has no experience of any kind."""
        network, look = with_classes(self.network, [], 1), np.zeros_like(self.look)
        return replace(self, outputs=(UNCLASSED,), network=network, look=look, experience=0)

    def reader_of(self, traced: bool) -> "InkModel":
        """Return its twin for a tracing, or else this model."""
        return self.twin if traced and self.twin else self

    def knows(self, drawings: Sequence[Drawing]) -> bool:
        """Tell whether these are its kind of drawing: a third of the symbols have its classes."""
        known = [
            symbol.class_name in classes
            for drawing in drawings
            for classes in [self.reader_of(is_traced(drawing.strokes)).classes]
            for symbol in drawing.symbols
        ]
        return 3 * sum(known) >= len(known) > 0

    def renamed(self, names: Mapping[str, str]) -> "InkModel":
        """Rename classes. Those that get the same name are merged."""
        outputs = tuple(names.get(name, name) for name in self.outputs)
        earlier, notes = self.earlier and self.earlier.renamed(names), self.notes
        if notes and notes.class_name in names:
            notes = notes._replace(class_name=names[notes.class_name])
        roles = {names.get(name, name): role for name, role in self.roles.items()}
        twin = self.twin and self.twin.renamed(names)
        return replace(self, outputs=outputs, earlier=earlier, notes=notes, twin=twin, roles=roles)

    def graph_of(self, ink: Polylines, cuts: Ints = _NO_CUTS) -> InkGraph:
        return InkGraph.of(ink, cuts, self.is_for_tracings)

    def look_of(self, features: Features) -> Floats:
        """Sum up a page in a vector that tells kinds of drawing apart."""
        nodes = autodiff.Tape(self.network).standardised("nodes.scale", features.nodes)
        return np.asarray(nodes.value.mean(axis=0))

    def usual_look(self, drawings: Sequence[Drawing]) -> Floats:
        graphs = (self.graph_of(Polylines.of(each.strokes)) for each in drawings[:50])
        return np.asarray(np.mean([self.look_of(geometric_features(g)) for g in graphs], axis=0))

    def suited_to(self, ink: Polylines, traced: bool) -> "InkModel":
        """Return this model or one within it, whichever is most at home with a page."""
        if self.earlier is None:
            return self.reader_of(traced)
        models, seen = self._readers(traced), {}
        for each in models:
            if each.is_for_tracings not in seen:
                graph = each.graph_of(ink)
                seen[each.is_for_tracings] = graph, geometric_features(graph)
        return min(models, key=lambda each: each._strangeness(*seen[each.is_for_tracings]))

    def _readers(self, traced: bool) -> list["InkModel"]:
        """List one for each kind of drawing that it has learned, the latest first."""
        return [self.reader_of(traced), *(self.earlier._readers(traced) if self.earlier else ())]

    def _strangeness(self, graph: InkGraph, features: Features) -> float:
        """Weigh how unlike its own drawings the page looks, and how unsure it is of the classes."""
        count = len(self.outputs)
        scores = first_round(autodiff.Tape(self.network), graph, features, count).scores.classes
        entropy = -(np.exp(scores) * scores).sum(axis=1).mean() / np.log(max(count, 2))
        return float(np.linalg.norm(self.look_of(features) - self.look) * (entropy + 0.01) ** 0.4)

    @staticmethod
    def from_bytes(data: bytes) -> "InkModel":
        with archive.unpacked(data, KIND) as (header, arrays):
            model = _read(header, arrays)
            model._check()
            return model

    def to_bytes(self) -> bytes:
        return archive.pack(KIND, *self._written(), self._format)

    @property
    def _format(self) -> int:
        if self.is_for_tracings or self.twin:
            return TRACINGS_FORMAT
        return self.earlier._format if self.earlier else FORMAT

    def digest(self) -> bytes:
        """Tell models apart, without the cost of compressing them."""
        header, arrays = self._written()
        return sha256(
            b"".join([repr(header).encode(), *(a.tobytes() for a in arrays.values())])
        ).digest()

    def _written(self) -> tuple[dict[str, Any], archive.Arrays]:
        earlier_header, earlier_arrays = self.earlier._written() if self.earlier else (None, {})
        twin_header, twin_arrays = self.twin._written() if self.twin else (None, {})
        header = {
            "outputs": self.outputs,
            "experience": self.experience,
            "curve": self.curve,
            "earlier": earlier_header,
            "notes": self.notes,
            "for tracings": self.is_for_tracings,
            "twin": twin_header,
            "roles": dict(self.roles),
        }
        parts = {
            "network": {name: each.astype(np.float16) for name, each in self.network.items()},
            "weights": vars(self.weights),
            "cuts": vars(self.cuts) if isinstance(self.cuts, Forest) else {},
            "corners": self.cuts.weights if isinstance(self.cuts, CornerNetwork) else {},
            "page": {"calibration": self.calibration, "look": self.look},
            "earlier": earlier_arrays,
            "twin": twin_arrays,
        }
        return header, archive.nest(parts)

    def _check(self) -> None:
        """The kernels check no bounds, and a model may come from any file."""
        other = InkModel.prior().reader_of(self.is_for_tracings)
        wanted = {
            name: (len(each), len(self.outputs)) if is_class_layer(name) else each.shape
            for name, each in other.network.items()
        } | {TIES: (min(len(self.outputs), MOST_TIED),) * 2}
        corners = self.cuts.weights.values() if isinstance(self.cuts, CornerNetwork) else ()
        numbers = [
            *self.network.values(),
            *corners,
            self.weights.vector,
            self.calibration,
            self.look,
        ]
        if not (
            wanted == {name: each.shape for name, each in self.network.items()}
            and self.weights.vector.shape == CrfWeights.trusting(len(BLOCKS)).vector.shape
            and (self.calibration.shape, self.look.shape) == ((2,), other.look.shape)
            and all(np.isfinite(each).all() for each in numbers)
        ):
            raise ValueError("the model's parts do not match")
        if self.cuts:
            bent = Polylines.of([Stroke(np.array([[0, 0], [1, 0], [1, 1.0]]))])
            plausible_cuts(self.cuts, bent, np.ones(1, np.int64))
        for inner in filter(None, (self.earlier, self.twin)):
            inner._check()


def _idle_parts(outputs: int) -> autodiff.Weights:
    """Return the weights that format 1 lacks, such that they change no answer until trained."""
    hidden = np.random.default_rng(0).normal(0, 0.06, (3 * NODE_WIDTH + 1, ARC_WIDTH))
    out = np.zeros((ARC_WIDTH + 1, 2))
    out[-1, 1] = 2 * SURE
    return {
        "candidates.in": hidden,
        "candidates.out": out,
        TIES: np.zeros((min(outputs, MOST_TIED),) * 2),
    }


def _read(header: Mapping[str, Any], arrays: archive.Arrays) -> InkModel:
    trees, corners, network = (
        archive.part(name, arrays) for name in ("cuts", "corners", "network")
    )
    network = _idle_parts(len(header["outputs"])) | network
    return InkModel(
        outputs=tuple(map(str, header["outputs"])),
        network={name: each.astype(np.float32, "C") for name, each in network.items()},
        weights=CrfWeights(**archive.part("weights", arrays)),
        calibration=arrays["page/calibration"],
        cuts=CornerNetwork(corners) if corners else Forest(**trees) if trees else None,
        look=arrays["page/look"],
        experience=int(header["experience"]),
        curve=tuple(map(float, header["curve"])),
        earlier=header["earlier"] and _read(header["earlier"], archive.part("earlier", arrays)),
        notes=_read_style(*header["notes"]) if header.get("notes") else None,
        is_for_tracings=bool(header.get("for tracings")),
        twin=_read(header["twin"], archive.part("twin", arrays)) if header.get("twin") else None,
        roles={str(name): Role(role) for name, role in header.get("roles", {}).items()},
    )


def _read_style(unit: str, class_name: object, everywhere: object) -> NoteStyle:
    return NoteStyle(Unit(unit), str(class_name), bool(everywhere))


@cache
def _built_in() -> InkModel:
    notes = NoteStyle(Unit.WORDS, "text")
    return replace(_shipped("flowchart.model"), notes=notes, twin=_shipped("sketch.model"))


@cache
def _prior() -> InkModel:
    notes, twin = NoteStyle(Unit.WORDS, UNCLASSED), _shipped("sketch.model").without_classes()
    return replace(_shipped("prior.model"), notes=notes, twin=twin)


@cache
def _shipped(name: str) -> InkModel:
    with archive.unpacked((files("inkapp.resources") / name).read_bytes(), KIND) as stored:
        return _read(*stored)
