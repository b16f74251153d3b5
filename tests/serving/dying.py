"""`python dying.py SIGNAL PATTERN ARGUMENTS…` is `churnhouse ARGUMENTS…`, until it is about to run
SQL or touch a file in a way that matches PATTERN. Then it gets the signal."""

import os
import re
import sys

from dbt.adapters.duckdb.environments.local import DuckDBCursorWrapper

from churnhouse.app.cli import main

number, pattern, *arguments = sys.argv[1:]
execute = DuckDBCursorWrapper.execute


def meet(step):
    if re.search(pattern, step, re.S):
        os.kill(os.getpid(), int(number))
        sum(range(10**13))  # like compiled training code, this never lets Python see a signal


def watched(self, sql, bindings=None):
    # COMMIT doesn't name its model, so each statement comes with the one before it.
    before, self.last = vars(self).get("last", ""), sql
    meet(f"{before} THEN {sql}")
    return execute(self, sql, bindings)


def audit(event, details):
    if event in ("open", "import", "os.rename", "shutil.copyfile", "shutil.rmtree"):
        meet(f"{event} {details[0]}")


DuckDBCursorWrapper.execute = watched
sys.addaudithook(audit)
sys.exit(main(arguments))
