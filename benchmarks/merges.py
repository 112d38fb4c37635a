"""Replays a repository's real merges through the hooks, and compares what the agents are told with what git finds.

For each merge, two agents start in worktrees at the merge base. Each makes the changes of one parent,
half of the files with an edit tool and half through the shell. Then both stop.

Run it from the project's root, on clones of your choice: .venv/bin/python -m benchmarks.merges CLONE...
"""

import os
import re
import subprocess
import sys
from collections import Counter

from tests.support.coders import Office
from tests.support.machine import Machine

TARGET, MOST_ALARMS = 0.98, 0.01


def git(folder, *arguments, check=True):
    return subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=check).stdout


def paths(output):
    return set(os.fsdecode(output).split("\0")) - {""}


def merges(clone):
    """Those in which both sides changed something, with the files that each did."""
    for line in git(clone, "rev-list", "--merges", "--max-parents=2", "--parents", "origin/HEAD").decode().splitlines():
        merge, *parents = line.split()
        for base in git(clone, "merge-base", *parents, check=False).decode().split():
            changed = [paths(git(clone, "diff", "--name-only", "--no-renames", "-z", base, each)) for each in parents]
            if all(changed):
                yield merge, base, parents, changed


def conflicted(clone, parents):
    listed = git(clone, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", *parents, check=False)
    return {re.sub(r"~[0-9a-f]{40}$", "", each) for each in paths(listed.partition(b"\0")[2])}


def make_changes(coder, commit, files):
    """Returns what the agent hears meanwhile."""
    kept = paths(git(coder.folder, "ls-tree", "-r", "--name-only", "-z", commit))
    by_tool = [each for each in sorted(files)[::2] if each in kept and (coder.folder / each).is_file()]
    heard = []
    for tool, batch in [*(("Edit", [each]) for each in by_tool), ("Bash", sorted(files - set(by_tool)))]:
        denial, end = coder.begin(tool, **{"command": "./change.sh"} if tool == "Bash" else {"file_path": batch[0]})
        assert denial is None, denial
        if batch:
            git(coder.folder, "--literal-pathspecs", "restore", f"--source={commit}", "--", *batch)
        heard.append(end())
    return heard


def all_heard(coder):
    heard = []
    while text := coder.stop() or coder.prompt():
        heard.append(text)
    return heard


def replay(office, clone, base, parents, changed):
    """What each of the two agents is told."""
    git(clone, "update-ref", "refs/heads/main", base)
    coders = []
    for name in ("one", "other"):
        git(
            clone,
            "worktree",
            "add",
            "--quiet",
            "--detach",
            folder := clone.with_name(f"{name}-{parents[1][:12]}"),
            base,
        )
        coders.append(office.coder(folder))
    heard = [make_changes(*each) for each in zip(coders, parents, changed, strict=True)]
    for _ in range(2):
        heard = [earlier + all_heard(coder) for earlier, coder in zip(heard, coders, strict=True)]
    for coder in coders:
        coder.leave()
        git(clone, "worktree", "remove", "--force", coder.folder)
    for trouble in filter(None, (coder.told_its_person for coder in coders)):
        print(f"  {trouble}")
    return ["\n".join(each) for each in heard]


def measure(office, source):
    clone = office.machine.root / f"{len(os.listdir(office.machine.root))}" / "clone"
    git(office.machine.root, "clone", "--quiet", "--no-checkout", os.path.abspath(source), clone)
    found, counts = list(merges(clone)), Counter()
    git(clone, "remote", "remove", "origin")
    office.enable(clone)
    for merge, base, parents, changed in found:
        truth = conflicted(clone, parents)
        clean = (changed[0] & changed[1]) - truth
        texts = replay(office, clone, base, parents, changed)
        told = [{each.strip('"') for each in re.findall(r"a merge conflict in (.+?): ", text)} for text in texts]
        missed, wrong = truth - (told[0] & told[1]), (told[0] | told[1]) - truth
        alarms = re.findall(r"Conflict \w+: (.*(?:new code|a migration).*?)\. (?:You|Theirs|Nobody)", texts[0])
        counts.update(merges=1, conflicts=len(truth), missed=len(missed), clean=len(clean), wrong=len(wrong))
        counts.update(clean_merges=not truth, alarms=bool(alarms and not truth))
        print(f"{counts['merges']} of {len(found)}", end="\r", file=sys.stderr)
        for remark in [*(f"missed {each}" for each in missed), *(f"wrongly {each}" for each in wrong), *alarms]:
            print(f"  {merge[:10]}{' (conflicts)' * bool(truth)}: {remark}", flush=True)
    print(
        f"{source}: {counts['merges']} merges. Both agents were told of {counts['conflicts'] - counts['missed']} of "
        f"{counts['conflicts']} that conflict. False warnings: {counts['wrong']}, beside {counts['clean']} files that "
        f"merge cleanly. {counts['alarms']} of {counts['clean_merges']} clean merges raised another alarm."
    )
    return counts


def main():
    with Machine() as machine:
        office = Office(machine)
        counts = sum((measure(office, source) for source in sys.argv[1:]), Counter())
    is_exact = (
        counts["missed"] <= (1 - TARGET) * counts["conflicts"] and counts["wrong"] <= (1 - TARGET) * counts["clean"]
    )
    return int(not (counts["conflicts"] and is_exact and counts["alarms"] <= MOST_ALARMS * counts["clean_merges"]))


if __name__ == "__main__":
    sys.exit(main())
