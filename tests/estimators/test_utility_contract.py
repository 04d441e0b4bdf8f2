from estimator_contract import Contract, RuleContract

import monoopt as mo


class TestUTADIS(RuleContract):
    estimator = mo.UTADISClassifier()


class TestChoquet(Contract):
    estimator = mo.ChoquetClassifier()


class TestSugeno(RuleContract):
    estimator = mo.SugenoClassifier()
