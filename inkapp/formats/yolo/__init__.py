"""YOLO's text files of boxes or polygons."""
