"""The games, a folder each, and the small contract that they share."""
