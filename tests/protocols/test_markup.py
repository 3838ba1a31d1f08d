"""Rendered Markdown shows the whole text, at known offsets, and no markup of the text's own."""

import gzip
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from evalhub.protocols.markup import render_output

OUR_TAGS = {
    *("div", "span", "p", "br", "hr", "ul", "ol", "li", "blockquote", "pre", "code", "em", "s"),
    *("strong", "table", "thead", "tbody", "tr", "th", "td", "b", "i"),
    *(f"h{level}" for level in range(1, 7)),
}


def page(text, **options):
    return html.fragment_fromstring(render_output(text, **options), create_parent="div")


def formulas(text):
    found = page(text, offsets=True).find_class("formula")
    return [text[int(one.get("data-at")) : int(one.get("data-end"))] for one in found]


def unshown(text):
    """What is left of a text without all that the page shows, each run checked at its offset."""
    left, rendered = list(text), page(text, offsets=True)
    for run in rendered.xpath("//*[@data-at]"):
        start = int(run.get("data-at"))
        end = int(run.get("data-end") or start + len(run.text_content()))
        if not run.get("data-end"):
            assert text[start:end].replace("\r", " ") == run.text_content()
        assert None not in left[start:end]
        left[start:end] = [None] * (end - start)
    rest = "".join(filter(None, left))
    for marker in rendered.xpath("//li/@data-marker"):
        rest = rest.replace(marker.strip(), "", 1)
    return rest


@pytest.mark.parametrize(
    "formula",
    [
        "$x$",
        "$5$",
        "$a_1 * b_2 * c_3$",
        "$2x + 3 = 7$",
        "$ x = 5 $",
        "$|x| < 3$",
        r"$\$5 + \$3$",
        r"$\text{total cost in euros} = 4$",
        "$x^*$",
        r"\(a_i\)",
        r"\[ \frac{1}{2} \]",
        "$$\na\n- b\n= c\n$$",
        "\\[\n\n    x = 1\n\\]",
        "\\begin{align}a &= b \\\\\n c &= d\\end{align}",
    ],
)
def test_a_formula_is_drawn(formula):
    assert formulas(f"It costs $5, so {formula} holds.") == [formula]
    assert formulas(f"所以{formula}成立") == [formula]


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 and that one $10.",
        "From $5-$10, or $5/$6, or US$5 to US$7.",
        "$8000 + $4000 = $12000",
        "$ 20 + $ 10 = $ 30",
        "Pay 5$ now and 6$ later, or 5$/6$.",
        "$5/month (all in $)",
        "原价$5，现价4$。",
        "Price: $$ for lunch and $$$ for dinner, or $$ at the bar and $$ outside",
        "echo $HOME/$USER ${a}${b} and $A$1:$B$2",
        'a=$(printf "$b") and open("$dir/$file").$!',
        "2*3*4 and x**2 + y**2 and (a+b)*(c+d)*(e)",
        *(">5 mg is unsafe", ">= 18 years", ">>> 1 + 1", "+", "-", "****"),
        "Call __init__ on src/*.py and lib/*.js",
        r"\\server\share, \{a\}, &lt;b&gt; &amp; [a](b) ![c](d) <http://e>",
        r"Delete C:\Users\* and D:\$Recycle.Bin, C:\Program Files (x86)\_old or %TEMP%\~a",
        r"Copy logs\*.txt to \\server\share\#1",
        r"See \[1\] and $\nosuchcommand{a_1}_2$ and $\phantom{x}y$",
    ],
)
def test_what_only_looks_like_markup_stays_as_typed(text):
    assert page(text).text_content() == text


@pytest.mark.parametrize("sign", "+-*")
def test_a_sum_in_columns_keeps_its_sign(sign):
    assert f"{sign} 5" in page(f"  12\n{sign} 5\n----\n  17").text_content()


def test_a_backslash_outside_a_path_escapes():
    shown = page(r"my\_own\_name, 5\* for \$5 or\$6, \*.py and \*a\*").text_content()
    assert shown == "my_own_name, 5* for $5 or$6, *.py and *a*"


def test_a_formula_keeps_its_percent_sign_and_gains_no_number():
    assert page("$50% + 5\\%$").text_content() == "50%+5%"
    assert page(r"\begin{equation}x\end{equation}").text_content() == "x"
    assert len(page(r"$$a \\ b$$").xpath("//mtr")) == 2


def test_code_is_coloured_and_holds_no_formula():
    rendered = page("`$x$`\n\n```python\nif x:\n\treturn '$y$'  # *z*\n```")
    assert rendered.find_class("formula") == []
    assert rendered.xpath("//pre")[0].text_content() == "if x:\n\treturn '$y$'  # *z*"
    assert [one.text for one in rendered.find_class("keyword")] == ["if", "return"]


def test_code_without_a_fence_keeps_its_indentation_and_comments():
    assert "# Add\ndef add(a):\n    return a" in render_output(
        "# Add\ndef add(a):\n    return a"
    ).replace("<br>", "\n")


def test_a_list_keeps_its_own_numbers():
    assert page("1. a\n1. b\n7. c").xpath("//li/@value") == ["1", "1", "7"]


def test_bold_works_without_spaces():
    assert page("这是**重点：**内容，**Note:**this").xpath("//strong/text()") == ["重点：", "Note:"]


def test_a_table_keeps_bars_in_its_cells_and_cells_beyond_its_header():
    cells = page("|a|b|c|\n|-|-|-:|\n|$|x|$|`p|q`|r\\|s|").xpath("//td")
    assert [cell.text_content() for cell in cells] == ["|x|", "p|q", "r|s"]
    assert "extra" in page("|a|b|\n|-|-|\n|1|2|extra|").text_content()


@pytest.mark.parametrize(
    "frame",
    ["{}", "$\\text{{{}}}$", "$${}$$", "`{}`", "```html\n{}\n```", "```{}\nx\n```", "|{}|\n|-|"],
)
def test_markup_stays_text(frame):
    rendered = page(frame.format('<img src=x onerror="alert(1)"></math><script>go()</script>'))
    for element in rendered.iter():
        assert element.tag in OUR_TAGS or re.fullmatch("m[a-z]+", element.tag)
        assert not {"style", "src", "href", "onerror"} & set(element.attrib)
    assert "<script>go()</script>" in rendered.text_content()


PIECES = [
    *("a", "b c", "1", "字", "😀", " ", "    ", "\t", "\n", "\n\n", "\r\n", "*", "**", "_", "__"),
    *("`", "```", "```py\n", "~~", "# ", "> ", "- ", "+ ", "1. ", "2) ", "---", "|", "|-|-|\n"),
    *("$", "$$", "\\", r"\(", r"\)", r"\[", r"\]", "x^2", "<b>", "&amp;", "[", "]", ":", "."),
]


@settings(max_examples=400, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_only_markdowns_own_signs_are_ever_left_out(text):
    assert re.fullmatch(r"[\s>|:#*_`~+\\-]*", unshown(text))


def test_real_answers_lose_nothing_and_their_prices_are_no_formulas(data):
    with gzip.open(data / "llm/logs/mtbench_answer_gpt-4.jsonl.gz") as lines:
        answers = {row["question_id"]: row["choices"][0]["turns"] for row in map(json.loads, lines)}
    for turns in answers.values():
        assert all(re.fullmatch(r"[\s>|:#*`-]*", unshown(turn)) for turn in turns)
    assert "$8000" in answers[112][0]
    assert formulas(answers[112][0]) == []
