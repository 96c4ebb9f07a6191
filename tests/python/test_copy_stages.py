"""COPY from the tasks of a stage, on this process's threads."""

import pyarrow.parquet as pq
import pytest

import riffle
from staged_copies import BY_DAY, FORMS, ROWS, SIZED, Form, check_copy, check_form, copy, make_table


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return make_table(tmp_path_factory.mktemp("table"))


def connect(**settings):
    return riffle.connect(**{"stage_parallelism": 3, "aqe_target_partition_bytes": 0} | settings)


@pytest.mark.parametrize("name", FORMS)
def test_output_is_that_of_one_stage(table, tmp_path, name):
    check_form(connect(), table, FORMS[name], tmp_path)


@pytest.mark.parametrize("name", ["file", "sampled_down", "clustered_partitions", "empty_join"])
@pytest.mark.parametrize("mode", ["streaming", "materialized"])
def test_either_kind_of_exchange(table, tmp_path, name, mode):
    db = connect(exchange_mode=mode, force_short_queues=True, force_spill=True)
    check_form(db, table, FORMS[name], tmp_path)


def test_coalesced_ranges_stay_in_order(table, tmp_path):
    db = connect(stage_parallelism=8, aqe_target_partition_bytes="500KB")
    profile = check_copy(db, table, FORMS["sampled"], tmp_path)
    assert 1 < profile["stages"][1]["tasks"] < profile["stages"][1]["planned_tasks"]


@pytest.mark.parametrize("key", ["id", "id DESC", "noise", "word DESC"])
@pytest.mark.parametrize("tasks", [2, 5])
def test_ranges_are_about_even(table, tmp_path, key, tasks):
    copy(connect(stage_parallelism=tasks), table, Form(f"FROM t ORDER BY {key}"), tmp_path)
    sizes = [pq.read_metadata(path).num_rows for path in (tmp_path / "out").iterdir()]
    assert len(sizes) == tasks
    assert min(sizes) > ROWS / tasks / 2


@pytest.mark.parametrize("target", ["'out.parquet'", SIZED, BY_DAY])
def test_failures_leave_nothing(table, tmp_path, target):
    with pytest.raises(riffle.Error, match="INTEGER"):
        copy(connect(), table, Form("SELECT day, (id * 90000)::INTEGER FROM t", target), tmp_path)
    endless = "SELECT i % 3 AS day FROM range(10000000000000) t(i) WHERE random() < 0.1"
    with pytest.raises(riffle.Error, match="timeout_ms"):
        copy(connect(timeout_ms=200), table, Form(endless, target), tmp_path)
    assert list(tmp_path.iterdir()) == []
