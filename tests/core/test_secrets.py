import json

from hypothesis import given
from hypothesis import strategies as st

from holdwater.core import secrets

KEY = "ghp_" + "a1" * 18


def test_a_label_masks_output_but_not_a_reviewers_code():
    code = "call(api_key=settings.API_KEY) in sk-learn-model-comparison-notes.md"
    assert secrets.mask(f"{code} {KEY}") == f"{code} [masked]"
    assert secrets.mask_output("password=hunter22") == "password=[masked]"


@given(st.text(), st.sampled_from(["\n", '"', " ", "\\"]), st.booleans())
def test_a_masked_document_is_still_json_and_keeps_its_exact_keys(words, before, ascii):
    document = {"reason": [f"{words}{before}{KEY} "], "path": KEY, "line": 3}
    read = json.loads(secrets.masked_json(document, exact=["path"], ascii=ascii))
    assert read == {"reason": [f"{words}{before}[masked] "], "path": KEY, "line": 3}
