- id: cicd1552
  decision: address
  reason: "The default size has its type."
  files: [pager.py]
