"""What can be typed. This module imports nothing slow, so that help and mistakes answer at once."""

import math
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from inkapp.formats.table import writable

USAGE_ERROR = 2

_DATASET = "a project, or a labelled file or folder in any format that can be imported"


class _Parser(ArgumentParser):
    """A parser whose errors are one line."""

    def error(self, message: str) -> NoReturn:
        self.exit(USAGE_ERROR, f"inkapp: {message}. See '{self.prog} --help'.\n")


class _ShowVersion(Action):
    """The action of `--version`, which looks that up only when it is asked for."""

    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib.metadata import version

        print(f"inkapp {version('inkapp')}")
        parser.exit()


def parse_arguments(words: Sequence[str]) -> Namespace:
    """Return the options of a `command`, or else None for it and the `path` for the window."""
    parser, commands = _command_parser()
    if words and (words[0] in commands or words[0].startswith("-")):
        options = parser.parse_args(words)
        if options.command == "segment" and not _names_an_object(options):
            commands["segment"].error("give --scribbles, --box or --click")
        return options
    path = Path(words[0]) if words else None
    if path and not path.exists():
        parser.error(f"{words[0]} is not a command, a file or a folder")
    if len(words) > 1:
        parser.error("the window opens one folder or file")
    return Namespace(command=None, path=path)


def _command_parser() -> tuple[ArgumentParser, dict[str, _Parser]]:
    parser = _Parser(
        prog="inkapp",
        usage="inkapp [PATH]\n       inkapp COMMAND ...",
        description="Annotate pen drawings and images by correcting a model's suggestions. "
        "With no command, open the window, on the folder or file PATH if one is given.",
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(
        title="commands", dest="command", metavar="COMMAND", prog="inkapp", required=True
    )

    def add_command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    label = add_command("label", "label ink or pictures with a model, and write its suggestions")
    _add_inputs(label)
    _add_output(label, "DIR", "the folder to write into")
    _add_model(label)
    _add_format(label, "<stem>.inkml for ink, or <stem>.png and classes.txt for pictures")
    _add_threshold(label)
    label.add_argument(
        "--notes",
        choices=("words", "lines"),
        help="take the ink for handwriting, and group it into words or lines",
    )
    label.add_argument(
        "--words",
        action="store_true",
        help="also read each text of a drawing, or each object of a picture",
    )

    train = add_command("train", "train a model on labelled ink or pictures")
    train.add_argument("datasets", nargs="+", type=Path, metavar="DATASET", help=_DATASET)
    _add_output(train, "FILE", "the model file to write")
    train.add_argument(
        "--task",
        choices=["objects", "regions", "sketches"],
        help="for pictures: to find separate objects, to give each pixel a class, or to label what "
        "trace finds; by default as the labels suggest, and regions for a mask folder or with "
        "--learner",
    )
    train.add_argument(
        "--from",
        dest="start",
        metavar="NAME|FILE",
        help="a model to build on, such as the built-in flowchart; its training data is not needed",
    )
    train.add_argument(
        "--learner",
        choices=["likelihood", "perceptron", "ssvm"],
        help="for ink and regions, how the weights are learned; by default, the best for the job",
    )
    _add_engine(train, None)
    _add_unreviewed(train)

    evaluate = add_command("evaluate", "measure a model against labelled ink or pictures")
    evaluate.add_argument("datasets", nargs="+", type=Path, metavar="DATASET", help=_DATASET)
    _add_model(evaluate)
    _add_threshold(evaluate)
    _add_unreviewed(evaluate)
    evaluate.add_argument("--json", action="store_true", help="print one JSON object")

    check = add_command("check", "list the labels that may be wrong, missing or badly grouped")
    check.add_argument("dataset", type=Path, metavar="DATASET", help=_DATASET)
    check.add_argument("--json", action="store_true", help="print one JSON object")

    compare = add_command("compare", "measure how far two datasets agree on the items they share")
    compare.add_argument("first", type=Path, metavar="A", help=_DATASET)
    compare.add_argument("second", type=Path, metavar="B", help="another, or a model's predictions")
    _add_unreviewed(compare)
    compare.add_argument("--json", action="store_true", help="print one JSON object")

    stats = add_command("stats", "count a dataset's items and objects, and list its duplicates")
    stats.add_argument("dataset", type=Path, metavar="DATASET", help=_DATASET)
    stats.add_argument("--json", action="store_true", help="print one JSON object")
    stats.add_argument(
        "--no-duplicates",
        dest="duplicates",
        action="store_false",
        help="do not look for duplicates, which at first reads every picture",
    )

    bring = add_command("import", "add ink, pictures and their labels to a project")
    bring.add_argument("project", type=Path, metavar="PROJECT", help="its folder, which may be new")
    bring.add_argument(
        "sources", nargs="+", type=Path, metavar="SOURCE", help="a file or folder, in any format"
    )
    bring.add_argument(
        "--classes", action="store_true", help="the sources are projects: take only their classes"
    )

    export = add_command("export", "write the accepted items of a dataset in some format")
    export.add_argument("dataset", type=Path, metavar="DATASET", help=_DATASET)
    export.add_argument("--format", required=True, choices=writable(), help="the format to write")
    _add_output(export, "DIR", "the folder to write into")
    export.add_argument(
        "--split",
        type=_shares,
        metavar="TRAIN,VAL[,TEST]",
        help="shares such as 80,10,10, instead of the subsets that the items have; a writer or "
        "subfolder stays together",
    )
    export.add_argument("--by-item", action="store_true", help="split with no regard to those")
    _add_seed(export, "the same seed gives the same split")
    _add_unreviewed(export)
    export.add_argument(
        "--keep-metadata",
        action="store_true",
        help="leave GPS position, author and the like in the pictures",
    )
    export.add_argument(
        "--authors", action="store_true", help="say who made each label and when, as attributes"
    )

    _add_team_commands(add_command)

    segment = add_command("segment", "cut a picture into classes from scribbles, a box or clicks")
    segment.add_argument("image", type=Path, metavar="IMAGE", help="JPEG, PNG, TIFF, WebP or BMP")
    _add_prompts(segment)
    _add_output(segment, "MASK.png", "the mask to write, with class ids as palette indices")
    _add_engine(segment, "auto")

    denoise = add_command("denoise", "separate ink from paper in scans and photographs")
    _add_inputs(denoise)
    _add_output(denoise, "DIR", "the folder for <stem>.png, with black ink on white")

    trace = add_command("trace", "turn pictures of sketches into labelled ink")
    _add_inputs(trace)
    _add_output(trace, "DIR", "the folder to write into")
    _add_model(trace)
    _add_format(trace, "<stem>.inkml")

    fit = add_command("fit", "fit an unknown number of shapes to points")
    fit.add_argument("points", type=Path, metavar="POINTS.csv", help="x, y; or x1, y1, x2, y2")
    fit.add_argument(
        "--shape", required=True, choices=["line", "circle", "homography"], help="what to fit"
    )
    _add_seed(fit, "the same seed gives the same fit")
    _add_output(fit, "OUT.csv", "the points again, with a label that is 0 for an outlier")

    launcher = add_command("launcher", "add inkapp to your applications, with its icon")
    launcher.add_argument("--remove", action="store_true", help="take it away again")

    for batch in label, evaluate, export, denoise, trace:
        batch.add_argument(
            "--scheduler", metavar="ADDRESS", help="run on the Dask cluster with this scheduler"
        )
    parser.set_defaults(scheduler=None)
    return parser, commands.choices


def _add_team_commands(add_command: Callable[[str, str], ArgumentParser]) -> None:
    out = add_command("hand-out", "share items among people, as one file each")
    back = add_command("hand-back", "write a project as one file, for its owner to merge")
    merge = add_command("merge", "take in the work in colleagues' files or copies of a project")
    for command in out, back, merge:
        command.add_argument("project", type=Path, metavar="PROJECT", help="its folder")
    out.add_argument("people", nargs="+", metavar="NAME", help="each gets NAME.inkapp")
    _add_output(out, "DIR", "the folder to write into")
    out.add_argument(
        "--items",
        nargs="+",
        metavar="PATTERN",
        help="items by name or folder, such as 'cats/*.jpg'; by default, those still to review",
    )
    out.add_argument(
        "--overlap",
        type=_percentage,
        default=0,
        metavar="PERCENT",
        help="the share of the items that go to two people",
    )
    _add_output(back, "FILE.inkapp", "the file to write")
    back.add_argument("--author", default="", metavar="NAME", help="sign your unsigned labels")
    merge.add_argument(
        "others",
        nargs="+",
        type=Path,
        metavar="OTHER",
        help="a .inkapp file, or a project's folder",
    )
    merge.add_argument("--keep", choices=["mine", "theirs"], help="settle every conflict this way")


def _percentage(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (share := float(text.removesuffix("%"))) <= 100:
            return share
    raise ArgumentTypeError(f"{text!r} is not a percentage from 0 to 100")


def _add_inputs(command: ArgumentParser) -> None:
    command.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="a file or folder")


def _add_unreviewed(command: ArgumentParser) -> None:
    command.add_argument(
        "--unreviewed", action="store_true", help="add suggestions, and items that await review"
    )


def _add_format(command: ArgumentParser, default: str) -> None:
    command.add_argument(
        "--format",
        choices=writable(),
        metavar="FORMAT",
        help=f"one of %(choices)s; without it, {default}",
    )


def _add_threshold(command: ArgumentParser) -> None:
    command.add_argument(
        "--threshold",
        type=_confidence,
        metavar="P",
        help="for a model of objects, the least confidence to suggest, from 0 to 1",
    )


def _confidence(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    raise ArgumentTypeError(f"{text!r} is not a number from 0 to 1")


def _add_seed(command: ArgumentParser, meaning: str) -> None:
    command.add_argument("--seed", type=_whole_number, default=0, metavar="N", help=meaning)


def _whole_number(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def _add_engine(command: ArgumentParser, default: str | None) -> None:
    command.add_argument(
        "--engine",
        choices=["auto", "classic", "neural"],
        default=default,
        help="for pictures; auto (the default) is neural if installed, or else classic",
    )


def _add_prompts(command: ArgumentParser) -> None:
    prompts = command.add_argument_group(
        "prompts", "Give one or more. X and Y count pixels of the upright picture from top left."
    )
    prompts.add_argument(
        "--scribbles", type=Path, metavar="PNG", help="class ids, with 255 where unmarked"
    )
    prompts.add_argument(
        "--box",
        type=lambda text: _pixels(text, 4),
        metavar="X0,Y0,X1,Y1",
        help="a box around the object; X1 and Y1 are just outside it",
    )
    # Both go into one list, because the order of clicks matters.
    for flag, read, meaning in (
        ("--click", lambda text: (*_pixels(text, 2), 1), "a pixel of the object"),
        ("--exclude", lambda text: (*_pixels(text, 2), 0), "a pixel of the background"),
    ):
        prompts.add_argument(
            flag,
            dest="clicks",
            action="append",
            type=read,
            metavar="X,Y",
            help=f"{meaning}; may be repeated",
        )
    prompts.add_argument(
        "--reading",
        type=int,
        choices=range(1, 10),
        default=1,
        metavar="N",
        help="take the Nth likeliest mask for the box or the first click, with the neural engine",
    )


def _shares(text: str) -> tuple[float, ...]:
    with suppress(ValueError):
        shares = tuple(map(float, text.split(",")))
        if len(shares) in (2, 3) and min(shares) >= 0 and 0 < sum(shares) < math.inf:
            return shares
    raise ArgumentTypeError(f"{text!r} is not two or three shares, such as 80,10,10")


def _pixels(text: str, count: int) -> tuple[int, ...]:
    with suppress(ValueError):
        numbers = tuple(map(int, text.split(",")))
        if len(numbers) == count:
            return numbers
    raise ArgumentTypeError(f"{text!r} is not {count} whole numbers with commas between")


def _names_an_object(options: Namespace) -> bool:
    included = any(class_id for _, _, class_id in options.clicks or ())
    return bool(options.scribbles or options.box or included)


def _add_output(command: ArgumentParser, metavar: str, meaning: str) -> None:
    command.add_argument("-o", "--output", required=True, type=Path, metavar=metavar, help=meaning)


def _add_model(command: ArgumentParser) -> None:
    command.add_argument(
        "--model",
        default="flowchart",
        metavar="NAME|FILE",
        help="a file from 'inkapp train', or the built-in %(default)s (the default)",
    )
