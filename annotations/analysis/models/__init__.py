from annotations.analysis.models.judges import JudgeCalibration, JudgeRun, KeptJudge
from annotations.analysis.models.reports import SlowMeasurement, Steering, StoredReport
from annotations.analysis.models.scores import Measured, PendingText, ScoreColumn

__all__ = [
    "JudgeCalibration",
    "JudgeRun",
    "KeptJudge",
    "Measured",
    "PendingText",
    "ScoreColumn",
    "SlowMeasurement",
    "Steering",
    "StoredReport",
]
