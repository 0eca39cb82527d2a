import { type Child, fill, h, svg } from "../shared/dom";
import type { Renderer } from "./kind";
import { editorBox } from "./parts";

type Tree = [label: string, ...children: (Tree | string)[]];

interface Branch {
  label: string;
  /** The words that it covers, end exclusive. */
  start: number;
  end: number;
  x: number;
  /** Levels above the words. */
  level: number;
  children: Branch[];
}

const LEVEL = 22;
const LETTER = 6.4;
const MOST_LISTED = 4;

function layOut(tree: Tree): { words: Branch[]; branches: Branch[]; width: number } {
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
function unmatched(branches: Branch[], others: Branch[]): Branch[] {
  const bracket = ({ label, start, end }: Branch) => `${start} ${end} ${label}`;
  const theirs = new Set(others.map(bracket));
  return branches.filter((branch) => !theirs.has(bracket(branch)));
}

function picture(tree: Tree, reference: Tree, miniature = false): SVGElement {
  const { words, branches, width } = layOut(tree);
  const extra = new Set(unmatched(branches, layOut(reference).branches));
  const height = (branches[branches.length - 1].level + 1) * LEVEL;
  const y = (branch: Branch) => height - branch.level * LEVEL - 8;
  const gap = miniature ? 0 : 1;
  const drawn = branches.map((branch) => {
    const lines = branch.children.map(
      (child) => `M${child.x} ${y(child) - 10 * gap}V${y(branch) + 7 * gap}H${branch.x}v${-4 * gap}`,
    );
    return svg(
      "g",
      { class: extra.has(branch) ? "aw-k-differs" : null },
      svg("path", { d: lines.join("") }),
      !miniature && svg("text", { x: branch.x, y: y(branch) }, branch.label),
    );
  });
  const size = miniature
    ? { class: "aw-k-tree aw-k-miniature", preserveAspectRatio: "none" }
    : { class: "aw-k-tree", style: { "min-width": `${width * 0.78}px`, "max-width": `${width}px` } };
  return svg(
    "svg",
    { viewBox: `-4 0 ${width + 8} ${height}`, role: "img", "aria-label": "Parse tree", ...size },
    drawn,
    !miniature && words.map((word) => svg("text", { class: "aw-k-word", x: word.x, y: y(word) }, word.label)),
  );
}

function brackets(sign: string, branches: Branch[], words: Branch[]): Child {
  const listed = branches.slice(0, MOST_LISTED).map(({ label, start, end }) => {
    const covered = words.slice(start, end).map((word) => word.label);
    const phrase = covered.length > 3 ? [covered[0], "…", covered.at(-1)] : covered;
    return h("span", { class: "aw-k-bracket" }, h("b", {}, sign, label), " ", phrase.join(" "));
  });
  const rest = branches.length - MOST_LISTED;
  return [listed, rest > 0 && h("span", { class: "aw-muted" }, `${sign}${rest} more`)];
}

function indented(node: Tree | string, indent = ""): string {
  if (typeof node === "string") return node;
  const [label, ...children] = node;
  const flat = children.every((child) => typeof child === "string" || typeof child[1] === "string");
  const between = flat ? " " : `\n${indent}  `;
  return `(${[label, ...children.map((child) => indented(child, `${indent}  `))].join(between)})`;
}

export const tree: Renderer<Tree> = {
  key: "Orange and +: brackets that the answer lacks. −: left out.",

  shows: "text",

  stage: (label, { answer }) => picture(label, answer),

  draw(label, { answer }) {
    const [own, right] = [layOut(label), layOut(answer)];
    const [extra, missing] = [
      unmatched(own.branches, right.branches),
      unmatched(right.branches, own.branches),
    ];
    return h(
      "div",
      { class: "aw-k-parse" },
      picture(label, answer, true),
      h(
        "div",
        { class: "aw-k-row" },
        extra.length + missing.length === 0 && h("span", { class: "aw-muted" }, "The answer's brackets"),
        brackets("+", extra, own.words),
        brackets("−", missing, right.words),
      ),
    );
  },

  edit({ label, check }) {
    const verdict = h("div", { role: "status" });
    const preview = h("div", { class: "aw-k-scroll" }, picture(label, label));
    const box = h(
      "textarea",
      {
        class: "aw-input aw-k-code",
        rows: 11,
        spellcheck: "false",
        "aria-label": "The right tree",
        oninput: validate,
      },
      indented(label),
    );
    async function validate(): Promise<void> {
      const typed = box.value;
      const outcome = await check(typed).catch((error: Error) => error);
      if (typed !== box.value) return;
      const failed = outcome instanceof Error;
      box.ariaInvalid = String(failed);
      fill(
        verdict,
        h("span", { class: failed ? "aw-error" : "aw-muted" }, failed ? outcome.message : "A valid tree."),
      );
      if (!failed) fill(preview, picture(outcome, label));
    }
    return {
      element: editorBox("Edit the brackets; the picture follows.", box, verdict, preview),
      value: () => box.value,
    };
  },
};
