"""What rankfold should read of a Parquet file, worked out from what pyarrow reads. It runs in the references' Python."""

import datetime
import json
import math
import uuid

import pyarrow as pa
import pyarrow.parquet as pq

TICKS = {"s": 1, "ms": 10 ** 3, "us": 10 ** 6, "ns": 10 ** 9}


def fraction(ticks, unit):
    return f".{ticks % TICKS[unit] * (10 ** 9 // TICKS[unit]):09}".rstrip("0").rstrip(".")


def moment(ticks, unit):
    """Python's years end with 9999, but the calendar repeats after 400."""
    cycles, seconds = divmod(ticks // TICKS[unit], 146097 * 86400)
    time = datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=seconds)
    year = time.year + 400 * cycles
    return f"{'+' * (year > 9999)}{year:04}{time.isoformat()[4:]}{fraction(ticks, unit)}"


def json_of(scalar):
    """A float's digits are tagged with its width, since only the value has to agree."""
    kind, types = scalar.type, pa.types
    if not scalar.is_valid:
        return None
    if isinstance(kind, pa.BaseExtensionType):
        if kind.extension_name == "arrow.uuid":
            return str(uuid.UUID(bytes=scalar.value.as_py()))
        return json.loads(scalar.value.as_py()) if kind.extension_name == "arrow.json" else json_of(scalar.value)
    if types.is_dictionary(kind):
        return json_of(scalar.value)
    if types.is_map(kind):
        pairs = [(json_of(pair[0]), json_of(pair[1])) for pair in scalar.values]
        return {key if isinstance(key, str) else json.dumps(key, separators=(",", ":")): value for key, value in pairs}
    if types.is_struct(kind):
        return {field.name: json_of(scalar[index]) for index, field in enumerate(kind)}
    if types.is_nested(kind):
        return [json_of(item) for item in scalar.values]
    if types.is_timestamp(kind):
        return moment(scalar.value, kind.unit) + "Z"
    if types.is_time(kind):
        return moment(scalar.value, kind.unit).split("T")[1]
    value = scalar.as_py()
    if types.is_date(kind):
        return value.isoformat()
    if types.is_decimal(kind):
        return {"$decimal": f"{value:f}"}
    if types.is_floating(kind):
        return {f"$float{max(kind.bit_width, 32)}": float(value)} if math.isfinite(value) else None
    return value.hex() if isinstance(value, bytes) else value


def columns_of(path):
    """Each column's cells as they are in JSONL."""
    table = pq.ParquetFile(path, arrow_extensions_enabled=True, page_checksum_verification=True).read()
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    return {name: [json_of(cell) for cell in column] for name, column in zip(table.column_names, table.columns)}
