"""First-person frames from a client's view."""
