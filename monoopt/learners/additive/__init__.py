"""Rules and ramps that add up to a score, fitted under a smooth loss with a lasso penalty."""
