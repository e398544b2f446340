#!/usr/bin/env python3
"""An agent's hook: reads one event on stdin, and is silent unless it has something to say."""

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))

if __name__ == "__main__":
    try:
        from holdwater.hooks import events

        sys.stdout.write(events.answer(sys.stdin.buffer.read()))
    except Exception as error:
        print(f"Holdwater's hook let this through undecided: {error!r}", file=sys.stderr)
