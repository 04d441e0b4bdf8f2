"""``monoopt export``"""

import sys
from argparse import Namespace

from monoopt._utils.atomic import replacing
from monoopt.cli.saved import load_model, needs_rules
from monoopt.cli.terminal import Answer, aligned, printable
from monoopt.errors import InputError
from monoopt.files.writing import check_destination


def run(arguments: Namespace) -> Answer:
    model = load_model(arguments)
    needs_rules(model, "export")
    table = (arguments.schema, arguments.table) if arguments.schema else arguments.table
    sql = model.to_sql(table, keep=arguments.keep, dialect=arguments.dialect) + ";"
    if arguments.output:
        if arguments.output.suffix.lower() != ".sql":
            raise InputError(f"--output must end in .sql, unlike {arguments.output}.")
        check_destination(arguments.output, [arguments.model])
        with replacing(arguments.output) as scratch:
            scratch.write_bytes(f"{sql}\n".encode())  # a line break in a name stays as it is
        written = {"written": arguments.output}
        return Answer(written, aligned(written))
    if not arguments.json and not _prints_unchanged(sql):
        raise InputError(
            "A name or a value of the model holds a character that cannot be printed as it is. "
            "Write the statement to a file, with --output."
        )
    return Answer({"sql": sql}, sql)


def _prints_unchanged(text: str) -> bool:
    encoding = sys.stdout.encoding or "utf-8"
    return printable(text).encode(encoding, "replace").decode(encoding) == text
