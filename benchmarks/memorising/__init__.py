"""Time to the first perfect recall: `hcp.memorise` against tuned peers."""
