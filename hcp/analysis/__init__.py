"""Statistics: from losses and recalls to verdicts."""
