verify:
  - python -m unittest -q
regenerate:
  - run: python tools/make_docs.py
    outputs: [docs/api.md]
