- id: avl7leba
  decision: address
  reason: "The count now rounds up, so an exact multiple adds no empty page."
  prevent: "Test paging at an exact multiple of the page size, and at zero."
- id: gmja4gez
  decision: address
  reason: "The last page no longer claims a next one."
- id: stlmxpr2
  decision: disagree
  reason: "Page numbers appear in public URLs, which start at 1."
- id: kl22jdjh
  decision: defer
  reason: "There are no settings yet. Tracked in #12."
