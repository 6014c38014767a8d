"""Agents at play against people: in the browser, from Minecraft, and over gRPC."""
