"""Runs a command and prints its outcome. Each imports its own task, as the engine loads slowly."""

from argparse import Namespace
from contextlib import nullcontext

from inkapp.cli import teams
from inkapp.cli.terminal import (
    discard_output,
    escape_unprintable,
    is_broken_pipe,
    print_error,
    printed_warnings,
    progress_bar,
)
from inkapp.errors import InkappError
from inkapp.tasks.batch.parallel import on_cluster
from inkapp.tasks.batch.running import BatchError, Report, counted

SUCCESS, FAILURE, INTERRUPTED, UNREAD = 0, 1, 130, 141


def run_command(options: Namespace) -> int:
    """Return the exit status, which is a failure if even one file of a batch was bad."""
    escape_unprintable()
    try:
        with printed_warnings():
            status = _run(options)
        print(end="", flush=True)
    except OSError as error:
        if not is_broken_pipe(error):
            raise
        discard_output()
        return UNREAD
    return status


def _run(options: Namespace) -> int:
    commands = {
        "label": _label,
        "train": _train,
        "evaluate": _evaluate,
        "check": _check,
        "compare": _compare,
        "stats": _stats,
        "import": _import,
        "export": _export,
        "hand-out": teams.hand_out,
        "hand-back": teams.hand_back,
        "merge": teams.merge,
        "segment": _segment,
        "denoise": _denoise,
        "trace": _trace,
        "fit": _fit,
        "launcher": _launcher,
    }
    try:
        with on_cluster(options.scheduler) if options.scheduler else nullcontext():
            problems = commands[options.command](options).problems
    except BatchError as error:
        problems = error.problems
    except (InkappError, OSError) as error:
        if is_broken_pipe(error):
            raise
        problems = (str(error),)
    except KeyboardInterrupt:
        print_error("Interrupted. Every file written so far is whole.")
        return INTERRUPTED
    for problem in problems:
        print_error(problem)
    return FAILURE if problems else SUCCESS


def _label(options: Namespace) -> Report:
    from inkapp.models.predictor import load_model
    from inkapp.tasks.labelling import label

    with progress_bar() as progress:
        report = label(
            options.inputs,
            options.output,
            load_model(options.model),
            progress,
            format_name=options.format,
            threshold=options.threshold,
            notes=options.notes,
            words=options.words,
        )
    print(f"Labelled {report.summary(f' into {options.output}')}")
    return report


def _train(options: Namespace) -> Report:
    from inkapp.models.estimator import FitOptions
    from inkapp.models.predictor import load_model
    from inkapp.project.models import ModelRole
    from inkapp.tasks.training import train_to_file

    tasks = {**{role.value: role for role in ModelRole}, "sketches": ModelRole.SYMBOLS}
    with progress_bar() as progress:
        report = train_to_file(
            options.datasets,
            options.output,
            FitOptions(options.engine, options.learner),
            progress,
            start=load_model(options.start) if options.start else None,
            role=tasks.get(options.task),
            unreviewed=options.unreviewed,
        )
    print(f"Trained {options.output} on {report.summary()}")
    return report


def _evaluate(options: Namespace) -> Report:
    from inkapp.cli.scores import as_json, as_lines
    from inkapp.models.predictor import load_model
    from inkapp.tasks.evaluating import evaluate

    with progress_bar() as progress:
        measures, report = evaluate(
            options.datasets,
            load_model(options.model),
            progress,
            unreviewed=options.unreviewed,
            threshold=options.threshold,
        )
    if options.json:
        print(as_json(measures, report))
    else:
        print(f"Evaluated {report.summary()}", *as_lines(measures), sep="\n")
    return report


def _check(options: Namespace) -> Report:
    from inkapp.cli.findings import as_json, as_lines
    from inkapp.tasks.checking.datasets import check_path

    with progress_bar() as progress:
        checked = check_path(options.dataset, progress)
    print(as_json(checked) if options.json else "\n".join(as_lines(checked)))
    return checked.report


def _compare(options: Namespace) -> Report:
    from inkapp.cli.comparison import as_json, as_lines
    from inkapp.tasks.comparing.datasets import compare_paths

    with progress_bar() as progress:
        found = compare_paths(
            options.first, options.second, progress, unreviewed=options.unreviewed
        )
    print(as_json(found) if options.json else "\n".join(as_lines(found)))
    return Report(found.items, left_out=0, problems=found.problems)


def _stats(options: Namespace) -> Report:
    from inkapp.cli.statistics import as_json, as_lines
    from inkapp.tasks.statistics.datasets import overview

    with progress_bar() as progress:
        found = overview(options.dataset, progress, duplicates=options.duplicates)
    print(as_json(found) if options.json else "\n".join(as_lines(found)))
    return Report(found.statistics.census.items.total(), left_out=0, problems=found.problems)


def _import(options: Namespace) -> Report:
    from inkapp.tasks.importing import import_to_folder

    with progress_bar() as progress:
        report = import_to_folder(
            options.project, options.sources, progress, only_classes=options.classes
        )
    print(f"Imported {report.summary(f' into {options.project}')}")
    return report


def _export(options: Namespace) -> Report:
    from inkapp.tasks.export.job import Export
    from inkapp.tasks.export.splits import Split

    split = options.split and Split(options.split, options.seed, options.by_item)
    export = Export(
        options.format,
        options.output,
        split,
        options.unreviewed,
        options.keep_metadata,
        authors=options.authors,
    )
    with progress_bar() as progress:
        report = export.of_path(options.dataset, progress)
    print(f"Exported {report.summary(f' to {options.output}')}")
    return report


def _segment(options: Namespace) -> Report:
    from inkapp.tasks.segmenting import segment_file

    with progress_bar() as progress:
        segment_file(
            options.image,
            options.output,
            scribbles=options.scribbles,
            box=options.box,
            clicks=options.clicks,
            reading=options.reading - 1,
            engine=options.engine,
            progress=progress,
        )
    print(f"Segmented {options.image} into {options.output}.")
    return Report(done=1, left_out=0, problems=())


def _denoise(options: Namespace) -> Report:
    from inkapp.tasks.denoising import denoise

    with progress_bar() as progress:
        report = denoise(options.inputs, options.output, progress)
    print(f"Cleaned {report.summary(f' into {options.output}')}")
    return report


def _trace(options: Namespace) -> Report:
    from inkapp.models.predictor import load_model
    from inkapp.tasks.tracing import trace

    with progress_bar() as progress:
        predictor = load_model(options.model)
        report = trace(
            options.inputs, options.output, predictor, progress, format_name=options.format
        )
    print(f"Traced {report.summary(f' into {options.output}')}")
    return report


def _fit(options: Namespace) -> Report:
    from inkapp.tasks.fitting import fit_file

    with progress_bar() as progress:
        fit = fit_file(
            options.points, options.shape, options.output, seed=options.seed, progress=progress
        )
    found, outliers = counted(len(fit.shapes), "shape"), counted((fit.labels == 0).sum(), "outlier")
    print(f"Wrote {options.output}: {found} and {outliers}.")
    return Report(done=1, left_out=0, problems=())


def _launcher(options: Namespace) -> Report:
    from inkapp.tasks.launcher import add_launcher, remove_launcher

    print(remove_launcher() if options.remove else add_launcher())
    return Report(done=1, left_out=0, problems=())
