"""Evidence about a crowd: agreement, evaluation against gold, and flags on workers."""
