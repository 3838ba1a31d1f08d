title: HUSE
family: general
description: Typicality of human and model texts which, with log-probabilities, separates quality from diversity.
when: You suspect that a model buys quality by playing safe. It needs a system named human, and about 20 raters a text.
citation: "Hashimoto et al. (2019). Unifying human and statistical evaluation for natural language generation. NAACL."
instructions: |
  Imagine many people each writing a text for this source. Say how often you would expect one of them to write this very text.

  Choose **Invalid** if it is ungrammatical or untrue to the source.
output_label: Text
questions:
  - name: typicality
    type: scale
    label: Typicality
    prompt: How typical is this text?
    labels: [Invalid, Rare, Specific, Average, Typical, Very typical]
    scorer: huse
