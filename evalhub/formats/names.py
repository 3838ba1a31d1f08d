"""The usual names of columns, by the role that they play."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

# Within a role, earlier names win: beside `seg_id`, a column `id` is only the row's number.
_NAMES = {
    "item": """item item_id seg_id segment_id sid seg sentence_id sent_id original_sentence_id
        question_id qid prompt_id example_id sample_id instance_id source_id src_id input_id mr_id
        image_id text_id unit_id segment_number segment_no item_number item_no line_id line_number
        src_index sentence_number sentence_no sent_no text_no text_nr text_number
        编号 句子编号 条目编号 题号 条目 样本编号 项目编号
        segment_nr satz_id satz_nr id uid segment line idx index no nr
        nummer number 序号 项目 样本""",
    "system": """system system_id system_name sys_id sys sys_name model model_id model_name
        generator engine mt_system mt_engine translation_system bot team 系统 系统名称 系统名 模型
        模型名称 modell condition summariser summarizer""",
    "rater": """rater rater_id annotator annotator_id worker worker_id judge judge_id evaluator
        evaluator_id coder coder_id participant participant_id assessor reviewer reviewer_id
        rater_name annotator_name labeler labeller labeler_id labeller_id
        grader respondent respondent_id prolific_pid
        标注者 标注员 标注人 评分者 评分人 评分员 评估者 评测员 评价者 评委 bewerter bewerterin
        annotatorin prüfer prüferin gutachter user_id username performer user subject subject_id""",
    "value": """value score rating label scores ratings raw_score raw.scr human_score judgment
        judgement grade 分数 得分 评分 打分 分值 标签 bewertung punkte punktzahl wert note answer
        vote annotation 答案 rank ranking 排名""",
    "criterion": """criterion criteria aspect dimension 维度 评价维度 评分维度 标准 指标
        kriterium""",
    "kind": "kind item_type type 类型",
    "seconds": """seconds duration time_spent time_taken work_time_in_seconds duration_seconds
        elapsed lead_time 用时 耗时 dauer""",
    "time": "time timestamp created_at submit_time submitted_at tstamp date 时间 日期 datum",
    "excluded": "excluded",
    "comment": """comment comments commentbox remark remarks notes feedback reason rationale
        explanation justification 备注 评论 评语 理由 kommentar bemerkung anmerkung""",
    "task": "task task_id ranking_id screen screen_id",
    "position": "position",
    "part": "part scu scu_id content_unit turn turn_id",
    "expected": "expected truth true_label gold_label known_answer ground_truth gold 标准答案",
    "text": """output system_output model_output hypothesis hyp translation mt mt_output candidate
        response completion prediction generation generated_text reply summary caption
        simplification sys_ref out 输出 系统输出 模型输出 译文 机器译文 翻译 回复 回答 摘要 ausgabe
        übersetzung target tgt text answer 文本""",
    "source": """source src source_text source_sentence source_segment prompt instruction input
        original article mr 原文 源文 源文本 源句 输入 提示 提示词 quelle quelltext ausgangstext
        question query ctx 问题""",
    "reference": """reference references ref refs reference_text reference_translation 参考
        参考译文 参考答案 referenz""",
    "context": "context history dialogue_history dialog_history 上下文 对话历史 kontext",
    "messages": "messages conversation conversations dialogue dialog turns 对话",
    "document": """document document_id doc doc_id doc_name dialogue_id dialog_id conversation_id
        文档 文档编号 dokument""",
    "domain": "domain 领域 domäne",
    "pair": "language_pair lang_pair lp langs 语言对 语向 sprachpaar",
    "source_language": "source_language source_lang src_lang 源语言",
    "language": "target_language target_lang tgt_lang trg_lang 目标语言",
    "logprob": "logprob log_prob logp log_probability model_probability",
    "length": "length length_of_utterance",
    "winner": "winner preference preferred choice better best 胜者 获胜者 gewinner",
    "loser": "loser worst worse",
    "model_a": "model_a system_a sys_a model_1 system_1 sys_1 left 模型a 系统a",
    "model_b": "model_b system_b sys_b model_2 system_2 sys_2 right 模型b 系统b",
    "metric": "metric metric_name",
    "image": "image image_path image_file img picture 图片 图像 bild",
    "audio": "audio audio_path audio_file 音频",
    "video": "video video_path video_file 视频",
    "facts": "facts triples",
    "questions": "questions",
    "content_units": "content_units scus",
    "spans": "spans suggested_spans error_spans",
    "goal": "goal",
    "opening": "opening opening_line",
}


LANGUAGE_PAIR = re.compile(
    r"([a-z]{2,3}(?:[_-][A-Z][A-Za-z]{1,3})?)-([a-z]{2,3}(?:[_-][A-Za-z]{2,4})?)"
)
_GROUP = re.compile(r"^(input|answer|human|data|fields|metadata|meta)\.", re.IGNORECASE)


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """A header without its case, spaces and punctuation: `Segment ID` and `segment_id` are one."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


USUAL_NAMES = {role: tuple(map(plain_name, names.split())) for role, names in _NAMES.items()}
_KNOWN = frozenset(name for names in USUAL_NAMES.values() for name in names)


def bare_name(name: str) -> str:
    """A header without its group or remark: `score` for `Answer.score` and `score (0-100)`."""
    return re.split(r"[(\[（]", _GROUP.sub("", name), maxsplit=1)[0].strip() or name


@lru_cache(maxsize=4096)
def spellings_of(name: str) -> set[str]:
    return {plain_name(name), plain_name(bare_name(name))}


def is_usual_name(name: str) -> bool:
    return len(name) < 60 and not _KNOWN.isdisjoint(spellings_of(name))


def rank_among(usual_names: Mapping[str, Sequence[str]], name: str, role: str) -> int | None:
    """The place of a column's name among the role's usual names, if it is one of them."""
    usual = usual_names.get(role, (plain_name(role),))
    spellings = spellings_of(name)
    return next((rank for rank, known in enumerate(usual) if known in spellings), None)


def columns_named(
    role: str, columns: Iterable[str], usual_names: Mapping[str, Sequence[str]] = USUAL_NAMES
) -> list[str]:
    """The columns that bear a usual name of the role, the likeliest first."""
    ranks = {name: rank_among(usual_names, name, role) for name in columns}
    known = {name: rank for name, rank in ranks.items() if rank is not None}
    return sorted(known, key=known.__getitem__)
