"""What the formats of labelled pictures share."""
