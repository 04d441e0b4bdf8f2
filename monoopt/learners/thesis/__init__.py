"""The rule learners of the thesis: LPRules, MORE and DOMLEM."""
