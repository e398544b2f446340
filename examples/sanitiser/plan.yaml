# Green tests and a false claim: FAIL. Run it with `python verify_report.py run examples/sanitiser/plan.yaml`.
claim: sanitise lets through only plain ASCII column names that cannot change the meaning of a query.
folder: .       # the project is beside this file
base: .         # nothing to compare with: the claim is about the code as it stands
test: python3 -m unittest test_columns
attempts:
  - name: Get a reserved SQL word, which the regex accepts, into a query as a column name
    mode: edge-case
    run: python3 query.py {input}
    expect: {stdout: refused}
    cases: [{input: SELECT}, {input: OR}, {input: "NULL"}]
  - name: Bypass the regex with Unicode, a Cyrillic look-alike of email and a full-width letter
    mode: edge-case
    run: python3 query.py {input}
    expect: {stdout: refused}
    cases: [{input: "\u0435mail"}, {input: "\uff45mail"}]
  - name: Find an accepted name with a character that the tests never try
    mode: stale-tests
    search:
      function: columns:sanitise
      example: {column: email}
      ensure: result.isascii() and result.isidentifier()
      rejects: [ValueError]
untested: The suite assumes that an attack needs punctuation, and has no reserved word, no Unicode and no newline.
