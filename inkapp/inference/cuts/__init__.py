"""Graph cuts: maximum flow, expansion and swap moves, and roof duality."""
