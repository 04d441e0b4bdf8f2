import json
import shlex

import pytest

from monoopt.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in an empty folder; gives its JSON, or else its text."""
    monkeypatch.chdir(tmp_path)

    def run(command, code=0):
        assert main(shlex.split(command)) == code, capsys.readouterr().err
        printed = capsys.readouterr()
        if "--json" in command:
            return json.loads(printed.out, parse_constant=pytest.fail)
        return printed.err if code else printed.out

    return run
