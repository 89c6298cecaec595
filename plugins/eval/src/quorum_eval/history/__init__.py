"""`quorum eval --history`: what a review would have caught in a repository's past."""
