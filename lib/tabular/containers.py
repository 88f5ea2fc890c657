"""Work in pandas, but hand the model the kind of table that the caller gave."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lib.models.outputs import Container

MOST_SPARSE_CELLS = 2**27


def is_sparse(data: Any) -> bool:
    """Test for one of SciPy's sparse matrices or arrays."""
    return type(data).__module__.startswith("scipy.sparse")


def is_foreign(data: Any) -> bool:
    """Test for another library's table, such as a polars DataFrame."""
    if isinstance(data, pd.DataFrame | pd.Series | np.ndarray | list | dict):
        return False
    from narwhals.dependencies import is_into_dataframe

    return bool(is_into_dataframe(data))


def container_of(rows: Any, background: Any, named: bool) -> Container:
    """Return the function that turns a pandas table back into what the caller gave."""
    if is_sparse(rows) != is_sparse(background):
        raise TypeError(
            "Only one of the rows and the background is sparse, and some models read an omitted "
            "entry as missing, not as zero. Pass both in the form that the model was fitted on."
        )
    if is_sparse(rows):
        return partial(_as_sparse, type(rows.tocsr()), np.result_type(rows.dtype, background.dtype))
    if foreign := [table for table in (background, rows) if is_foreign(table)]:
        return _foreign_container(foreign)
    return (lambda frame: frame) if named else as_array


def as_array(frame: pd.DataFrame) -> Any:
    """Drop the names."""
    array = frame.to_numpy()
    array.flags.writeable = True  # nobody needs the frame afterwards
    return array


def from_sparse(matrix: Any) -> pd.DataFrame:
    """Spell a matrix out. A stored zero becomes -0.0, as XGBoost tells it from an omitted one."""
    if np.prod(matrix.shape) > MOST_SPARSE_CELLS:
        raise ValueError(
            f"A sparse table of shape {matrix.shape} has more than the limit of "
            f"{MOST_SPARSE_CELLS:,} cells. Pass fewer rows at a time."
        )
    entries = matrix.reshape(-1, matrix.shape[-1]).tocoo(copy=True)
    entries.sum_duplicates()
    dense = np.zeros(entries.shape, np.result_type(matrix.dtype, np.float32))
    dense[entries.row, entries.col] = np.where(entries.data == 0, -0.0, entries.data)
    return pd.DataFrame(dense, copy=False)


def _as_sparse(kind: Any, dtype: Any, frame: pd.DataFrame) -> Any:
    dense = frame.to_numpy()
    row, column = np.nonzero((dense != 0) | np.signbit(dense))
    places = row.astype(np.int32), column.astype(np.int32)  # scikit-learn's trees take no other
    return kind(((dense[row, column] + 0).astype(dtype), places), shape=dense.shape)


def from_foreign(table: Any) -> Any:
    """Convert column by column, which needs no pyarrow. Any other table is left as it is."""
    if not is_foreign(table):
        return table
    import narwhals as nw

    def converted(column: Any) -> Any:
        if column.dtype in (nw.Categorical, nw.Enum):
            return pd.Categorical(column.to_list())
        if column.dtype.is_float() or (column.dtype.is_integer() and not column.null_count()):
            return column.to_numpy()
        return pd.array(column.to_list()) if column.null_count() else pd.Series(column.to_list())

    frame = nw.from_native(table, eager_only=True)
    return pd.DataFrame({name: converted(frame[name]) for name in frame.columns})


def _foreign_container(tables: list[Any]) -> Container:
    import narwhals as nw

    frames = [nw.from_native(table, eager_only=True) for table in tables]
    columns = [(name, frame[name]) for frame in frames for name in frame.columns]
    floats = [(name, column) for name, column in columns if column.dtype.is_float()]
    schema = dict(frames[0].schema) | {name: nw.Float64() for name, _ in floats}
    with_nan = {name for name, column in floats if column.is_nan().any()}
    if both := [name for name, column in columns if name in with_nan and column.null_count()]:
        raise ValueError(f"Column {both[0]!r} has both NaN and null. Use one of them for gaps.")

    def series(name: str, column: pd.Series) -> Any:
        make = partial(nw.new_series, name, backend=frames[0].implementation)
        is_number = isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf"
        if is_number and (name in with_nan or not column.hasnans):
            return make(column.to_numpy())
        values = column.astype(object).where(column.notna(), None).tolist()
        return make(values, nw.Float32() if column.dtype == np.float32 else schema[name])

    def convert(frame: pd.DataFrame) -> Any:
        return nw.from_dict({name: series(name, part) for name, part in frame.items()}).to_native()

    return convert
