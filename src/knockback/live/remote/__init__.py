"""Environments over gRPC, for a learner in another process, language or machine."""
