"""The editor of drawings: its layers, tools and suggestions."""
