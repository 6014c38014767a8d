"""Networks, action distributions and the agent file. PyTorch starts here."""
