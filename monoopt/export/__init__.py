"""How a rule model is worded."""
