"""Writers of tidy, connected diagrams."""
