# A fix that holds: PASS. Run it with `python verify_report.py run examples/pagination/plan.yaml`.
claim: total_pages returns the right count when total_items is an exact multiple of page_size.
folder: .       # the project is beside this file
base: before    # a folder with the files as they were; in a repository, a commit
test: python3 -m unittest test_pager
attempts:
  - name: 20 items in pages of 10, an exact multiple, must not make a third page
    mode: edge-case
    run: python3 -c "import pager; print(pager.total_pages(20, 10))"
    expect: {stdout: "2"}
  - name: Break it at the extreme multiples, with no items, one full page, or more than a float can hold
    mode: edge-case
    run: python3 -c "import pager; print(pager.total_pages({input}))"
    cases:
      - {input: "0, 10", stdout: "0"}
      - {input: "10, 10", stdout: "1"}
      - {input: "3 * (10**17 + 1), 3", stdout: "100000000000000001"}
  - name: Find any size at which a page is lost or invented
    mode: edge-case
    search:
      function: pager:total_pages
      example: {total_items: 20, page_size: 10}
      require: 0 <= total_items < 10**9 and page_size > 0
      ensure: result == len(range(0, total_items, page_size))
  - name: Find a total that is no multiple, and whose count the fix has changed
    mode: regression
    search:
      function: pager:total_pages
      example: {total_items: 21, page_size: 10}
      require: total_items > 0 and page_size > 0 and total_items % page_size
      ensure: result == old
untested: They try one exact multiple, at one page size, and never an empty list.
