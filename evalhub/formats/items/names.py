"""What the columns of a table of outputs are called."""

import re
from functools import partial

from evalhub.formats.names import USUAL_NAMES, columns_named, plain_name, rank_among

# Other roles are named as in a table of judgments. Within a role, earlier names win.
_OWN = {
    "output": """prediction predictions predict pred generation generated generated_text
        model_output model_response model_answer system_output mt_output mt hypothesis hyp decoded
        response completion output translation candidate reply simplification sys_ref out
        系统输出 模型输出 机器译文 输出 译文 翻译 回复 ausgabe übersetzung""",
    "reference": """reference references ref refs reference_text reference_translation
        reference_answer reference_summary 参考 参考译文 参考答案 referenz""",
    # An output in one file, and the right answer or the prompt in the next.
    "loose output": "summary caption 回答 摘要 target tgt text answer 文本",
    "loose reference": """target targets tgt gold gold_answer golden_answer ground_truth expected
        expected_output expected_answer 标准答案 answers answer label summary highlights solution
        output 答案 摘要""",
    "tag": """domain 领域 domäne category topic genre dataset subset split type task subject
        language knowledge fact 类别 类型""",
    "trial": "trial trial_id attempt rollout",
    "rubric": "rubric rubrics checklist 评分细则",
    "passages": "passages contexts retrieved_contexts ctxs docs",
    "claims": "claims atomic_facts",
    "unit item": "event_id",
    "unit text": "question_text part scu content_unit",
    "weight": "weight",
}
_NAMES = USUAL_NAMES | {role: tuple(map(plain_name, names.split())) for role, names in _OWN.items()}

# Words within a name never decide a role. They only raise a doubt, or order what is proposed.
OUTPUT_WORD = re.compile(
    r"output|pred|generat|\bgen\b|resp|completion|\bhyp|result|answer|translat|summar|reply"
    r"|输出|译文|回答|回复|预测|生成"
)
REFERENCE_WORD = re.compile(r"\bref|gold|target|expected|truth|\btrue\b|correct|参考|标准")
REMARK_WORD = re.compile(r"\bnotes?\b|comment|remark|explanation|reason|rationale|备注")
ID_WORD = re.compile(r"\b(u?u?id|idx|index|key|hash|no|nr)\b|编号|序号")
NUMBERED_REFERENCE = re.compile(r"(reference|ref|参考译文)([0-9]+|[a-d])")

rank_of = partial(rank_among, _NAMES)
named = partial(columns_named, usual_names=_NAMES)


def words_in(name: str) -> str:
    """`gpt4 raw output` for `gpt4_rawOutput`."""
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).lower()
