"""Replays the cases of tests/sql under settings that must not change an answer."""

import duckdb
import pytest

import riffle
from sql_corpus import FILES, connect_duckdb, duckdb_answer, read_cases
from sql_tables import write_tables

SHUFFLED = {"broadcast_threshold_bytes": 0}
SETTINGS = {
    "one_thread": {"threads": 1},
    "eight_threads": {"threads": 8},
    "blocks_of_one": {"sorted_selection_merge_block_size": 1},
    "blocks_of_three": {"sorted_selection_merge_block_size": 3, "threads": 8},
    "spilling": {"force_spill": True, "threads": 3},
    "spilling_sorts": {"force_spill": True, "sorted_selection_merge_enabled": False, "threads": 1},
    "no_ordered_scan": {"sorted_selection_merge_enabled": False},
    "no_late_fetch": {"late_materialization": False},
    "no_cut_off": {"enable_topn_runtime_filter": False},
    "no_throttle": {"topn_filter_back_pressure_mode": 0},
    "always_throttled": {"topn_filter_back_pressure_mode": 2, "threads": 3},
    "throttle_without_rounds": {"topn_filter_back_pressure_mode": 2, "back_pressure_max_rounds": 0},
    "throttle_without_time": {
        "topn_filter_back_pressure_mode": 2,
        "back_pressure_throttle_time_upper_bound": 0,
    },
    "plain_top_n": {
        "sorted_selection_merge_enabled": False,
        "late_materialization": False,
        "enable_topn_runtime_filter": False,
    },
    "stages": {"stage_parallelism": 8},
    "stages_fixed": {"stage_parallelism": 3, "adaptive_execution": False, **SHUFFLED},
    "stages_streaming": {
        "stage_parallelism": 3,
        "exchange_mode": "streaming",
        "streaming_sorted_mailbox_receive_block_size": 2,
        "force_short_queues": True,
        "threads": 1,
        **SHUFFLED,
    },
    "stages_streaming_fixed": {
        "stage_parallelism": 8,
        "exchange_mode": "streaming",
        "adaptive_execution": False,
        "streaming_sorted_mailbox_receive": False,
    },
    "stages_stored": {
        "stage_parallelism": 3,
        "exchange_mode": "materialized",
        "broadcast_threshold_bytes": 40,
        "aqe_target_partition_bytes": 1,
        "force_spill": True,
    },
    "stages_stored_fixed": {
        "stage_parallelism": 8,
        "exchange_mode": "materialized",
        "adaptive_execution": False,
        **SHUFFLED,
    },
}

each_file = pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)


@pytest.fixture(scope="module")
def corpus_tables(tmp_path_factory):
    root = tmp_path_factory.mktemp("corpus")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        yield write_tables(root)


@pytest.fixture(scope="module")
def corpus_oracle(corpus_tables):
    with connect_duckdb(corpus_tables) as db:
        yield db


def fault_of(db, case, query):
    try:
        lines = case.lines_of(db.sql(query, case.parameters).to_arrow())
    except riffle.Error as error:
        # The rest of the message repeats the query, and so could match by accident.
        message = str(error).splitlines()[0]
        expected = case.kind == "error" and all(part in message for part in case.expected)
        return None if expected else f"error: {message}"
    return None if case.kind != "error" and lines == case.expected else "\n".join(lines)


def check_answers(db, tables, path):
    for name in tables:
        db.register(name, name)
    faults = []
    for case in read_cases(path):
        for query in case.riffle_queries:
            if (fault := fault_of(db, case, query)) is not None:
                faults.append("\n".join([case.place, query, *case.expected, "-- but got", fault]))
        db.sql("RESET time_zone")
    if faults:
        pytest.fail("\n\n".join(faults), pytrace=False)


@each_file
@pytest.mark.parametrize("settings", SETTINGS.values(), ids=SETTINGS)
def test_riffle_gives_the_answers(corpus_tables, path, settings):
    check_answers(riffle.connect(**settings), corpus_tables, path)


@each_file
def test_duckdb_gives_the_answers(corpus_oracle, path):
    for case in read_cases(path):
        if case.kind == "error":
            assert case.expected, f"{case.place} does not say which error it expects"
        if not case.duckdb_query:
            continue
        if case.kind == "error":
            with pytest.raises(duckdb.Error) as refusal:
                duckdb_answer(corpus_oracle, case)
            assert not isinstance(refusal.value, duckdb.FatalException | duckdb.InternalException)
        else:
            assert duckdb_answer(corpus_oracle, case) == case.expected, case.place
