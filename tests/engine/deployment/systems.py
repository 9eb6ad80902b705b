"""Other people's programs, each deciding a frame of applicants from a deployed folder."""

import csv
import io
import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.formula.translate import Translator


def sql_of(folder):
    return (folder / "policy.sql").read_bytes().decode()


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def create_table(frame, quoted=quoted):
    """A frame may give its columns' types in `attrs["types"]`."""
    usual = {x: "DOUBLE PRECISION" if pd.api.types.is_numeric_dtype(cells) else "TEXT" for x, cells in frame.items()}
    kinds = (frame.attrs.get("types", {}).get(name, kind) for name, kind in usual.items())
    return f"CREATE TABLE applicants ({', '.join(f'{quoted(x)} {kind}' for x, kind in zip(frame, kinds, strict=True))})"


def cells(frame):
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


def by_sqlite(folder, frame):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(create_table(frame))
        database.executemany(f"INSERT INTO applicants VALUES ({', '.join('?' * frame.shape[1])})", cells(frame))
        return pd.read_sql(sql_of(folder), database)


def by_duckdb(folder, frame):
    with duckdb.connect() as database:
        database.register("given", frame.set_axis([f"c{place}" for place in range(frame.shape[1])], axis=1))
        database.execute(create_table(frame))
        database.execute("INSERT INTO applicants SELECT * FROM given")
        return database.execute(sql_of(folder)).df()


@contextmanager
def postgresql():
    """A server of its own, on a socket in a temporary folder. Gives a function like the others."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found or os.name != "posix":
        pytest.skip("PostgreSQL is not installed")
    programs, user = Path(found).resolve().parent, "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as home:
        if user:
            shutil.chown(home, user)

        def run(program, *arguments, **more):
            command = [programs / program, *arguments]
            done = subprocess.run(command, user=user, cwd=home, capture_output=True, encoding="utf-8", **more)
            assert not done.returncode, done.stderr
            return done.stdout

        def decide(folder, frame):
            load = f"DROP TABLE IF EXISTS applicants; {create_table(frame)};\nCOPY applicants FROM STDIN CSV;\n"
            rows = frame.to_csv(header=False, index=False, quoting=csv.QUOTE_NONNUMERIC)
            load = load.replace("STDIN CSV", f"STDIN (FORMAT CSV, FORCE_NULL ({', '.join(map(quoted, frame))}))")
            script = f"{load}{rows}\\.\nSET jit = off;\n{sql_of(folder)};"
            options = ["-h", home, "-d", "postgres", "-qX", "--csv", "-v", "ON_ERROR_STOP=1"]
            return read_csv(io.StringIO(run("psql", *options, input=script)))

        run("initdb", "-D", "data", "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "-D", "data", "-l", "log", "-w", "-o", f"-k {home} -c listen_addresses=''", "start")
        try:
            yield decide
        finally:
            run("pg_ctl", "-D", "data", "-m", "immediate", "stop")


@contextmanager
def mysql():
    """A server of its own, as for PostgreSQL, if MySQL's `mysqld` is on the path."""
    if not (found := shutil.which("mysqld")) or os.name != "posix":
        pytest.skip("MySQL is not installed")
    with tempfile.TemporaryDirectory() as home:
        socket, user = f"--socket={home}/socket", ["--user=root"] * (os.geteuid() == 0)
        server = [found, "--no-defaults", f"--datadir={home}/data", *user]
        client = ["--no-defaults", socket, "-uroot", "--default-character-set=utf8mb4"]

        def literal(cell):
            if isinstance(cell, str):
                return f"CONVERT(x'{cell.encode().hex()}' USING utf8mb4)"
            return "NULL" if cell is None else repr(cell)

        def decide(folder, frame):
            table = create_table(frame, lambda name: "`" + name.replace("`", "``") + "`").replace("` REAL", "` FLOAT")
            rows = ",".join(f"({','.join(map(literal, row))})" for row in cells(frame))
            script = "DROP DATABASE IF EXISTS d; CREATE DATABASE d; USE d;"
            script += f"{table}; INSERT INTO applicants VALUES {rows};\n{sql_of(folder)};"
            command = [Path(found).with_name("mysql"), *client, "--xml", "--binary-mode"]
            done = subprocess.run(command, input=script.encode(), capture_output=True)
            assert not done.returncode, done.stderr
            lines = [{x.get("name"): x.text for x in row} for row in ElementTree.fromstring(done.stdout)]
            return read_csv(io.StringIO(pd.DataFrame(lines).to_csv(index=False)))

        subprocess.run([*server, "--initialize-insecure"], check=True, capture_output=True)
        with subprocess.Popen(
            [*server, socket, "--skip-networking", "--mysqlx=0"], stderr=subprocess.DEVNULL
        ) as process:
            try:
                ping = [Path(found).with_name("mysqladmin"), *client, "ping"]
                while process.poll() is None and subprocess.run(ping, capture_output=True).returncode:
                    time.sleep(0.3)
                yield decide
            finally:
                process.kill()


def read_csv(source):
    """Only an empty cell is a blank."""
    return pd.read_csv(source, keep_default_na=False, na_values=[""])


def by_jpmml(folder, frame):
    if not shutil.which("java"):
        pytest.skip("JPMML needs Java")
    from jpmml_evaluator import make_evaluator

    model = make_evaluator(str(folder / "policy.pmml"), backend=_java()).verify()
    found = model.evaluateAll(frame[[each.getName() for each in model.getInputFields()]].astype(object))
    assert "errors" not in found, found["errors"].dropna().iloc[0]
    return found.loc[:, found.columns.notna()]


@cache
def _java():
    from jpmml_evaluator.py4j import Py4JBackend

    return Py4JBackend()


def by_pypmml(folder, frame):
    if not shutil.which("java"):
        pytest.skip("pypmml needs Java")
    from pypmml import Model

    model = Model.load(str(folder / "policy.pmml"))
    # pypmml passes a frame as JSON of ten digits, so the numbers go as the text of a JSON of our own.
    given = json.dumps({"columns": model.inputNames, "data": cells(frame[model.inputNames])})
    found = json.loads(model.predict(given))
    return pd.DataFrame(found["data"], columns=found["columns"])


def by_libreoffice(folder, frame):
    """The applicants are put in the workbook and its formulas filled down, with no stored result."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    book = openpyxl.load_workbook(folder / "scorecard.xlsx")
    sheet = book["applicants"]
    formulas = [Translator(cell.value, cell.coordinate) for cell in sheet[2] if cell.data_type == "f"]
    inputs = [cell.value for cell in sheet[1]][: sheet.max_column - len(formulas)]
    sheet.delete_rows(2, sheet.max_row)
    for down, line in enumerate(cells(frame[inputs])):
        for across, value in enumerate(line, 1):
            cell = sheet.cell(down + 2, across, value)
            cell.data_type = "s" if isinstance(value, str) else cell.data_type
        for across, formula in enumerate(formulas, len(inputs) + 1):
            sheet.cell(down + 2, across, formula.translate_formula(row_delta=down))
    with tempfile.TemporaryDirectory() as home:
        book.save(filled := Path(home, "filled.xlsx"))
        command = ["soffice", f"-env:UserInstallation={Path(home).as_uri()}", "--headless", "--convert-to"]
        command += ["csv:Text - txt - csv (StarCalc):44,34,76", "--outdir", home, filled]
        subprocess.run(command, check=True, capture_output=True)
        return pd.read_csv(Path(home, "filled.csv")).iloc[:, len(inputs) : len(inputs) + 2]


def check_alike(found, expected):
    """Where an input is named `score`, the result is `policy_score` outside the SQL."""
    found, expected = (x.assign(score=x["policy_score"]) if "policy_score" in x else x for x in (found, expected))
    assert found["approved"].astype(int).tolist() == expected["approved"].tolist()
    np.testing.assert_allclose(found["score"].astype(float), expected["score"], rtol=1e-12)
    for name in (name for name in found if name == "review" or name.startswith("reason_")):
        theirs, ours = (each[name].astype(object).fillna("").tolist() for each in (found, expected))
        assert theirs == ours, name
