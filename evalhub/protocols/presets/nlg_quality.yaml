title: Data-to-text quality
family: generation
description: Informativeness, naturalness and quality of a text made from a table of facts.
when: Your systems put structured data into words.
citation: "Novikova et al. (2017). Why we need new evaluation metrics for NLG. EMNLP."
instructions: |
  The text was made from the facts above it. Check it against them for the first question. For the other two, look only at the wording.
output_label: Text
questions:
  - name: informativeness
    type: scale
    label: Informativeness
    prompt: Does the text give all the facts, and only those?
    points: 6
    labels: &extent [Not at all, Completely]
  - name: naturalness
    type: scale
    label: Naturalness
    prompt: Does it sound like something that a native speaker would say?
    points: 6
    labels: *extent
  - name: quality
    type: scale
    label: Quality
    prompt: Is it correct and fluent?
    points: 6
    labels: *extent
