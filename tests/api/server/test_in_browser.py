"""The report and the table, in Chromium. Screenshots go to pytest's temporary folder."""

import re

import pytest
from playwright.sync_api import expect
from support.browsing import PHONE, chromium, fits, serving, visiting
from support.toys import Toy, bidding_war, move, pay

import bluffsolve as bs

MARKUP = "</script><img src=x onerror=alert(1)>$a$"
expect.set_options(timeout=120_000)  # a first run compiles kernels


@pytest.fixture(scope="module")
def browser():
    with chromium() as found:
        yield found


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("games")
    games = {
        "battle": 'game = "bidding_war"\nbattles = 1\nmax_bids = 1\ndraws = "independent"',
        "poker": 'game = "dream_poker"\nrounds = 2',
        "cabernet": 'game = "cabernet"\nrounds = 2',
        "felix": 'game = "felix"\nrounds = 2',
    }
    for name, text in games.items():
        (folder / f"{name}.toml").write_text(text)
    limits = "--seed", 1, "--max-iterations", 2
    with serving(*folder.iterdir(), *limits) as found:
        yield found


def sit(page, address, game, second="equilibrium", name=""):
    page.goto(address)
    page.select_option("#game", game)
    page.locator("#kinds select").nth(1).select_option(second)
    page.fill("#name", name)
    page.click("#sit")


def step(page):
    """Make the first move on offer. Return False if the game is over."""
    ready = page.locator("#hint:enabled, #review:enabled")
    expect(ready).to_be_visible()
    if page.locator("#review").count():
        return False
    page.locator("button.card, button.move").first.click()
    return True


def test_two_people_play_by_a_link(browser, address, tmp_path):
    with (
        visiting(browser) as host,
        visiting(browser, viewport=PHONE) as guest,
        visiting(browser) as late,
    ):
        sit(host, address, "battle", "person", "<b>Al</b>")
        expect(host.locator("#status")).to_contain_text("Waiting for 1 more")
        for page in (guest, late):
            page.goto(host.input_value("#link"))
        guest.click("#sit")
        expect(guest.locator("#status")).to_have_text("Waiting for <b>Al</b>.")
        late.click("#sit")
        expect(late.locator("#error")).to_contain_text("Every seat is taken")
        for page in (host, guest):
            expect(page.locator("#rivals .card.down")).to_have_count(1)
            assert "token" not in page.url
        cards = [page.inner_text("#own .card b").replace("A", "1") for page in (host, guest)]
        host.get_by_role("button", name="2", exact=True).click()
        guest.reload()
        expect(guest.locator("#log")).to_contain_text("<b>Al</b> guessed 2.")
        assert guest.inner_text("#own .card b").replace("A", "1") == cards[1]
        guest.screenshot(path=tmp_path / "guest.png")
        guest.get_by_role("button", name=str(sum(map(int, cards))), exact=True).click()
        expect(host.locator("#status")).to_have_text("You lose: -4.")
        expect(guest.locator("#status")).to_have_text("You win: +4.")
        host.click("#review")
        expect(host.locator("#advice")).to_contain_text(re.compile("Your 1 move gave away [1-9]"))


@pytest.mark.parametrize("game", ["battle", "poker", "cabernet", "felix"])
def test_a_game_against_bots_on_a_phone(browser, address, tmp_path, game):
    with visiting(browser, viewport=PHONE) as page:
        sit(page, address, game)
        page.click("#hint", timeout=120_000)
        expect(page.locator("#advice")).to_contain_text("This advice is")
        page.screenshot(path=tmp_path / "hint.png")
        while step(page):
            assert fits(page)
        page.click("#review")
        expect(page.locator("#advice")).to_contain_text("gave away")


def test_a_report_is_clicked_through_with_no_network(browser, tmp_path):
    solution = bs.solve(bidding_war(battles=1, max_bids=1, draws="independent"))
    bs.report(solution, tmp_path / "report.html", max_iterations=30)
    with visiting(browser, viewport={"width": 1200, "height": 800}) as page:
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto((tmp_path / "report.html").as_uri())
        expect(page.locator("#verdicts")).to_contain_text("Whoever guesses second")
        expect(page.locator("#strategy_0")).to_be_in_viewport()
        page.screenshot(path=tmp_path / "report.png")
        while (moves := page.locator("#step button:enabled")).count():
            moves.first.click()
        expect(page.locator("#step")).to_contain_text("The game is over: seat 0 gets")
        page.locator("#path button").nth(2).click()
        expect(page.locator("#step")).to_contain_text("Seat 0 is to move")
        page.set_viewport_size(PHONE)
        assert (len(asked), fits(page)) == (1, True)


def test_a_games_text_stays_text_in_a_report(browser, tmp_path):
    game = Toy(move(0, MARKUP, **{MARKUP: pay(1, -1), "b": pay(0, 0)}))
    game.name = MARKUP
    bs.report(bs.solve(game), tmp_path / "report.html")
    with visiting(browser) as page:
        page.goto((tmp_path / "report.html").as_uri())
        page.get_by_role("button", name=MARKUP).click()
        assert (page.locator("img").count(), page.inner_text("h1")) == (0, f"How to play {MARKUP}")
