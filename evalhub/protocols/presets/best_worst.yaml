title: Best-worst scaling
family: general
description: The best and the worst of four outputs.
when: You have four or more systems. Two choices settle five of the six pairs on a screen.
citation: "Kiritchenko and Mohammad (2017). Best-worst scaling more reliable than rating scales. ACL."
instructions: |
  Read every output, then pick the best and the worst. If two seem equal, choose the one that you lean towards. They are shown in random order.
source_label: Prompt
outputs_per_screen: 4
questions:
  - name: rank
    type: rank
    style: best_worst
    label: Best and worst
    prompt: Pick the best and the worst.
    scorer: best_worst
