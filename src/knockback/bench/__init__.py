"""Speed on this machine, beside peers timed in the same run."""
