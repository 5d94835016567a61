"""Uploads five recordings of each bug to a new service, and scores the groups that it makes."""

import argparse
import json
import random
import tempfile
import time
from collections import Counter
from itertools import combinations
from pathlib import Path

from end_to_end.target import prefer_headless_shell
from recordings.stage import ROOT

from .bugs import BUGS
from .service import Service, serving
from .takes import PHONES, Take


def score(service: Service, takes: dict[int, Take]) -> None:
    groups = {id: service.call(f"/api/reports/{id}")["bug"] for id in takes}
    right = 0
    for id, take in takes.items():
        top = next(iter(service.call(f"/api/reports/{id}/matches")), None)
        if top and takes[top["id"]].bug == take.bug:
            right += 1
        else:
            print(f"  {take.name} matches {top and (takes[top['id']].name, top['percent'])}")
    pairs = Counter(
        (takes[a].bug == takes[b].bug, groups[a] == groups[b])
        for a, b in combinations(takes, 2)
        if takes[a].app == takes[b].app
    )
    for group in sorted(set(groups.values())):
        bugs = Counter(take.bug for id, take in takes.items() if groups[id] == group)
        if list(bugs.values()) != [len(PHONES)]:
            print(f"  group {group} holds {dict(bugs)}")
    print(f"top match is the same bug: {right} of {len(takes)}")
    for same, name in [(True, "one bug"), (False, "different bugs in one app")]:
        total = pairs[same, True] + pairs[same, False]
        print(f"pairs of {name} that share a group: {pairs[same, True]} of {total}")
    print(f"groups: {len(set(groups.values()))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/reenact")
    parser.add_argument("--videos", type=Path, default=ROOT / "target/intake-videos")
    parser.add_argument("--data", type=Path, help="keep the service's data in this new folder")
    parser.add_argument("--seed", type=int, default=1, help="another gives other items and detours")
    parser.add_argument("--only", default="", help="bugs whose name holds this")
    args = parser.parse_args()
    prefer_headless_shell()
    args.videos.mkdir(parents=True, exist_ok=True)
    takes = [Take(bug, phone, args.seed) for bug in BUGS for phone in PHONES if args.only in bug]
    random.Random(args.seed).shuffle(takes)
    with (
        tempfile.TemporaryDirectory() as scratch,
        serving(args.binary, args.data or Path(scratch)) as service,
    ):
        for app in {take.app for take in takes}:
            service.call("/api/projects", json.dumps({"name": app, "title": app}).encode())
        uploaded = {}
        for take in takes:
            path = f"/api/projects/{take.app}/reports?title={take.name}"
            uploaded[service.call(path, take.video(args.videos).read_bytes())["id"]] = take
        while "reenact_jobs{" in service.call("/metrics"):
            time.sleep(1)
        score(service, uploaded)


main()
