"""Sumo: knock the other player off a round platform."""
