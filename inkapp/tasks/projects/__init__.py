"""Opening projects, and keeping them in step with their folders."""
