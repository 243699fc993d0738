"""Writes the Parquet files of this folder, and the CSV that each must read as.

The rows are made up. Each CSV is written from Python's own values, and never from a Parquet file.

    pip install pyarrow polars
    python make.py path/to/duckdb
"""

import base64
import csv
import datetime as dt
import json
import random
import subprocess
import sys
import uuid
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyarrow.parquet.encryption as pe

Value = None | bool | int | float | str | bytes | Decimal | dt.date | dt.time | list["Value"] | dict[str, "Value"]
Row = dict[str, Value]

HERE = Path(__file__).parent
START = dt.datetime(2026, 3, 28, 20, 0)
rng = random.Random(1)

SCHEMA = pa.schema(
    [
        pa.field("n", pa.int32(), nullable=False),
        ("customer", pa.string()),
        ("note", pa.string()),
        ("big", pa.int64()),
        ("tiny", pa.int8()),
        ("unsigned", pa.uint64()),
        ("unsigned32", pa.uint32()),
        ("whole", pa.float64()),
        ("ratio", pa.float32()),
        ("paid", pa.bool_()),
        ("price", pa.decimal128(9, 2)),
        ("total", pa.decimal128(18, 4)),
        ("huge", pa.decimal128(38, 0)),
        ("day", pa.date32()),
        ("clock", pa.time64("us")),
        ("local_ms", pa.timestamp("ms")),
        ("local_ns", pa.timestamp("ns")),
        ("utc", pa.timestamp("us", "UTC")),
        ("blob", pa.binary()),
        ("nothing", pa.string()),
        ("user", pa.struct([("id", pa.int64()), ("home", pa.struct([("city", pa.string())]))])),
        ("tags", pa.list_(pa.string())),
        ("grid", pa.list_(pa.list_(pa.int32()))),
        ("items", pa.list_(pa.struct([("sku", pa.string()), ("count", pa.int32())]))),
    ]
)


def maybe(value: Value) -> Value:
    return None if rng.random() < 0.15 else value


def some(make: Callable[[], Value]) -> Value:
    return maybe([make() for _ in range(rng.choice([0, 1, 2, 4]))])


def make_row(n: int) -> Row:
    at = START + dt.timedelta(minutes=29 * n, milliseconds=rng.choice([0, 0, 500, 25]))
    return {
        "n": n,
        "customer": maybe(f"customer-{rng.randrange(40):03}"),
        "note": maybe(rng.choice(["plain", "a, b", 'say "hi"', "two\nlines", " padded ", "", "上海"])),
        "big": maybe(rng.choice([0, -1, 2**63 - 1, -(2**63), rng.randrange(2**40)])),
        "tiny": maybe(rng.randrange(-128, 128)),
        "unsigned": maybe(2**64 - 1 - rng.randrange(9)),
        "unsigned32": maybe(2**32 - 1 - rng.randrange(9)),
        "whole": maybe(float(17850 + rng.randrange(30))),
        "ratio": maybe(rng.choice([0.1, -2.5, 1.25])),
        "paid": maybe(rng.random() < 0.5),
        "price": maybe(Decimal(rng.choice([-5, 0, 1250, 999999999])).scaleb(-2)),
        "total": maybe(Decimal(rng.randrange(-(10**12), 10**12)).scaleb(-4)),
        "huge": maybe(Decimal(rng.choice([7, -(10**37) - 3, 2**63, -(2**63) - 1]))),
        "day": maybe(dt.date(1969, 12, 25) + dt.timedelta(days=n)),
        "clock": maybe(at.time()),
        "local_ms": at,
        "local_ns": maybe(at - dt.timedelta(days=30000, microseconds=n % 3)),
        "utc": at.replace(tzinfo=dt.UTC),
        "blob": maybe(rng.choice([b"text", b"\xff\x00 ", b"\n"])),
        "nothing": None,
        "user": maybe({"id": maybe(rng.randrange(25)), "home": maybe({"city": maybe(rng.choice(["Oslo", "Lima"]))})}),
        "tags": some(lambda: maybe(rng.choice(["new", "sale", 'a"b']))),
        "grid": some(lambda: some(lambda: maybe(rng.randrange(9)))),
        "items": some(lambda: maybe({"sku": maybe(f"s{rng.randrange(9)}"), "count": maybe(rng.randrange(5))})),
    }


def without_zeros(time: str) -> str:
    return time.rstrip("0") if "." in time else time


def text(value: Value) -> str:
    match value:
        case None:
            return ""
        case bool() | list() | dict():
            return json.dumps(value, separators=(",", ":"))
        case float() if value.is_integer():
            return str(int(value))
        case dt.datetime() if value.tzinfo:
            return without_zeros(value.replace(tzinfo=None).isoformat()) + "Z"
        case dt.datetime() | dt.time():
            return without_zeros(str(value))
        case bytes():
            return value.decode() if value.isalpha() else "\\x" + value.hex()
    return str(value)


def lookup(value: Value, path: str) -> Value:
    for key in path.split("."):
        value = value[key] if isinstance(value, dict) else None
    return value


def write_csv(name: str, fields: list[str], rows: list[Row]) -> None:
    with open(HERE / name, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(fields)
        writer.writerows([text(lookup(row, field)) for field in fields] for row in rows)


def duckdb(sql: str) -> None:
    subprocess.run([sys.argv[1], "-c", sql], cwd=HERE, check=True)


def write_orders() -> None:
    """The same rows from each writer, in its codecs, encodings and page versions."""
    rows = [make_row(n) for n in range(130)]
    rows += rows[10:30]
    fields = [f for name in SCHEMA.names for f in (["user.id", "user.home.city"] if name == "user" else [name])]
    write_csv("orders.csv", fields, rows)
    table = pa.Table.from_pylist(rows, SCHEMA)
    small = {"write_statistics": False, "store_schema": False}
    pq.write_table(table, HERE / "orders-pyarrow.parquet")
    pq.write_table(
        table,
        HERE / "orders-pyarrow-pages.parquet",
        compression="none",
        write_page_checksum=True,
        row_group_size=80,
        data_page_size=200,
        write_batch_size=16,
        dictionary_pagesize_limit=200,
        **small,
    )
    encodings = dict.fromkeys(["n", "big", "tiny", "unsigned", "utc", "grid.list.element.list.element"], "DELTA_BINARY_PACKED")
    encodings |= dict.fromkeys(["customer", "huge", "nothing", "tags.list.element"], "DELTA_BYTE_ARRAY")
    encodings |= dict.fromkeys(["whole", "ratio", "unsigned32", "price"], "BYTE_STREAM_SPLIT")
    encodings |= {"note": "DELTA_LENGTH_BYTE_ARRAY", "paid": "RLE"}
    pq.write_table(
        table,
        HERE / "orders-pyarrow-v2.parquet",
        compression="gzip",
        data_page_version="2.0",
        use_dictionary=False,
        column_encoding=encodings,
        **small,
    )
    pq.write_table(
        table, HERE / "orders-pyarrow-lz4.parquet", compression="lz4", data_page_version="2.0", store_decimal_as_integer=True, **small
    )
    few = table.select(["n", "customer", "note", "whole", "paid", "huge", "grid", "items"]).slice(0, 20)
    pq.write_table(few, HERE / "plain-v1.parquet", compression="none", **small)
    pq.write_table(
        few,
        HERE / "plain-v2.parquet",
        compression="none",
        data_page_version="2.0",
        use_dictionary=False,
        column_encoding=encodings,
        **small,
    )
    frame = pl.DataFrame(table)
    frame.write_parquet(HERE / "orders-polars.parquet")
    frame.with_columns(pl.col("customer").cast(pl.Categorical)).write_parquet(
        HERE / "orders-polars-brotli.parquet", compression="brotli", row_group_size=100, statistics=False
    )
    duckdb("""
        CREATE TABLE t AS FROM 'orders-pyarrow.parquet';
        COPY t TO 'orders-duckdb.parquet';
        COPY t TO 'orders-duckdb-v2.parquet' (PARQUET_VERSION V2, COMPRESSION zstd);
    """)


def write_rare() -> None:
    """Types that not every writer has."""
    rows: list[Row] = [
        {
            "id": str(uuid.UUID(int=rng.getrandbits(128))),
            "at": START + dt.timedelta(hours=n, microseconds=n),
            "attrs": maybe({key: maybe(n) for key in ["color", "size"][: n % 3]}),
        }
        for n in range(12)
    ]
    write_csv("rare.csv", ["id", "at", "attrs"], rows)
    table = pa.table(
        {
            "id": pa.array([uuid.UUID(str(row["id"])).bytes for row in rows], pa.uuid()),
            "at": pa.array([row["at"] for row in rows], pa.timestamp("ns")),
            "attrs": pa.array([row["attrs"] for row in rows], pa.map_(pa.string(), pa.int32())),
        }
    )
    pq.write_table(table, HERE / "rare-pyarrow-int96.parquet", use_deprecated_int96_timestamps=True)
    duckdb("""
        COPY (FROM 'rare-pyarrow-int96.parquet') TO 'rare-duckdb.parquet';
        COPY (SELECT INTERVAL '1 month 2 days 3.5 seconds' AS wait, 'b'::ENUM('a', 'b') AS mood) TO 'interval.parquet';
        COPY (SELECT 1::INT AS id WHERE false) TO 'empty.parquet';
    """)
    floats = {"id": [1.0, 2.0, 2.0**53 + 2, 3.0], "half": pa.array([1.5, -2, 0.25, None], pa.float32()).cast(pa.float16())}
    pq.write_table(pa.table(floats), HERE / "floats.parquet")


def write_large() -> None:
    """Pages that are small on disk and large in memory."""
    columns = {f"c{i}": [f"{n % 700}".rjust(100, "abcd"[i]) for n in range(2000)] for i in range(4)}
    options = {"compression": "zstd", "use_dictionary": False, "write_statistics": False}
    pq.write_table(pa.table(columns), HERE / "large-pages.parquet", **options)
    pq.write_table(pa.table({"text": ["a" * 1000] * 20000}), HERE / "huge-page.parquet", data_page_size=10**8, **options)


def write_text_dates() -> None:
    """Only the last row, which is past the sample, tells the day from the month."""
    table = pa.table({"id": [n % 7 for n in range(601)], "date": ["03/04/2026"] * 600 + ["25/04/2026"]})
    pq.write_table(table, HERE / "text-dates.parquet")


class PlainKeys(pe.KmsClient):
    """Keeps the keys in the open, since only the refusal is tested."""

    def wrap_key(self, key_bytes: bytes, master_key_identifier: str) -> bytes:
        return base64.b64encode(key_bytes)


def write_encrypted() -> None:
    table = pa.table({"secret": ["a", "b"], "open": [1, 2]})
    factory = pe.CryptoFactory(lambda _: PlainKeys())
    for name, plain in [("encrypted.parquet", False), ("encrypted-column.parquet", True)]:
        config = pe.EncryptionConfiguration(footer_key="k", column_keys={"k": ["secret"]}, plaintext_footer=plain)
        properties = factory.file_encryption_properties(pe.KmsConnectionConfig(), config)
        pq.write_table(table, HERE / name, encryption_properties=properties)


write_orders()
write_rare()
write_large()
write_text_dates()
write_encrypted()
