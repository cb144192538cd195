"""The loss of a whole labelled partition, by which the network is trained through the CRF.

Its gradient in each score is what some rival chooses, less what the truth does. For the likelihood
the rival is the junction tree's marginals. For the perceptron it is the best partition, and for the
SVM the best once every mistake has been rewarded.
"""

from typing import NamedTuple

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.inference.partitions.constrained import find_pairs, prune_labels
from inkapp.inference.partitions.junction_tree import SAME_PART, JunctionTree, Partition, Ties
from inkapp.inference.partitions.triangulation import triangulate
from inkapp.ink.graph.neighbours import InkGraph
from inkapp.ink.graph.truth import UNKNOWN
from inkapp.ink.recognise.crf import CrfFeatures, CrfWeights
from inkapp.ink.recognise.network import JOIN_LIMIT, Scores

MARGIN = 2.0
"""The SVM's reward for each wrong class, join or cut."""

RIVAL_LABELS = 3
"""How many classes of a node compete with its true one."""

_CASES = np.eye(3)


class Gradient(NamedTuple):
    """The gradient in the (n, classes) log probabilities, the (m,) join logits and the ties."""

    classes: Floats
    joins: Floats
    ties: Floats


def partition_gradient(
    graph: InkGraph, scores: Scores, ties: Floats, truth: Partition, learner: str
) -> Gradient:
    """Unlabelled ink is left with one class and no edges, so it has no say."""
    features, weights = CrfFeatures(graph, [scores]), CrfWeights.trusting(1)
    known, (count, classes) = truth.labels != UNKNOWN, scores.classes.shape
    allowed = prune_labels(scores.classes, features.allowed, RIVAL_LABELS) & known[:, None]
    allowed[np.arange(count), truth.labels] = True
    offered = known[features.edges].all(axis=1)
    tree = JunctionTree(triangulate(count, features.edges[offered]), allowed)
    edges = tree.edges
    tied = Ties(ties, np.append(features.contacts, 0)[find_pairs(features.edges, edges)])
    unary, pairwise = features.unary @ weights.unary, features.pairwise(edges) @ weights.pairwise

    def choices(partition: Partition) -> tuple[Floats, Floats, Floats]:
        labels = np.equal.outer(partition.labels % classes, np.arange(classes)).astype(float)
        return labels, _CASES[partition.cases(edges)], partition.tied(edges, tied)

    true = choices(truth)
    if learner == "likelihood":
        marginals = tree.marginals(unary, pairwise, tied)
        rival = marginals.labels, marginals.cases, marginals.tied
    else:
        margin = MARGIN * (learner == "ssvm")
        wrong = np.abs(true[1][:, [SAME_PART]] - _CASES[SAME_PART])
        rival = choices(
            tree.most_probable(unary - margin * true[0], pairwise + margin * wrong, tied)
        )
    labels, cases, pairs = (ours - theirs for ours, theirs in zip(rival, true, strict=True))
    joins = _by_pair(graph, edges, cases[:, SAME_PART])
    # A score at its limit would be pushed for ever, and Adam makes much of so steady a push.
    is_spent = (np.abs(scores.joins) >= JOIN_LIMIT) & (joins * scores.joins < 0)
    return Gradient(labels, np.where(is_spent, 0, joins), pairs)


def _by_pair(graph: InkGraph, edges: Ints, values: Floats) -> Floats:
    """Fill-in has no score of the network's, and a pair that the tree dropped has no gradient."""
    return np.append(values, 0)[find_pairs(edges, graph.pairs)]
