"""What a checkout's git settings say about its remotes and its branch."""

import re
from typing import NamedTuple

from holdwater.core import process
from holdwater.core.git import Repo

_URL = re.compile(
    r"(?:(?P<scheme>https?|ssh|git|git\+ssh)://(?:[^/]*@)?(?P<host>\w[\w.-]*)(?P<port>:\d+)?/"
    r"|(?:[^/@]*@)?(?P<scp>\w[\w.-]+):(?!//)/?)"
    r"(?P<repo>[\w.-]+/[\w.-]+?)(?:\.git)?/*"
)


class Place(NamedTuple):
    host: str
    repo: str


class Remote(NamedTuple):
    name: str  # or a URL, which a branch's settings may give in place of a name
    place: Place | None  # None for a folder


class Checkout(NamedTuple):
    branch: str | None
    tracks: str  # the ref that the branch follows on its remote, or nothing
    tracked: Remote | None
    remotes: tuple[Remote, ...]  # the one that a plain `git push` uses first

    @property
    def branch_names(self) -> list[str]:
        """What the branch may be called on a remote."""
        followed = self.tracks.removeprefix("refs/heads/") if self.tracks.startswith("refs/heads/") else None
        return list(dict.fromkeys(name for name in (self.branch, followed) if name))

    @property
    def number(self) -> int | None:
        """`gh pr checkout` makes a branch follow refs/pull/N/head."""
        found = re.fullmatch(r"refs/pull/(\d+)/head", self.tracks)
        return int(found[1]) if found else None


def read(repo: Repo) -> Checkout:
    config = dict(entry.partition("\n")[::2] for entry in repo.names("config", "--list"))
    branch = repo.branch()
    tracked = config.get(f"branch.{branch}.remote")
    named = [key[7:-4] for key in config if key.startswith("remote.") and key.endswith(".url")]
    preferred = [config.get(f"branch.{branch}.pushremote"), config.get("remote.pushdefault"), tracked]
    remotes = {
        name: Remote(name, _place(repo, config.get(f"remote.{name}.url", name), config))
        for name in dict.fromkeys([*preferred, *sorted(named, key=lambda name: name != "origin")])
        if name and name != "."
    }
    return Checkout(branch, config.get(f"branch.{branch}.merge", ""), remotes.get(tracked or ""), (*remotes.values(),))


def _place(repo: Repo, url: str, config: dict[str, str]) -> Place | None:
    """A short form such as `gh:owner/name` is spelled out first. A rewrite to a folder or a mirror changes nothing."""
    if "://" not in url and "@" not in url:
        for key, short in config.items():
            if key.startswith("url.") and key.endswith(".insteadof") and url.startswith(short):
                url = key[4:-10] + url[len(short) :]
    found = _URL.fullmatch(url)
    if not found:
        return None
    host = (found["host"] or found["scp"]).lower()
    if (found["scheme"] or "").startswith("http"):
        host += found["port"] or ""
    elif host != "github.com":  # people with two accounts give the host an alias; -G only prints their settings
        settings = process.ask(["ssh", "-G", host], repo.root, timeout=10).stdout
        host = next(iter(re.findall(r"(?m)^hostname ([\w.-]+)$", settings)), host)
    return Place("github.com" if host in ("ssh.github.com", "www.github.com") else host, found["repo"])
