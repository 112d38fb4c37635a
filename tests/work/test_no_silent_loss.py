"""Several agents edit and destroy at random. Whatever line goes, its author hears of it and gets it back."""

import itertools
import random
import re

import pytest

from iacp.checkout.work import recovery
from iacp.checkout.work.activity import Activity
from iacp.checkout.work.journal import Journal

FILES = ["src/cart.py", "src/mine.py", "src/new.py", "notes/a b.txt"]
DESTRUCTIVE = [
    "git checkout -q -- .",
    "git checkout -q -- '{file}'",
    "git reset -q --hard",
    "git clean -qfd",
    "git stash -qu; git stash drop -q",
    "rm -f '{file}'",
    "rm -rf notes",
    "echo gone > '{file}'",
    "git show 'HEAD:{file}' > ../old; mv ../old '{file}'",
    "sed -i 1,3d '{file}'",
    "sed -i '$d' '{file}'",
    "head -n 2 '{file}' > ../cut; cat ../cut > '{file}'",
]
HARMLESS = ["git add -A; git commit -qm All", "git add '{file}'", "sed -i 's/ *= */ =  /' '{file}'", "wc -l '{file}'"]


class Run:
    def __init__(self, office, shop, seed):
        self.office, self.shop, self.chance = office, shop, random.Random(seed)
        self.coders = [office.coder(shop) for _ in range(3)]
        self.heard = dict.fromkeys(self.coders, "")
        self.running = {}
        self.lines = {}
        self.numbers = itertools.count()
        self.recovered = 0

    def present(self):
        texts = ((self.shop / file).read_text() for file in FILES if (self.shop / file).exists())
        return set(re.findall(r"line\d+", "".join(texts)))

    def step(self):
        coder, file = self.chance.choice(self.coders), self.chance.choice(FILES)
        if end := self.running.pop(coder, None):
            self.heard[coder] += end()
        match self.chance.choices(["add", "destroy", "harmless", "linger", "stop"], [5, 3, 1, 1, 2])[0]:
            case "add":
                self.add(coder, file)
            case "destroy":
                self.run(coder, self.chance.choice(DESTRUCTIVE).format(file=file))
            case "harmless":
                self.run(coder, self.chance.choice(HARMLESS).format(file=file))
            case "linger":
                self.running[coder] = coder.begin("Bash", command="make test")[1]
            case "stop":
                self.heard[coder] += (coder.stop() or "") + coder.prompt()
        self.check(coder)

    def add(self, coder, file):
        word, path = f"line{next(self.numbers)}", self.shop / file
        lines = path.read_text().splitlines(keepends=True) if path.exists() else []
        if lines and self.chance.random() < 0.5:
            lines.insert(self.chance.randint(0, len(lines)), f"{word} = 1\n")
            outcome = coder.replace(file, path.read_text(), "".join(lines))
        else:
            outcome = self.run(coder, f"mkdir -p notes src; echo '{word} = 1' >> '{file}'")
        if not outcome.denial:
            self.lines[word] = coder

    def run(self, coder, command):
        outcome = coder.script(f"{command}; true") if self.chance.random() < 0.7 else coder.run(command)
        self.heard[coder] += outcome.told
        return outcome

    def check(self, doer):
        committed = self.office.machine.run("git", "grep", "-ho", "line[0-9]*", "HEAD", cwd=self.shop, check=False)
        self.lines = {word: author for word, author in self.lines.items() if word not in committed.stdout.split()}
        missing = {word: self.lines[word] for word in self.lines.keys() - self.present()}
        for word in (word for word, author in missing.items() if author is doer):
            del self.lines[word]
        for victim in (each for each in self.coders if each in missing.values() and each is not doer):
            self.recover(victim)
            lost = {word for word, author in missing.items() if author is victim} - self.present()
            assert not lost, f"{victim.identity} lost {lost}, and was told only: {self.heard[victim]}"
            self.recovered += 1

    def recover(self, victim):
        """All that it has been told of, with the call that `iacp recover` makes."""
        folder = Activity(str(self.office.machine.data / "checkouts"), str(self.shop)).folder
        told, self.heard[victim] = self.heard[victim] + victim.listen(), ""
        _, end = victim.begin("Bash", command="iacp recover")
        for loss in (each for each in Journal(folder).losses if f"iacp recover {each.id}" in told):
            for repair in recovery.repairs(Journal(folder), loss, str(self.shop)):
                repair.apply(str(self.shop))
        self.heard[victim] += end()


@pytest.mark.promise("recoverable")
@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 6))])
def test_no_line_is_lost_without_notice(office, shop, seed):
    run = Run(office, shop, seed)
    for _ in range(120):
        run.step()
    assert run.recovered >= 3
