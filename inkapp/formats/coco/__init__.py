"""COCO's JSON of instances, and its lists of results."""
