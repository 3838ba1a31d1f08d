title: Ranking
family: general
description: Up to five outputs in order from best to worst, with ties.
when: The systems are close, and differences show best side by side.
citation: "Bojar et al. (2016). Findings of the 2016 Conference on Machine Translation. WMT."
instructions: |
  Read every output, then rank them. Rank 1 is the best.

  Give two outputs the same rank if neither is better. They are shown in random order.
outputs_per_screen: 5
questions:
  - name: rank
    type: rank
    label: Rank
    prompt: Rank the outputs from best to worst.
