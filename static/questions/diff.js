// The words that differ between two texts.

const LARGEST_TABLE = 4e6;
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
const TOKEN = new RegExp(`(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+|\\s+|[^]\\p{M}*(?:\\u200d[^]\\p{M}*)*`, "gu");

/** Runs of `[kind, text]`, where kind is `same`, `del` or `ins`. */
export function diff(before, after) {
  const [a, b] = [before, after].map((text) => text.match(TOKEN) ?? []);
  const runs = [];
  const add = (kind, text) => (runs.at(-1)?.[0] === kind ? (runs.at(-1)[1] += text) : text && runs.push([kind, text]));
  let head = 0;
  while (head < a.length && a[head] === b[head]) head++;
  add("same", a.splice(0, head).join(""));
  b.splice(0, head);
  let tail = "";
  while (a.length > 0 && a.at(-1) === b.at(-1)) tail = (a.pop(), b.pop()) + tail;

  let [i, j] = [0, 0];
  if (a.length * b.length <= LARGEST_TABLE) {
    // common[i][j] is the length of the longest common subsequence of a[i:] and b[j:].
    const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
    for (let x = a.length - 1; x >= 0; x--) {
      for (let y = b.length - 1; y >= 0; y--) {
        common[x][y] = a[x] === b[y] ? common[x + 1][y + 1] + 1 : Math.max(common[x + 1][y], common[x][y + 1]);
      }
    }
    while (i < a.length && j < b.length) {
      if (a[i] === b[j]) add("same", (i++, b[j++]));
      else if (common[i + 1][j] >= common[i][j + 1]) add("del", a[i++]);
      else add("ins", b[j++]);
    }
  }
  add("del", a.slice(i).join(""));
  add("ins", b.slice(j).join(""));
  add("same", tail);
  return runs;
}
