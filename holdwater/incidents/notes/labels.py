"""What a heading, a bold label, a table column or a key says about the text under it."""

import re
from functools import lru_cache

_WORDINGS = {
    "what": "what happened, what went wrong, what broke, what failed, what i did wrong, problem, issue, bug, incident, "
    "failure, fault, mistake, outage, defect, vulnerability, what, "
    "problema, problème, probleme, was ist passiert, проблема",
    "summary": "summary, overview, description, tldr, tl dr, abstract, synopsis, resumen, resumo, résumé, "
    "zusammenfassung",
    "symptom": "symptom, observed, observed behavior, observed behaviour, behavior, behaviour, error, error message, "
    "síntoma, sintoma, symptôme, симптом, симптомы",
    "impact": "impact, consequence, blast radius, damage, effect, impacto, auswirkung",
    "context": "context, detail, background, situation, leadup, lead up, narrative, detection, contexto",
    "investigation": "investigation, analysis, debugging, finding, discovery",
    "cause": "root cause, rootcause, cause, caused by, rca, diagnosis, why it happened, why this happened, "
    "why did it happen, why did this happen, why it broke, why it failed, five why, what caused it, "
    "causa, causa raíz, causa raiz, cause racine, ursache, причина, корневая причина",
    "factors": "contributing factor, contributing cause, causal factor, trigger, contributor",
    "why": "why, reason",
    "mechanism": "why this work, why it work, why the fix work, why this fixes it, explanation",
    "fix": "fix, fixe, fixed, fixed by, hotfix, solution, resolution, resolved by, remediation, remedy, mitigation, "
    "recovery, workaround, repair, correction, action taken, what we did, what i did, what fixed it, what worked, "
    "how we fixed it, how i fixed it, how it was fixed, how it was resolved, change made, what changed, "
    "solución, solucion, solução, solucao, correção, resolución, résolution, correctif, lösung, решение, исправление",
    "suggested": "suggestion, proposal, fix needed, possible fix, potential fix, planned fix, attempt next",
    "failed": "what didnt work, what did not work, what doesnt work, what failed to work, attempt, tried, dead end, "
    "what we tried, what i tried, failed attempt, failed approach, failed approache, alternative, "
    "alternative considered",
    "prevent": "prevention, preventive, preventative, prevent, preventive context, preventative context, watch for, "
    "watch out, watch out for, lesson, lesson learned, lesson learnt, learning, learned, takeaway, what we learned, "
    "what i learned, how to apply, how to avoid, how to prevent, how to avoid this, how to prevent this, next time, "
    "going forward, rule, guardrail, safeguard, prevent recurrence, preventing recurrence, recurrence prevention, "
    "preventive action, preventative action, what would have prevented it, what would have prevented this, "
    "would have prevented, insight, do differently, avoid, prevención, prevenção, prévention, lecciones aprendida, "
    "lições aprendida, prävention, выводы, уроки",
    "actions": "action item, action, corrective, corrective action, follow up, followup, follow up action, next, "
    "follow up improvement, recommendation, improvement, process improvement, what could be improved, "
    "what can be improved, future work",
    "timeline": "timeline, chronology, sequence of event, timeline of event, response, cronología",
    "severity": "severity, severity level, sev, severidad, severidade, sévérité, gravité, schweregrad, criticality",
    "priority": "priority, prioridad, prioridade",
    "date": "date, logged, created, created at, created date, created on, timestamp, occurred, occurred at, when, "
    "start, started, start time, reported, detected, discovered, date solved, solved date, fecha, datum, дата",
    "area": "subsystem, module, area, scope, service, component, system",
    "category": "category",
    "tags": "tag, label, keyword, concept",
    "paths": "path, file, related file, file modified, modified file, file changed, file path",
    "times": "occurrence, recurrence count",
    "status": "status, resolved, owner, author, commit, commit pr, pr, duration, reproducible, source, see also, "
    "pattern key, first seen, last seen, promoted, branch, ticket",
    "aside": "related, related issue, related doc, related documentation, reference, link, appendix, verification, "
    "validation, attendee, what went well, what worked well, where we got lucky, metadata, stat, recurrence",
}
_ROLE = {wording: role for role, wordings in _WORDINGS.items() for wording in wordings.split(", ")}

# Chinese, Japanese and Korean labels are compounds, so they are matched by what they contain, in this order.
_COMPOUNDS = {
    "aside": "うまくいったこと|良かった|做得好|参考|関連(?!ファイル)|验证|驗證|検証|メタデータ|元数据|評価",
    "failed": "尝试|嘗試|无效|失败的?方案|試したこと|試行",
    "suggested": "建[议議].*(?:修[复復]|方案)|(?:修[复復]|解决)建[议議]|修正案|対応案|待修复",
    "prevent": "教[训訓]|[预預]防|予防|防止|防[范範]|避免|经验|經驗|反思|启示|如何应用|学び|学んだ|注意|规则|재발|교훈",
    "actions": "改[进進]|改善|后续|後續|行[动動]项|アクション|今後|恒久|建[议議]|待办",
    "factors": "寄与要因|促成因素|诱因",
    "cause": "根因|原因|起因|真因|要因|根源|なぜなぜ|원인",
    "timeline": "时间[线轴]|時間[線軸]|タイムライン|時系列|経緯|经过|过程|타임라인",
    "severity": "严重|嚴重|重大度|深刻度|重要度|级别|等级|等級|障害レベル|심각도",
    "priority": "优先级|優先[度級]",
    "date": "日期|日付|日時|发生时间|故障时间|影響期間|^时间$|発生日|날짜",
    "fix": "修[复復正]|解[决決]|[处處]理|处置|対[応処策]|復旧|恢复|止血|措施|해결|조치",
    "area": "模块|组件|影響サービス|コンポーネント",
    "impact": "影[响響]|영향",
    "symptom": "症[状狀]|[现現]象|表现|报错|错误|エラー|증상",
    "summary": "概[要述]|摘要|简述|描述|サマリ|要約|요약|개요",
    "what": "问题|問題|事象|故障|障害|事故|发生了什么|何が起き|起きたこと|문제",
    "context": "背景|上下文|详情|詳細",
    "investigation": "调查|調査|排查|分析",
    "status": "状态|狀態|ステータス",
}
_WIDE = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_LONGEST_COMPOUND = 10

# Words that qualify a label without changing what it is: "Technical root cause analysis", "Solution implemented".
_QUALIFIER = re.compile(
    r"\b(?:the|an?|our|key|main|primary|real|actual|true|direct|underlying|technical|detailed|executive|final|working|"
    r"immediate|permanent|temporary|quick|short term|long term|applied|implemented|taken|verified|confirmed|"
    r"incident|customer|user|business|affected|impacted|analysis|description|statement|summary|overview|detail|"
    r"guidance|guideline|strategy|strategie|measure|step|tip|checklist|note|plan|general|best practice|"
    r"for (?:the )?future|for next time|in (?:the )?future|(?<=detail )of|(?<=summary )of|(?<=description )of)\b"
)
_NOT_YET = re.compile(r"(?:suggested|proposed|recommended|planned|possible|potential|pending) (.+)")
_IN_VAIN = re.compile(
    r"(?:attempted|failed|rejected|unsuccessful|first|wrong) (?:fix|solution|attempt|approach)"
    r"|fix (?:tried|attempt(?:ed)?)$"
)
_JOINER = re.compile(r" and |[&/+,与和及・、]|(?<![こた])と")


@lru_cache(maxsize=8192)
def roles(label: str) -> tuple[str, ...]:
    """The roles that a label names: none, one, or several for "Root cause and fix"."""
    if len(label) > 70:
        return ()
    if re.search(r"(?i)[(\[](?:failed|unsuccessful|no effect|did(?:n['’]t| not) (?:work|help))[)\]]", label):
        bare = re.split(r"[(\[]", label)[0]
        return ("failed",) if roles(bare) == ("fix",) else roles(bare)
    if re.search(r"(?i)[(\[](?:proposed|suggested|planned|pending|todo|not (?:yet )?\w+)[)\]]", label):
        return ("suggested",) if roles(re.split(r"[(\[]", label)[0]) == ("fix",) else ()
    bare = re.sub(r"[(（].*?[)）]|^\W*(?:[一二三四五六七八九十]+、|[IVX]+\.)", " ", label)
    bare = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", bare).lower()
    if whole := _role(bare, compound=not _JOINER.search(bare)):
        return (whole,)
    each = [_role(part, compound=True) for part in _JOINER.split(bare)]
    return tuple(dict.fromkeys(filter(None, each))) if each[0] else ()


def _role(label: str, compound: bool) -> str | None:
    words = " ".join(re.findall(r"[^\W\d_]+", re.sub("['’]", "", label)))
    if _WIDE.search(words):
        if not compound or len(_WIDE.findall(words)) > _LONGEST_COMPOUND:
            return None
        return next((role for role, pattern in _COMPOUNDS.items() if re.search(pattern, words)), None)
    singular = re.sub(r"(?<=\w[^\Wsiu])s\b|(?<=\bwhy)s\b", "", words)
    if role := _ROLE.get(words) or _ROLE.get(singular):
        return role
    if _IN_VAIN.match(singular):
        return "failed"
    if (later := _NOT_YET.match(singular)) and (role := _role(later[1], compound)):
        return {"fix": "suggested", "actions": "actions", "prevent": "prevent"}.get(role)
    if role := _ROLE.get(" ".join(_QUALIFIER.sub(" ", singular).split())):
        return role
    if re.match(r"(?:how to )?prevent(?:ing|ion)? |lesson (?:for|from) ", singular):
        return "prevent"
    if re.fullmatch(r"date \w+", singular):
        return "date"
    return "summary" if re.fullmatch(r"\w+ (?:summary|overview|description)", singular) else None
