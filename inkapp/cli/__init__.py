"""The command line: argument parsing and progress bars."""
