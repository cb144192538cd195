"""Learners that fit weights and trees to labelled examples."""
