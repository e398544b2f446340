"""Bots that report on builds, previews, coverage and paperwork, and review nothing outside a thread."""

from holdwater.review.findings.markdown import Block
from holdwater.review.findings.reader import Reader, Reading


class Service(Reader):
    logins = (
        *("vercel", "netlify", "cloudflare-workers-and-pages", "cloudflare-pages", "railway-app", "render", "supabase"),
        *("codecov", "codecov-commenter", "coveralls", "codspeed-hq", "sonarcloud", "sonarqubecloud", "nx-cloud"),
        *(
            "dependabot",
            "renovate",
            "changeset-bot",
            "pkg-pr-new",
            "mergify",
            "stale",
            "linear",
            "height",
            "gitauto-ai",
        ),
        *(
            "claassistant",
            "cla-assistant",
            "google-cla",
            "linux-foundation-easycla",
            "codesandbox",
            "bolt-new-by-stackblitz",
        ),
    )

    def body(self, blocks: list[Block]) -> Reading:
        return Reading()
