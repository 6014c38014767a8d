"""Matches, ratings, reports and video."""
