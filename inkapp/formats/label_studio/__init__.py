"""Label Studio's JSON: a task for each picture, with annotations and predictions."""
