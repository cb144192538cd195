"""The annotation formats for pictures: labelme, COCO, YOLO, Pascal VOC and mask folders."""

from inkapp.formats.annotations import (
    coco_writer,
    labelme_writer,
    mask_sets,
    voc_writer,
    yolo_writer,
)
from inkapp.formats.annotations.finding import find_annotations
from inkapp.formats.annotations.tree import is_mask
from inkapp.formats.exchange import Encoder, LabelledPicture

__all__ = ["find_annotations", "is_mask", "picture_encoder"]

_ENCODERS = {
    "coco": Encoder(coco_writer.encode, coco_writer.index),
    "yolo": Encoder(yolo_writer.encode_polygons, yolo_writer.index),
    "yolo-boxes": Encoder(yolo_writer.encode_boxes, yolo_writer.index),
    "voc": Encoder(voc_writer.encode, voc_writer.index),
    "labelme": Encoder(labelme_writer.encode, labelme_writer.index),
    "masks": Encoder(mask_sets.encode, mask_sets.index),
}


def picture_encoder(format_name: str) -> Encoder[LabelledPicture]:
    """Return the writer of one of the catalogue's `PICTURE_FORMATS`."""
    return _ENCODERS[format_name]
