"""``monoopt solvers``"""

from argparse import Namespace

from monoopt.cli.terminal import Answer, aligned
from monoopt.solvers import SOLVERS, available_solvers


def run(_: Namespace) -> Answer:
    available = available_solvers()
    lines = {
        "mincut": "available  built in; the default of relabel, and the fastest",
        "networkx": "available  the same cut, on the explicit flow network",
    }
    for name, solver in SOLVERS.items():
        kinds = "linear, integer and quadratic" if solver.quadratic else "linear and integer"
        lines[name] = (
            f"available  {solver.title}: {kinds} programs; other objectives by tangent cuts"
            if name in available
            else f"missing    {solver.install}"
        )
    solvers = {
        name: {"available": name in available, **SOLVERS[name]._asdict()} for name in SOLVERS
    }
    return Answer({"available": available, "solvers": solvers}, aligned(lines))
