"""Running a command over many files, of which a few may be bad."""
