"""Make the example files: an invented town, its follows and its tweets. No real person is in it."""

import csv
import random
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path

HERE = Path(__file__).parent
FIRST = (
    "Ada Bo Cleo Dev Eli Farah Gus Hana Ivo Jun Kofi Lena Mateo Noor Olga Priya Rui Sven Zoë Yuki"
)
LAST = "Alder Birch Cedar Elm Fir Hazel Juniper Larch Maple Oak Pine Rowan Spruce Willow Yew"
CLUBS = {
    "#cycling": "ride hill gravel tyre route climb sprint",
    "#baking": "sourdough oven starter crumb flour rye loaf",
    "#birding": "heron marsh dawn warbler scope nest migration",
    "#jazz": "trio gig solo record bass set encore",
    "#python": "release bug test spark notebook patch graph",
    "#gardening": "tomatoes compost frost seeds beans mulch harvest",
}
SHARES = (9, 7, 5, 4, 3, 2)
OPENINGS = ("new", "today:", "loving this", "any tips on", "finally some", "more", "what a")


def main() -> None:
    rng = random.Random(7)
    names = [" ".join(pair) for pair in product(FIRST.split(), LAST.split())]
    rng.shuffle(names)
    users = range(1, len(names) + 1)
    club = {user: rng.choices(list(CLUBS), SHARES)[0] for user in users}
    handle = {u: names[u - 1].lower().replace(" ", "_").replace("ë", "e") for u in users}
    town = users[:-9]  # the last nine keep to themselves

    def pick(user: int) -> int:
        others = [other for other in town if other != user]
        fame = [(14 if club[other] == club[user] else 0.5) / (other + 3) for other in others]
        return rng.choices(others, fame)[0]

    follows = {(user, pick(user)) for user in town for _ in range(rng.randint(2, 16))}
    follows |= {(b, a) for a, b in sorted(follows) if rng.random() < 0.25}
    follows |= {(292, 293), (293, 294), (294, 292), (295, 294), (296, 297), (298, 299)}
    lines = [f"{a} {b} {rng.randint(1, 9)}\n" for a, b in sorted(follows)]
    (HERE / "follows.txt").write_text("".join(["# follower followed distance\n", *lines]))
    (HERE / "users.tsv").write_text("".join(f"{u}\t{names[u - 1]}\n" for u in users), "utf-8")

    def text_by(user: int) -> str:
        words = [rng.choice(OPENINGS), *rng.sample(CLUBS[club[user]].split(), rng.randint(1, 6))]
        words += ["with", f"@{handle[pick(user)]}"] * (rng.random() < 0.4)
        words += [f"https://example.org/{club[user][1:]}"] * (rng.random() < 0.1)
        words += [club[user]] * (rng.random() < 0.7)
        return " ".join(words + rng.sample(["#weekend", "#local", "#rain"], rng.random() < 0.25))

    def time_of(user: int) -> datetime:
        """Each club has its busy week."""
        peak = 4 + 7 * list(CLUBS).index(club[user])
        day = rng.gauss(peak, 3) % 42 if rng.random() < 0.6 else rng.uniform(0, 42)
        return datetime(2024, 3, 4) + timedelta(minutes=int(day * 1440))

    posts, latest = [], {}
    for moment, user in sorted((time_of(user), user) for user in rng.choices(town, k=800)):
        other, kind = pick(user), rng.random()
        if kind > 0.75:
            text = f"RT @{handle[other]}: {latest.setdefault(other, text_by(other))}"
        else:
            latest[user] = text = f"@{handle[other]} " * (kind < 0.3) + text_by(user)
        posts.append([len(posts) + 1, moment, handle[user], text])
    with (HERE / "tweets.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [["id", "created_at", "user", "text"], *posts]
        )


if __name__ == "__main__":
    main()
