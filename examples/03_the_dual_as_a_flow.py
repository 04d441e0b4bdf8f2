"""Why can no relabelling be cheaper? The dual routes one unit of flow per conflict."""

import networkx as nx

import monoopt as mo

X, y = mo.datasets.table_4_2()

network = mo.models.flow_network(X, y, reduce=True)
value, flow = nx.maximum_flow(network, "source", "sink")
print(f"Maximum flow: {value}. A node (i, k) asks whether row i reaches class k.")
for tail, heads in flow.items():
    for head, amount in heads.items():
        if amount:
            print(f"  {tail} -> {head}: {amount}")

primal = mo.solve(mo.models.monotone_approximation(X, y))
dual = mo.solve(mo.models.max_flow(X, y))
print(f"Primal {primal.objective}, dual {dual.objective}; the cut gives {dual.labels.tolist()}")
