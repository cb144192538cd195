"""YOLO's text files of boxes, polygons, rotated boxes or poses."""
