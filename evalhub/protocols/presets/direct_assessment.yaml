title: Direct assessment
family: translation
description: One score from 0 to 100, against the source or the reference.
when: You want to rank translation systems, with a crowd or with colleagues.
citation: "Graham et al. (2013). Continuous measurement scales in human evaluation of machine translation. LAW."
instructions: |
  Read both texts. Then set the slider to show how well the translation carries the meaning of the other text.

  Anything that is wrong, left out or made up lowers the score. There is no single right number: go by your impression, and keep to one standard throughout.
output_label: Translation
questions:
  - name: score
    type: slider
    label: Score
    prompt: How well does the translation carry the meaning?
    anchors: {0: Not at all, 100: Perfectly}
