"""Teams in the window: handing out, merging, conflicts and comparisons."""
