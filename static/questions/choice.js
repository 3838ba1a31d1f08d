import { say } from "../work/dom.js";
import { keyed, optionField } from "./options.js";

const NONE = "";

export function mount(question, screen) {
  const { draft } = screen;
  screen.forEach(question, (at, parent, prompt) => {
    // "None of these" is an answer too, so that an untouched list is never taken for one.
    const offered = question.multiple
      ? [...question.options, { value: NONE, label: say("noneApply") }]
      : question.options;
    const several = {
      multiple: true,
      read: () => (draft.get(at)?.length === 0 ? [NONE] : draft.get(at)),
      write(value) {
        const before = draft.get(at) ?? [];
        const after = before.includes(value) ? before.filter((one) => one !== value) : [...before, value];
        draft.set(at, value === NONE ? [] : after.length > 0 ? after : undefined);
      },
    };
    const hint = question.hint || (question.multiple && say("several"));
    const options = offered.map((option, index) => keyed(option, index));
    const { row } = optionField(
      screen,
      { ...question, hint },
      at,
      parent,
      prompt,
      options,
      question.multiple ? several : {},
    );
    row.classList.toggle("many", offered.length > 6);
  });
}
