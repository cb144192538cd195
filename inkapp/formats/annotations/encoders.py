"""The annotation formats for pictures: labelme, COCO, YOLO, Pascal VOC and mask folders."""

from inkapp.formats.coco import writer
from inkapp.formats.exchange import Encoder, LabelledPicture
from inkapp.formats.labelme import writer as labelme_writer
from inkapp.formats.masks import sets
from inkapp.formats.voc import writer as voc_writer
from inkapp.formats.yolo import writer as yolo_writer

_ENCODERS = {
    "coco": Encoder(writer.encode, writer.index),
    "yolo": Encoder(yolo_writer.encode_polygons, yolo_writer.index),
    "yolo-boxes": Encoder(yolo_writer.encode_boxes, yolo_writer.index),
    "voc": Encoder(voc_writer.encode, voc_writer.index),
    "labelme": Encoder(labelme_writer.encode, labelme_writer.index),
    "masks": Encoder(sets.encode, sets.index),
}


def picture_encoder(format_name: str) -> Encoder[LabelledPicture]:
    """Return the writer of one of the catalogue's `PICTURE_FORMATS`."""
    return _ENCODERS[format_name]
