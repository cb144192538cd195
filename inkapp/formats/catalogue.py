"""The names and titles of the formats that can be exported. Importing this loads nothing else."""

INK_FORMATS = {"inkml": "InkML", "jsonl": "JSON Lines"}
DIAGRAM_FORMATS = {
    "drawio": "draw.io",
    "excalidraw": "Excalidraw",
    "svg": "SVG",
    "mermaid": "Mermaid",
    "graphml": "GraphML",
}
PICTURE_FORMATS = {
    "coco": "COCO",
    "yolo": "YOLO polygons",
    "yolo-boxes": "YOLO boxes",
    "voc": "Pascal VOC",
    "labelme": "labelme",
    "masks": "Mask folder",
}
FORMATS = INK_FORMATS | DIAGRAM_FORMATS | PICTURE_FORMATS
