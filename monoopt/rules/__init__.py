"""Rules in the user's terms, the matrix that learners search for them, and the learners."""

from monoopt.rules.encoding import Encoding
from monoopt.rules.parts import Condition, Ramp, Rule
from monoopt.rules.rule_set import RuleSet

__all__ = ["Condition", "Encoding", "Ramp", "Rule", "RuleSet"]
