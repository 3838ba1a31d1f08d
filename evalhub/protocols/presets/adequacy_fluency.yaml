title: Adequacy and fluency
family: translation
description: The two classic translation scales, fluency first.
when: You want to tell errors of meaning from errors of language, or to compare with older work.
citation: "Koehn and Monz (2006). Manual and automatic evaluation of machine translation between European languages. WMT."
instructions: |
  First judge the translation as a piece of writing, whatever it was meant to say. Then compare it with the other text, and judge how much of the meaning came through.
output_label: Translation
questions:
  - name: fluency
    type: scale
    label: Fluency
    prompt: How well is the translation written?
    labels: [Unreadable, Broken, Awkward, Good, Flawless]
  - name: adequacy
    type: scale
    label: Adequacy
    prompt: How much of the meaning does the translation keep?
    labels: [None of it, A little, About half, Most of it, All of it]
headline: adequacy
