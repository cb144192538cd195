"""Pure functions from one page to the next, for `Project.save`."""
