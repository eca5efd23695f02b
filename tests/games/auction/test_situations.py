"""How a situation at an auction is read, and refused."""

import pytest

import bluffsolve as bs
from bluffsolve.games.auction.situation import read_situation

WINE = "hand:1,2,3,4,6,0(0-10),7,10 offer:7 backs:0-10,1-3,0-6"
CATS = "hand:-8,-5,0,3,5,8,11,15,big_dog offer:15"


def view_of(name, **situation):
    return read_situation(bs.load_game(name).notation, situation).view


@pytest.mark.parametrize(
    "said",
    [
        {"history": f"{WINE} bid:2 pass bid:4"},
        {
            "history": "\ufeffHAND: 1 2 3 4 6 0 (0\u201310) 7 10\r\nOffer: 7\r\n"
            "Backs: 0-10 / 1-3 / 0-6\r\nbid: 2, Pass, bid: 4\r\n"
        },
        {"hand": "1,2,3,4,6,10,0(0-10)", "offer": 7, "backs": "0-10,1-3,0-6", "bids": "2,pass,4"},
        {
            "hand": [1, 2, 3, 4, 6, 7, 10, [0, 0, 10]],
            "offer": [7, 0, 10],
            "backs": [[0, 10], [1, 3], [0, 6]],
            "bids": [2, "pass", 4],
        },
        {
            "removed": "0(0-6)",
            "offer": "7(0-10)",
            "backs": "0..10 1..3 0..6",
            "bids": "bid 2; PASS; bid 4",
            "chips": "15,15,15",
        },
    ],
)
def test_one_cabernet_situation_in_many_ways(said):
    view = view_of("cabernet", **said)
    assert (view.seat, view.history) == (
        0,
        "hand:1(1-3),2(1-3),3(1-3),4(0-6),6(0-6),0(0-10),7(0-10),10(0-10) offer:7(0-10) "
        "backs:0-10,1-3,0-6 bid:2 pass bid:4",
    )


def test_felix_keywords_find_the_seat_and_read_back():
    view = view_of(
        "felix",
        hand="\u22128, Rabbit, Big Dog",
        offer=15,
        mice="20,3,9,30",
        cats="12,-4,0,7",
        start=3,
        played="3,5/8//11",
        shown="little dog, 8",
        bids="2 pass",
    )
    assert (view.seat, view.table.round, view.table.money) == (1, 5, (22, 3, 9, 30))
    assert view.legal_actions() == ["pass", 3]
    assert view_of("felix", history=view.history) == view


def test_a_cellar_is_told_by_its_backs():
    said = {
        "hand": "1,2,3,4,6",
        "offer": 7,
        "chips": "10,2,20",
        "cellars": "/0-10 10(0-10) 1-3/0-6",
    }
    view = view_of("cabernet", **said, backs="1-3 0-10 0-6", bids="5 pass open:1-3", shown=2)
    assert (view.seat, view.legal_actions()) == (1, ["pass", "open:1.0", "open:1.1"])
    assert view_of("cabernet", history=view.history) == view


@pytest.mark.parametrize(
    ("name", "said", "message"),
    [
        ("cabernet", f"{WINE} bid:2 bid:2 bid:99", "Move 4, 'bid:2'.*bid from 3 to 15"),
        ("cabernet", f"{WINE} bid:16", "Move 3.*15 to spend"),
        ("cabernet", f"{WINE} open:1.0", "Move 3.*may pass, or bid"),
        ("cabernet", f"{WINE} pass pass bid:1", "Move 5.*Next comes your offer"),
        ("cabernet", f"{WINE} pass pass offer:7", "Move 5.*You hold"),
        (
            "cabernet",
            f"{WINE} pass pass offer:1 backs:1-3,1-3,1-3 pass open:1.1 show:4",
            "Move 9.*back 1-3",
        ),
        (
            "cabernet",
            f"{WINE} pass pass offer:1 backs:1-3,1-3,1-3 pass open:1.0 show:10",
            "Move 9.*know this card",
        ),
        ("cabernet", f"{WINE} bid:2", "Seat 1 is to move"),
        ("cabernet", WINE.replace("offer:7", "offer:0"), "Move 1.*only one of them"),
        ("cabernet", WINE.replace(",0-6", ""), "Move 2.*Give 3 backs"),
        ("cabernet", WINE.replace("1-3", "1-4"), "one of the backs"),
        ("cabernet", "hand:1,1,2", "1.1-3. 2 times"),
        ("cabernet", "bid:3", "Cannot read the history"),
        ("felix", f"{CATS} show:3 bid:1 pass bid:2", "Move 5.*turned up"),
        ("felix", f"{CATS} show:3 pass", "Next comes a card that is turned up"),
        ("felix", f"{CATS} show:3 open:1.0", "Nothing can be opened"),
        ("felix", f"{CATS} show:4", "Move 2.*one of -8, -5"),
        (
            "felix",
            f"{CATS} show:3 pass show:15 pass show:5 pass show:5 bid:2",
            "Move 9.*from 1 to 1",
        ),
        (
            "felix",
            f"{CATS} show:3 pass show:15 pass show:5 pass show:5 pass offer:0 show:3",
            "Move 11.*Seat 0 has no 3 left",
        ),
        ("felix", "hand:-8,-5,0,3,5,8,11,15,big_dog,little_dog", "1 of 10 are removed"),
        ("felix", {"hand": "3,5", "mice": "40,40,40,40"}, "the game has 87"),
        ("felix", {"hand": "3,5", "cats": "1,2"}, "2 entries for 4 players"),
        ("felix", {"hand": "3,5", "mice": "20,20,20,20", "rewards": "yes"}, "bank has 7 mice"),
        ("felix", {"hand": "3,5", "played": "3///", "seat": 0}, "has played 3"),
        ("felix", {"hand": "3,5"}, "Say which is yours"),
        ("felix", {"offer": 3, "shown": "5,8"}, "Next comes a bid or a pass"),
        ("felix", {"offer": 3, "shown": 5, "bids": "2,1"}, "In bids, '1'"),
        ("felix", {"offer": 3, "shown": 5, "seat": 0}, "know this card to be 3"),
        ("felix", {"bids": 1}, "Next comes your offer"),
        ("felix", {"backs": "1-3"}, "same back"),
        ("cabernet", {"hand": "1,2", "seat": 0, "chips": "500,0,0"}, "at most 225"),
        ("cabernet", {"cellars": "1-3//"}, "more bottles than 0 rounds"),
    ],
)
def test_an_impossible_situation_is_refused_where_it_goes_wrong(name, said, message):
    with pytest.raises(bs.BluffsolveError, match=message):
        bs.recommend(bs.load_game(name), **({"history": said} if isinstance(said, str) else said))


def test_a_rival_cannot_show_one_back_too_often():
    history = "hand:1,2,3,4,6,0(0-10),7,10"
    for offer, back in ((4, "0-6"), (6, "0-6"), (7, "0-10"), (10, "0-10")):
        history += f" offer:{offer} backs:{back},1-3,{back} pass pass"
    with pytest.raises(bs.BluffsolveError, match=r"Move 14.*seat 1 cannot offer one more"):
        view_of("cabernet", history=history, seat=0)


@pytest.mark.parametrize("word", [False, "no", "None", 0])
def test_a_later_round_of_felix_may_have_no_rewards(word):
    said = {"hand": "3,5", "offer": 8, "shown": "0,8", "bids": "pass"}
    view = view_of("felix", **said, rewards=word)
    assert (view.table.money[0], view_of("felix", **said).table.money[0]) == (15, 17)
    assert view.history.startswith("hand:3,5,8 rewards:no offer:8")
    assert view_of("felix", history=view.history) == view


def test_rewards_that_are_not_mentioned_are_noted_as_assumed():
    said = {"hand": "3,5", "seat": 0, "mice": "15,15,15,15"}
    notation = bs.load_game("felix").notation
    assert "rewards" in read_situation(notation, said).notes[0]
    assert "rewards" not in read_situation(notation, said | {"rewards": True}).notes[0]
