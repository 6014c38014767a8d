"""What is kept of live games."""
