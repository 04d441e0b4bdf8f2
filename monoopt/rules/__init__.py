"""What a rule model is: conditions, rules, ramps and rule sets, in the user's own values."""

from monoopt.rules.parts import Condition, Ramp, Rule
from monoopt.rules.rule_set import RuleSet

__all__ = ["Condition", "Ramp", "Rule", "RuleSet"]
