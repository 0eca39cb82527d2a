// Where a tree's words and brackets go, in a picture and in text.
export type Tree = [label: string, ...children: (Tree | string)[]];

export interface Branch {
  label: string;
  /** The words that it covers, end exclusive. */
  start: number;
  end: number;
  x: number;
  /** Levels above the words. */
  level: number;
  children: Branch[];
}

const LETTER = 6.4;

export function layOut(tree: Tree): { words: Branch[]; branches: Branch[]; width: number } {
  const words: Branch[] = [];
  const branches: Branch[] = [];
  let width = 0;
  function place(node: Tree | string, above: string): Branch {
    const start = words.length;
    if (typeof node === "string") {
      const room = Math.max(node.length, above.length) * LETTER + 9;
      words.push({ label: node, start, end: start + 1, x: width + room / 2, level: 0, children: [] });
      width += room;
      return words[start];
    }
    const [label, ...rest] = node;
    const children = rest.map((child) => place(child, label));
    const x = children.length ? (children[0].x + children[children.length - 1].x) / 2 : width;
    const level = 1 + Math.max(0, ...children.map((child) => child.level));
    branches.push({ label, start, end: words.length, x, level, children });
    return branches[branches.length - 1];
  }
  place(tree, "");
  return { words, branches, width };
}

/** The branches that the other tree has no bracket for. */
export function unmatched(branches: Branch[], others: Branch[]): Branch[] {
  const bracket = ({ label, start, end }: Branch) => `${start} ${end} ${label}`;
  const theirs = new Set(others.map(bracket));
  return branches.filter((branch) => !theirs.has(bracket(branch)));
}

export function indented(node: Tree | string, indent = ""): string {
  if (typeof node === "string") return node;
  const [label, ...children] = node;
  const flat = children.every((child) => typeof child === "string" || typeof child[1] === "string");
  const between = flat ? " " : `\n${indent}  `;
  return `(${[label, ...children.map((child) => indented(child, `${indent}  `))].join(between)})`;
}
