"""Merged scans and queues start small, so that a LIMIT far above them stops them early."""

import numpy as np
import pyarrow as pa
import pytest

import riffle
from support import write

ROWS = 300_000
ONE_PAGE = {"data_page_size": 1 << 30, "use_dictionary": False, "write_page_index": True}


@pytest.mark.parametrize("direction", ["ASC", "DESC", "ASC NULLS FIRST", "DESC NULLS FIRST"])
def test_rows_beyond_the_first_horizon_arrive_once_and_in_order(tmp_path, direction):
    draw = np.random.default_rng(1)
    keys = (np.arange(ROWS) + draw.integers(0, 5000, ROWS)) // 7 * 1.0
    keys[draw.integers(0, ROWS, 50)] = np.nan
    columns = {"k": pa.array(keys, mask=draw.random(ROWS) < 0.01), "n": np.arange(ROWS)}
    write(tmp_path / "t.parquet", columns, row_group_size=ROWS // 6, **ONE_PAGE)
    query = f"SELECT n FROM '{tmp_path}/t.parquet' WHERE n % 5 > 0 ORDER BY k {direction}"

    merged = riffle.connect(threads=4).sql(query)
    assert (
        merged.to_arrow()
        == riffle.connect(sorted_selection_merge_enabled=False).sql(query).to_arrow()
    )
    assert "merge" in [operator["type"] for operator in merged.profile()["operators"]]
