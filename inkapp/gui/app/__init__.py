"""The application: its window, and what an open project puts in it."""
