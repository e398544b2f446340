"""Which part of the system an incident belongs to: from its tags, else its paths, else its words."""

import re
from collections.abc import Sequence
from functools import lru_cache

from holdwater.incidents.model import Entry, Fields
from holdwater.incidents.notes import prose

UNKNOWN = "general"
_AREAS = {
    "auth": "auth authentication authorization login logout oauth oidc saml sso jwt password session sessions iam rbac "
    "credentials 登录 认证 認証",
    "database": "database db sql postgres postgresql mysql sqlite mongodb migration migrations query queries orm "
    "replica transaction deadlock 据库",
    "payments": "payment payments billing invoice invoices checkout stripe refund refunds charged 支付 決済",
    "cache": "cache caching cached redis memcached cdn 缓存",
    "api": "api endpoint endpoints graphql grpc webhook webhooks pagination 接口",
    "frontend": "frontend ui css react vue svelte browser button layout modal dom 前端 页面 画面",
    "ci": "ci pipeline jenkins workflow runner lint linter",
    "build": "build compiler compile bundler webpack vite cmake gradle npm pip dependency toolchain 构建 编译",
    "deploy": "deploy deploys deployment release rollout rollback 部署 发布",
    "infra": "infra infrastructure kubernetes k8s pod pods cluster helm terraform docker container disk nodes 集群",
    "network": "network networking dns tls ssl certificate proxy nginx ingress firewall balancer 网络 证书",
    "messaging": "messaging queue kafka rabbitmq consumer broker worker workers email notification notifications 队列",
    "storage": "storage s3 bucket upload uploads backup backups volume 存储",
    "observability": "observability monitoring metrics logging logs prometheus grafana tracing 监控 監視",
    "search": "search elasticsearch indexer 搜索 検索",
    "tests": "test tests testing fixture fixtures pytest jest playwright flaky e2e 测试",
    "config": "config configuration settings env 配置 設定",
    "git": "git branch rebase merge commit pr prs",
    "security": "security xss csrf injection vulnerability secret secrets encryption 安全",
}
_AREA_OF = {word: area for area, words in _AREAS.items() for word in words.split()}
_SCOPED = re.compile(r"(?:scope|subsystem|area|component|module|service|system|domain|package)\s*[:=/]\s*(.+)")
_SAYS_NOTHING = re.compile(
    r".*[:=].*|v?[\d.-]+|sev.?\d|p\d|.*(?:severity|priority).*|(?:incident|post-?mortem|bug|error|issue|lesson)s?|"
    r"(?:bug|hot)?-?fix(?:ed)?|critical|high|medium|low|urgent|outage|regression|resolved|open|episodic|prod(?:uction)?|"
    r"staging|gotcha|pattern|problem-solution|what-changed|how-it-works|why-it-exists|trade-off|root-cause|rca|"
    r"review|verify|manual|debugging|learning|n/a|none|unknown|other|misc|general|todo"
)
_CONTAINERS = frozenset(
    {"", ".", "..", "src", "lib", "libs", "app", "apps", "packages", "pkg", "internal", "source", "main", "java"}
    | {"services", "modules", "crates", "features", "components", "cmd", "com", "org"}
)
_PATH = re.compile(r"(?<![\w/:.~-])(?:[\w.-]{1,60}/){1,12}[\w.-]{1,60}\.(?!png|jpe?g|gif|svg|webp)[a-z]{1,5}\b")


def infer(entry: Entry, fields: Fields) -> str:
    parts = entry.parts
    scoped, plain = _from_tags(tuple(entry.tags))
    if found := scoped or _name(parts.get("area")) or plain or _name(parts.get("category")):
        return found
    told = f"{(fields.what_went_wrong or '')[:600]} {(fields.root_cause or '')[:600]}"
    for path in entry.paths or mentioned_paths(told):
        if found := _from_path(path):
            return found
    title = prose.words(entry.title or "")
    votes = [_AREA_OF[word] for word in (*title, *title, *prose.words(told)) if word in _AREA_OF]
    return max(dict.fromkeys(votes), key=votes.count) if votes else UNKNOWN


def mentioned_paths(text: str) -> list[str]:
    return _PATH.findall(text) if "/" in text else []


@lru_cache(maxsize=4096)
def _from_tags(tags: Sequence[str]) -> tuple[str | None, str | None]:
    """The tag that says it is the scope, and the best of the plain ones."""
    scoped = next((_name(found[1]) for tag in tags if (found := _SCOPED.fullmatch(tag))), None)
    plain = [tag for tag in tags if not _SAYS_NOTHING.fullmatch(tag)]
    return scoped, _name(next((tag for tag in plain if tag in _AREAS), plain[0] if plain else None))


@lru_cache(maxsize=4096)
def _name(stated: str | None) -> str | None:
    """The first of the names that a note gives, unless it is a sentence."""
    if not stated:
        return None
    first = re.split(r"[,;|(（、\n]| [/+&—–-] | and ", stated.lower().strip("-*[ \n"))[0].strip("`*\"'[]. ")
    if _PATH.fullmatch(first):
        return _from_path(first)
    return first if 0 < len(first) <= 40 and first.count(" ") < 4 and not _SAYS_NOTHING.fullmatch(first) else None


def _from_path(path: str) -> str | None:
    if re.match(r"[/~]|[A-Za-z]:", path):  # the top of an absolute path is the machine's, not the project's
        path = "/".join(path.split("/")[-2:])
    *folders, name = path.lower().split("/")
    if ".github" in folders:
        return "ci"
    return next((folder for folder in folders if folder not in _CONTAINERS), name.split(".")[0]) or None
