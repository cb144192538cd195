"""Structured prediction: conditional random fields, and learners for their weights."""
