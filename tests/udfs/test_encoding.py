import numpy as np
import pyarrow as pa
import pytest

from churnhouse_udfs.encoding import Column, Encoding, Sequence
from churnhouse_udfs.errors import ChurnhouseError

ENCODING = Encoding(
    {"static": (Column("plan", ("basic", "")), Column("age", (), 1.0, 2.0, flags_missing=True))},
    Sequence(4, 2, 2, ("order",), ("amount",), (1.0, 1.0, 2.0)),
)


def entry(days_ago, event_type, quantity, amount=None):
    return {"days_ago": days_ago, "event_type": event_type, "quantity": quantity, "amount": amount}


ROWS = [
    {"plan": None, "age": None, "activity": None, "lapsed_steps": None},
    {
        "plan": "never seen",
        "age": 30,
        "activity": [
            *(entry(0, "order", 1.0, -3.0), entry(1, "order", 2.0)),
            *(entry(7, "new type", 4.0), entry(8, "order", 9.0)),
        ],
        "lapsed_steps": [1, 5],
    },
]


def test_packs_by_name_with_the_newest_days_last():
    tensors = ENCODING.pack(pa.array(ROWS))
    expected = np.zeros((2, 4, 3))
    expected[1, 3] = np.log(4), 0, -np.log(4) / 2
    expected[1, 0, 1] = np.log(5)
    assert np.allclose(tensors["activity"], expected.reshape(2, 2, 6))
    assert tensors["status"].tolist() == [[0, 0], [1, 0]]
    assert np.allclose(tensors["static"], [[0, 1, 0, 1], [0, 0, (np.log(31) - 1) / 2, 0]])


def test_a_slice_a_new_column_and_a_round_trip_change_nothing():
    wider = pa.array([{"added": 1} | row for row in ROWS * 2])[2:]
    restored = Encoding.from_json(ENCODING.to_json())
    assert restored == ENCODING
    for name, values in ENCODING.pack(pa.array(ROWS)).items():
        assert np.array_equal(restored.pack(wider)[name], values)


def test_a_missing_feature_is_named():
    with pytest.raises(ChurnhouseError, match="reads age"):
        ENCODING.pack(pa.array([{"plan": "basic"}]))
