"""The XML that CVAT calls "CVAT for images 1.1"."""
