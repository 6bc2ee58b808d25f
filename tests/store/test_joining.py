from arena.store.drafts import Draft
from arena.store.store import Store


def test_joining_two_seasons_loses_no_draft():
    with Store(None, create=True) as store:
        for season, person, code in [("new", "1", "a"), ("new", "2", "b"), ("old", "2", "c")]:
            store.drafts.save(season, person, Draft(0, code))
        store.seasons.join("new", into="old")
        assert [store.drafts.of("old", person).code for person in "12"] == ["a", "c"]
        (earlier,) = store.drafts.earlier("old", "2")
        assert earlier.opening == "b" and earlier.kept.endswith("+00:00")
