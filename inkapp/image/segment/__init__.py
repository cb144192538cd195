"""Interactive segmentation from scribbles, boxes and clicks."""
