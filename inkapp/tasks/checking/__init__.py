"""Looking for mistakes among a project's labels."""
