"""Learners of the aggregation models of decision analysis: UTADIS, Choquet and Sugeno."""
