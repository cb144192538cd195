"""COCO's results: a bare list of a model's predictions, which names pictures only by their ids."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from inkapp.errors import InkappError
from inkapp.formats.annotations import reading
from inkapp.formats.coco.document import SCORE, id_key, load_json
from inkapp.formats.files import natural_order
from inkapp.formats.review import UNKNOWN_CONFIDENCE, UNREVIEWED

Document = dict[str, Any]


def are_results(document: Any) -> bool:
    first = document[0] if isinstance(document, list) and document else None
    return isinstance(first, dict) and {"image_id", "category_id"} <= first.keys()


def as_instances(file: Path, results: list[Document]) -> tuple[Path, Document]:
    """Join results to the file beside them that lists their pictures, and return that file too."""
    ids = {id_key(each["image_id"]) for each in results}
    listings = list(_listings(file, ids))
    if not listings:
        raise InkappError(
            "it holds results, but no file beside it lists their pictures. "
            "Put the COCO file that they were made for there."
        )
    (listing, document, names), *others = listings
    if rival := next((path for path, _, its_names in others if its_names != names), None):
        raise InkappError(
            f"its results may be for {listing.name} or for {rival.name}. "
            "Put it in a folder with only the right one."
        )
    used = dict.fromkeys(id_key(each["category_id"]) for each in results)
    return listing, {
        **document,
        "images": [{**image, UNREVIEWED: True} for image in document["images"]],
        "categories": document.get("categories") or [{"id": key, "name": key} for key in used],
        "annotations": [{SCORE: UNKNOWN_CONFIDENCE, **each} for each in results],
    }


def _listings(file: Path, ids: set[str]) -> Iterator[tuple[Path, Document, dict[str, str]]]:
    """Yield the files that list all these pictures, each with the names that it gives them."""
    for path in sorted(file.parent.glob("*.[jJ][sS][oO][nN]"), key=natural_order):
        if path != file and not reading.read_head(path).lstrip().startswith(b"["):
            with suppress(InkappError), reading.naming(path):
                document = load_json(path)
                names = {id_key(image["id"]): image["file_name"] for image in document["images"]}
                yield path, document, {key: names[key] for key in ids}
