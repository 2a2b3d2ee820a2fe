"""A feed as plain data: a dict of table name ("stops") to a list of rows, each a dict of strings."""

import csv
from pathlib import Path


def read(folder):
    tables = {}
    for path in sorted(Path(folder).glob("*.txt")):
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            lines = [[cell.strip() for cell in line] for line in csv.reader(file, skipinitialspace=True)]
        lines = [line for line in lines if any(line)]
        tables[path.stem] = [dict(zip(lines[0], line, strict=False)) for line in lines[1:]]
    return tables


def write(tables, folder):
    """Write a file for each table that has rows, and return the folder. Rows may leave columns out."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, rows in tables.items():
        if rows:
            with Path(folder, f"{name}.txt").open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
                writer.writeheader()
                writer.writerows(rows)
    return folder
