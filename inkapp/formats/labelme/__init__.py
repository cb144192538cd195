"""The JSON of labelme and of X-AnyLabeling: one file a picture."""
