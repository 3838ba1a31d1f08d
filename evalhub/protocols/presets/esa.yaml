title: Error span annotation (ESA)
family: translation
description: Minor and major error spans and omissions, then a score from 0 to 100.
when: You want rankings close to those of MQM from bilingual raters, in less time.
citation: "Kocmi et al. (2024). Error span annotation: A balanced approach for human evaluation of machine translation. WMT."
instructions: |
  First mark the errors in the translation.

  - A **minor** error is a slip of style, grammar or wording that leaves the meaning clear.
  - A **major** error changes the meaning or makes it hard to follow.
  - If something from the source is left out, press the marker at the end of the text.

  Then score the translation as a whole, with the errors in mind.
output_label: Translation
questions:
  - name: errors
    type: spans
    label: Error penalty
    prompt: Mark every error.
  - name: score
    type: slider
    label: Score
    prompt: How good is the translation as a whole?
    anchors:
      0: The meaning is lost
      33: Some meaning is kept
      66: Most meaning is kept, with few slips
      100: Perfect
headline: score
