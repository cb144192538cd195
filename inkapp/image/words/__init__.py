"""Reading words from pixels. Only `recogniser` needs the extra `words`, once it loads a model."""
