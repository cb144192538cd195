"""Learning an ink model from labelled drawings: in full, or in a quick step."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from inkapp.arrays import Bools
from inkapp.errors import InkappError
from inkapp.ink.handwriting.notes import style_of
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.recogniser import Recogniser
from inkapp.ink.strokes import Drawing, is_traced
from inkapp.ink.train.augmentation import MOST_STROKES, retrace
from inkapp.ink.train.batches import batch_of, batch_size
from inkapp.ink.train.calibration import calibrate_on, usual_calibration
from inkapp.ink.train.cuts import fit_cuts
from inkapp.ink.train.sgd import CLASS_RATE, PageSampler, fit_network, with_classes_of
from inkapp.progress import Progress, silent, stage

LEARNER = "likelihood"
RATE, QUICK_RATE = 1.5e-3, 7e-4

STEPS_A_DRAWING = 150
FULL_EFFORT, ROUGH_EFFORT, QUICK_EFFORT = 1_500_000, 150_000, 21_000
"""The most work, in strokes. Each step also costs as much as `_OVERHEAD` strokes."""

TRACED = 0.25
"""The share of steps spent on pages traced from pictures, once there are drawings to spare."""

_FEWEST_TO_TRACE, _MOST_TRACED = 30, 300
_STEPS_A_TRACING = 2
_OVERHEAD = 100
_MOST_TRIED = 100


def fit(
    drawings: Sequence[Drawing],
    progress: Progress = silent,
    start: InkModel | None = None,
    learner: str | None = LEARNER,
    *,
    quick: bool = False,
) -> InkModel:
    """Train the network through the partition model, or with no `learner`, apart from it.

    One drawing is enough. It starts from the prior, or builds on `start` without forgetting it.
    A `quick` fit takes a tenth of the effort.
    """
    drawings = _labelled(drawings)
    if start and start.twin and start.knows(drawings):
        return _with_twin(start, drawings, partial(fit, learner=learner, quick=quick), progress)
    model = _prepared(start or InkModel.prior(), drawings)
    competing = _competing(model, drawings, start, drawings)
    plasticity = _plasticity(model, len(drawings))
    has_new_class = not start or model.outputs != start.outputs
    class_rate = CLASS_RATE * (1 if has_new_class else plasticity)
    cuts = fit_cuts(drawings, stage(progress, 0, 0.03)) or model.cuts
    count = model.experience + len(drawings)
    calibration = model.calibration if model.is_for_tracings else usual_calibration(count)
    model = replace(model, cuts=cuts, experience=count, calibration=calibration)
    traced = {} if quick else _retraced(drawings, stage(progress, 0.03, 0.08))
    if quick:
        steps = min(STEPS_A_DRAWING * len(drawings), _steps(ROUGH_EFFORT, drawings))
    else:
        affordable = _steps(FULL_EFFORT, [*drawings, *traced.values()])
        steps = min(
            STEPS_A_DRAWING * (len(drawings) + 1), affordable - _STEPS_A_TRACING * len(traced)
        )
    sampler, learning = _mixed(drawings, traced, competing), stage(progress, 0.08, 1)
    return fit_network(model, sampler, steps, RATE * plasticity, learner, learning, class_rate)


def update(
    model: InkModel | None,
    new: Sequence[Drawing],
    earlier: Sequence[Drawing] = (),
    progress: Progress = silent,
) -> InkModel:
    """Learn new drawings in a second or two, while replaying some of the `earlier` ones.

    Until then the new drawings are unseen, so they first adjust the model's confidence.
    """
    new = _labelled(new)
    if model and model.twin and model.knows(new):
        return _with_twin(
            model, new, lambda own, p, start: update(start, own, earlier, p), progress
        )
    random = np.random.default_rng(len(earlier))
    replayed = [earlier[index] for index in random.permutation(len(earlier))[:40].tolist()]
    replayed = [drawing for drawing in replayed if drawing.symbols]
    model = model or InkModel.prior()
    if model.knows(new) and not model.is_for_tracings:
        model = calibrate_on(model, new, freedom=0.25)
    start, model = model, _prepared(model, new + replayed)
    rate = QUICK_RATE * _plasticity(model, len(new) + len(earlier))
    model = replace(model, experience=model.experience + len(new))
    pages = replayed + new * max(1, len(replayed) // (4 * len(new)))
    sampler = _any_of(pages, _competing(model, pages, start, new))
    return fit_network(model, sampler, _steps(QUICK_EFFORT, pages), rate, LEARNER, progress)


def _competing(
    model: InkModel, pages: Sequence[Drawing], start: InkModel | None, new: Sequence[Drawing]
) -> Bools:
    """Leave out the outputs that no page has, and that `start` suggests for nothing `new`.

    They would only ever lose, and two pages without a class would be enough to forget it.
    """
    met = {symbol.class_name for each in pages for symbol in each.symbols}
    if start and not met.issuperset(model.outputs) and start.knows(new):
        found = (Recogniser(start).predict(each.strokes) for each in new[:_MOST_TRIED])
        met |= {symbol.class_name for each in found for symbol in each.symbols}
    return np.isin(model.outputs, [*met])


def _with_twin(
    model: InkModel,
    drawings: Sequence[Drawing],
    learn: Callable[[Sequence[Drawing], Progress, InkModel], InkModel],
    progress: Progress,
) -> InkModel:
    """Teach the tracings to a model's twin, and the rest to itself."""
    assert model.twin
    traced = [each for each in drawings if is_traced(each.strokes)]
    drawn = [each for each in drawings if not is_traced(each.strokes)]
    share, twin = len(traced) / len(drawings), model.twin
    if traced:
        twin = learn(traced, stage(progress, 0, share), twin)
    if drawn:
        model = learn(drawn, stage(progress, share, 1), replace(model, twin=None))
    return replace(model, twin=twin)


def _labelled(drawings: Sequence[Drawing]) -> list[Drawing]:
    labelled = [drawing for drawing in drawings if drawing.symbols]
    if not labelled:
        raise InkappError("There is no labelled ink to learn from. Label a drawing first.")
    return labelled


def _prepared(start: InkModel, drawings: Sequence[Drawing]) -> InkModel:
    """Add the drawings' classes. For another kind of drawing, set `start` aside as it is.

    The prior then takes its place, as a network that is fitted to one kind learns another badly.
    """
    if start.knows(drawings):
        return with_classes_of(replace(start, notes=style_of(drawings, start.notes)), drawings)
    base, earlier = (start, None) if start.only_groups else (InkModel.prior(), start)
    base = base.reader_of(2 * sum(is_traced(each.strokes) for each in drawings) > len(drawings))
    look = base.usual_look(drawings)
    fresh = replace(base, look=look, cuts=None, experience=0, curve=(), earlier=earlier, twin=None)
    return with_classes_of(replace(fresh, notes=style_of(drawings, None)), drawings, keep=False)


def _plasticity(model: InkModel, at_hand: int) -> float:
    """Learn gently where most of what the model knows comes from drawings that are not at hand."""
    return float(min(1, at_hand / max(1, model.experience)) ** 0.4)


def _steps(effort: int, drawings: Sequence[Drawing]) -> int:
    strokes = np.mean([min(len(drawing.strokes), MOST_STROKES) for drawing in drawings])
    return int(effort / (batch_size(drawings) * strokes + _OVERHEAD))


def _any_of(drawings: Sequence[Drawing], competing: Bools | None = None) -> PageSampler:
    size = batch_size(drawings)
    return lambda random: (batch_of(drawings, size, random), competing)


def _retraced(drawings: Sequence[Drawing], progress: Progress) -> dict[Drawing, Drawing]:
    """Trace each drawing once, since that costs as much as several steps."""
    drawings = [each for each in drawings if not is_traced(each.strokes)]
    if len(drawings) < _FEWEST_TO_TRACE:
        return {}
    random, traced = np.random.default_rng(0), {}
    chosen = random.permutation(len(drawings))[:_MOST_TRACED].tolist()
    for done, index in enumerate(chosen):
        progress(done / len(chosen), "Preparing")
        if (page := retrace(drawings[index], random)).symbols:
            traced[drawings[index]] = page
    return traced


def _mixed(
    drawings: Sequence[Drawing], traced: Mapping[Drawing, Drawing], competing: Bools
) -> PageSampler:
    """Pick any of the drawings, now and then as it was traced."""
    pages = [traced[drawing] for drawing in drawings if drawing in traced]
    if not pages:
        return _any_of(drawings, competing)
    of_pictures, of_pens = _any_of(pages, competing), _any_of(drawings, competing)
    return lambda random: (of_pictures if random.random() < TRACED else of_pens)(random)
