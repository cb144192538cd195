"""Pascal VOC: boxes in XML, with masks of classes and of instances."""
