"""The live ladder: checking uploads, and playing the matches that new versions need."""
