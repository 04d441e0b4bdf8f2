"""Models and results as text, SQL and HTML."""
