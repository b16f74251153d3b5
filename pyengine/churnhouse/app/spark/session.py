"""Starts the one Spark session of this process, or says why it can't."""

import importlib.util
import logging
import os
import re
import shutil
import socket
import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from churnhouse_udfs.errors import ChurnhouseError, Failure

if TYPE_CHECKING:
    from churnhouse.app.spark.warehouse import Warehouse

NEEDED = {
    # A division by zero gives null, and the checksum of a day wraps round.
    "spark.sql.ansi.enabled": "false",
    "spark.sql.session.timeZone": "UTC",
    # Or ${env:NAME} in an event type would be replaced by that variable.
    "spark.sql.variable.substitute": "false",
    # A killed run may have left files where the next version of a table goes.
    "spark.sql.legacy.allowNonEmptyLocationInCTAS": "true",
}
"""The models rely on these, so nothing overrides them."""
_LOOPBACK = ("127.0.0.1", "localhost")
_PORTS = {"spark": 7077, "sc": 15002}
_starting = threading.Lock()
_started: list["Warehouse"] = []


def start(master: str | None, conf: Mapping[str, str], memory: str | None = None) -> "Warehouse":
    """The current folder is where the fits are shared with the executors."""
    with _starting:
        if not _started:
            _started.append(_start(master or "local[*]", conf, memory))
    return _started[0]


def _start(master: str, conf: Mapping[str, str], memory: str | None) -> "Warehouse":
    is_connect = master.startswith("sc://")
    _check_installed(is_connect)
    _check_reachable(master)
    from pyspark.sql import SparkSession

    from churnhouse.app.spark.warehouse import Warehouse

    logging.getLogger("SQLQueryContextLogger").disabled = True  # it prints each error's Java stack
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    properties = {"spark.remote": master} if is_connect else _defaults(master, memory)
    try:
        session = SparkSession.builder.config(map={**properties, **conf, **NEEDED}).getOrCreate()
        return Warehouse(session, Path.cwd() / "spark-fits")
    except Exception as error:  # those of Py4J, PySpark and gRPC share no base class
        cause = " ".join(str(error).split())[:400]
        raise Failure(f"Spark did not start. It needs Java 17 or later. {cause}") from error


def _defaults(master: str, memory: str | None) -> dict[str, str]:
    log_settings = (Path(__file__).parent / "log4j2.properties").as_uri()
    properties = {
        "spark.master": master,
        "spark.app.name": "churnhouse",
        "spark.sql.catalogImplementation": "hive",
        "spark.driver.memory": _java_size(memory or "4GB"),
        "spark.driver.extraJavaOptions": f"-Dlog4j2.configurationFile={log_settings}",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    if master.startswith("local"):
        properties["spark.sql.shuffle.partitions"] = str(8 * (os.cpu_count() or 1))
    if master.startswith("local") or urlsplit(master).hostname in _LOOPBACK:
        os.environ["SPARK_LOCAL_IP"] = _LOOPBACK[0]
        properties["spark.driver.host"] = properties["spark.driver.bindAddress"] = _LOOPBACK[0]
    return properties


def _java_size(memory: str) -> str:
    if not (match := re.fullmatch(r"(\d+) ?([mgt])i?b?", memory.lower())):
        raise ChurnhouseError(f"--memory is {memory}, but it must be a size such as 8GB.")
    return match[1] + match[2]


def _check_installed(is_connect: bool) -> None:
    modules = ["pyspark", "dbt.adapters.spark", "pandas", *["grpc"] * is_connect]
    if not all(map(importlib.util.find_spec, modules)):
        raise Failure("Spark needs an extra: pip install 'PATH_OF_THE_CHECKOUT[spark]'")
    home = os.environ.get("JAVA_HOME")
    if not is_connect and not shutil.which("java", path=home and str(Path(home, "bin"))):
        place = f"in JAVA_HOME ({home})" if home else "on PATH"
        raise Failure(f"Spark needs Java 17 or later, and there is no java {place}.")


def _check_reachable(master: str) -> None:
    """Spark itself would try for minutes."""
    scheme, _, rest = master.partition("://")
    if scheme not in _PORTS:
        return
    places = re.split("[/;]", rest)[0]  # what follows may be a token
    for place in places.split(","):
        try:
            address = urlsplit(f"//{place}")
            socket.create_connection((address.hostname, address.port or _PORTS[scheme]), 5).close()
        except (OSError, ValueError) as error:
            cause = error
        else:
            return
    raise Failure(f"Spark does not answer at {scheme}://{places}: {cause}. Check that it runs.")
