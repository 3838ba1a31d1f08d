"""Qualtrics' exports: a row of names, a row of the questions' texts, and a row of import ids."""

from collections import Counter

from evalhub.core.phrases import phrase
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments.parsed import Decoded, Findings
from evalhub.formats.judgments.sheet import Sheet

_OWN = """StartDate EndDate Status IPAddress Progress Finished RecordedDate RecipientLastName
    RecipientFirstName RecipientEmail ExternalReference LocationLatitude LocationLongitude
    DistributionChannel UserLanguage""".split()  # noqa: SIM905
_TRIALS = ("Survey Preview", "Survey Test", "Spam", "1", "2", "8")


def read(sheet: Sheet, stated: JudgmentMapping, found: Findings) -> Decoded | None:
    if "ResponseId" not in sheet or sheet["ResponseId"][0] != "Response ID":
        return None
    has_ids = len(sheet) > 1 and "ImportId" in sheet["ResponseId"][1]
    rows = sheet.frame.iloc[1 + has_ids :]
    if "Status" in rows and (trials := rows["Status"].isin(_TRIALS)).any():
        found.notes.append(phrase("Previews and tests left out: %(n)s.", n=int(trials.sum())))
        rows = rows[~trials]
    own = [name for name in sheet.columns if name in _OWN or name.startswith("Duration (in")]
    timers = [name for name in sheet.columns if sheet[name][0].startswith("Timing - ")]
    rows = rows.drop(columns=[*own, *timers])
    # A matrix numbers its rows, as in Q3_1, and ends its question with their names.
    labelled = {
        name: f"{name.rpartition('_')[0]} [{sheet[name][0].rpartition(' - ')[2][:100]}]"
        for name in rows
        if name.rpartition("_")[2].isdigit()
        and " - " in sheet[name][0]
        and not stated.answer_columns.count(name)
    }
    uses = Counter(labelled.values())
    is_shared = len({name.rpartition(" [")[2] for name in uses}) * 2 <= len(uses)
    rows = rows.rename(
        columns={old: new for old, new in labelled.items() if uses[new] == 1 and is_shared}
    )
    found.layout = phrase("a survey from Qualtrics")
    return Decoded(sheet.reshaped(rows), {"rater": ("ResponseId",)})
