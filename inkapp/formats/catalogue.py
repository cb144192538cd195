"""The names and titles of the formats that can be exported. Importing this loads nothing else."""

INK_FORMATS = {"inkml": "InkML"}
DIAGRAM_FORMATS = {
    "drawio": "draw.io",
    "excalidraw": "Excalidraw",
    "svg": "SVG",
    "mermaid": "Mermaid",
    "graphml": "GraphML",
}
FORMATS = INK_FORMATS | DIAGRAM_FORMATS
