"""Runs `churnhouse` until it is about to take a chosen step, and then sends it a signal."""

import multiprocessing
import os
import re
import sys


def die(number, pattern, arguments, select=None):
    """Returns the exit code. `pattern` matches SQL or a file operation; `select` is dbt's."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["dbt.cli.main"])  # saves each run a second or two
    process = context.Process(target=_run, args=(number, pattern, arguments, select))
    process.start()
    process.join(300)
    code = process.exitcode
    process.kill()
    return code


def _run(number, pattern, arguments, select):
    from dbt.adapters.duckdb.environments.local import DuckDBCursorWrapper
    from dbt.cli.main import dbtRunner

    from churnhouse.app.cli import main

    execute, invoke, point = (
        DuckDBCursorWrapper.execute,
        dbtRunner.invoke,
        re.compile(pattern, re.S),
    )

    def meet(step):
        if point.match(step):
            os.kill(os.getpid(), number)
            sum(range(10**13))  # like compiled training code, this never lets Python see a signal

    def watched(self, sql, bindings=None):
        # COMMIT doesn't name its model, so each statement comes with the one before it.
        before, self.last = vars(self).get("last", ""), sql
        meet(f"{sql} AFTER {before}")
        return execute(self, sql, bindings)

    def audit(event, details):
        if event in ("open", "os.rename", "shutil.copyfile", "shutil.rmtree"):
            meet(f"{event} {details[0]}")

    DuckDBCursorWrapper.execute = watched
    if select:
        dbtRunner.invoke = lambda self, words: invoke(self, [*words, "--select", select])
    sys.addaudithook(audit)
    sys.exit(main(arguments))
