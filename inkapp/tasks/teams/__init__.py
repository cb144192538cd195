"""Working as a team with no server: handing out items, merging them back, and their conflicts."""
