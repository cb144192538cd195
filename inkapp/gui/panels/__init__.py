"""The widgets around the canvas. Each is handed what it shows, and follows it."""
