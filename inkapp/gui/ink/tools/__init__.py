"""The tools that draw, erase, select, cut and link ink."""
