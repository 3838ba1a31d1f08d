"""Automatic metrics and model judges, compared with people."""

from evalhub.report.extensions import Extension
from evalhub.report.metrics.comparison import extend
from evalhub.report.metrics.display import criterion_blocks, method_sentences, study_blocks

EXTENSION = Extension(extend, criterion_blocks, study_blocks, method_sentences)
