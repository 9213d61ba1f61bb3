from wayfold.runs.ranking import rank
from wayfold.store.runs import RunRecord


def test_a_name_that_is_text_in_one_method_and_a_number_in_another_can_be_ranked():
    values = [{"features": "speed"}, {}, {"features": 12.0}, {"features": "length"}, {"features": 3.0}]
    runs = [
        RunRecord.model_construct(id=number, parameters=one, metrics={}, seconds=1)
        for number, one in enumerate(values)
    ]
    assert [run.id for run in rank(runs, "features")] == [4, 2, 3, 0, 1]
