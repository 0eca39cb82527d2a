export interface Run {
  change: "same" | "added" | "removed";
  text: string;
}

/** Words with the space after them; in scripts without spaces, single characters. */
const PIECES =
  /(?:[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]\p{M}*|[\p{L}\p{N}\p{M}'’]+|\P{M}\p{M}*|\p{M})\s*/gu;

/** Past this many cells, the part between the common start and end is shown as replaced whole. */
const LARGEST_TABLE = 1_000_000;

/** How `text` differs from `reference`, by their longest common subsequence of words. */
export function diff(reference: string, text: string, pieces = PIECES): Run[] {
  const [before, after] = [reference, text].map((whole): string[] => whole.match(pieces) ?? []);
  const [old, now] = [before, after].map((words) => words.map((word) => word.trimEnd()));
  let [start, oldEnd, nowEnd] = [0, old.length, now.length];
  while (start < oldEnd && start < nowEnd && old[start] === now[start]) start++;
  while (oldEnd > start && nowEnd > start && old[oldEnd - 1] === now[nowEnd - 1]) {
    oldEnd--;
    nowEnd--;
  }

  const runs: Run[] = [];
  function add(change: Run["change"], words: string[]): void {
    const last = runs.at(-1);
    if (last?.change === change) last.text += words.join("");
    else if (words.length) runs.push({ change, text: words.join("") });
  }

  add("same", after.slice(0, start));
  let [i, j] = [start, start];
  const width = nowEnd - start + 1;
  if ((oldEnd - start + 1) * width <= LARGEST_TABLE) {
    const common = new Uint16Array((oldEnd - start + 1) * width);
    const cell = (row: number, column: number) => (row - start) * width + column - start;
    for (let row = oldEnd - 1; row >= start; row--) {
      for (let column = nowEnd - 1; column >= start; column--) {
        const at = cell(row, column);
        common[at] =
          old[row] === now[column]
            ? common[at + width + 1] + 1
            : Math.max(common[at + 1], common[at + width]);
      }
    }
    while (i < oldEnd && j < nowEnd) {
      if (old[i] === now[j]) {
        add("same", [after[j++]]);
        i++;
      } else if (common[cell(i + 1, j)] >= common[cell(i, j + 1)]) add("removed", [before[i++]]);
      else add("added", [after[j++]]);
    }
  }
  add("removed", before.slice(i, oldEnd));
  add("added", after.slice(j, nowEnd));
  add("same", after.slice(nowEnd));
  return runs;
}
