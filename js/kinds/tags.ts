import { type Child, fill, h } from "../shared/dom";
import type { Name, Renderer, Setting } from "./kind";
import { drag, editorBox, positionUnder, tint, toggles } from "./parts";

const OUTSIDE = "O";

const typeOf = (tag: string) => tag.replace(/^[BI]-/, "");

/** Whether the token at this position goes on with the chunk before it. */
function continues(tags: string[], position: number): boolean {
  return position > 0 && /^I(-|$)/.test(tags[position] ?? "");
}

function typesOf(vocabulary: Name[]): string[] {
  return [...new Set(vocabulary.map((tag) => typeOf(String(tag))))].filter((type) => type !== OUTSIDE);
}

/** The sentence with each chunk marked; `token` draws one word. */
function sentence(tags: string[], types: string[], token: (position: number) => Child): Child {
  const chunks: number[][] = [];
  tags.forEach((_, position) => {
    if (continues(tags, position)) chunks[chunks.length - 1].push(position);
    else chunks.push([position]);
  });
  return chunks.map((chunk) => {
    const type = typeOf(tags[chunk[0]]);
    const words = chunk.map((position, index) => [index > 0 && " ", token(position)]);
    return [
      type === OUTSIDE ? words : h("mark", { style: tint(type, types) }, words, h("small", {}, type)),
      " ",
    ];
  });
}

function wordAt({ tokens }: Setting<string[]>, position: number): string {
  return tokens?.[position] ?? `#${position + 1}`;
}

export const tags: Renderer<string[]> = {
  key: "Underlined words are tagged otherwise in the answer.",
  shows: "text",

  draw(label, setting) {
    const token = (position: number) => {
      const [own, right] = [label[position], setting.answer[position]];
      const word = wordAt(setting, position);
      return own === right
        ? word
        : h("span", { class: "aw-k-differs", title: `${own}; the answer has ${right}` }, word);
    };
    return h(
      "div",
      { class: "aw-k-marked", dir: "auto" },
      sentence(label, typesOf(setting.vocabulary), token),
    );
  },

  edit({ label }, setting) {
    const types = typesOf([...setting.vocabulary, ...label]);
    const chunked = [...setting.vocabulary, ...label].some((tag) => /^[BI]-/.test(String(tag)));
    let tagged = [...label];
    let brush = types[0] ?? OUTSIDE;
    const page = h("div", { class: "aw-k-marked aw-k-page", dir: "auto", onpointerdown: press });

    /** Makes one chunk of the tokens from `first` to `last`. */
    function retag(before: string[], first: number, last: number, type: string): void {
      tagged = before.map((tag, position) => {
        if (position === last + 1) return tag.replace(/^I-/, "B-");
        if (position < first || position > last) return tag;
        return type === OUTSIDE || !chunked ? type : `${position === first ? "B" : "I"}-${type}`;
      });
      paint();
    }

    /** A lone token that has the brush's type already loses it. */
    const toggled = (position: number) => (typeOf(tagged[position]) === brush ? OUTSIDE : brush);

    function press(event: PointerEvent): void {
      const anchor = positionUnder(event, page);
      if (anchor === null) return;
      const before = tagged;
      let reached = anchor;
      retag(before, anchor, anchor, toggled(anchor));
      drag(event, (moved) => {
        const under = positionUnder(moved, page) ?? reached;
        if (under !== reached) retag(before, Math.min(anchor, under), Math.max(anchor, under), brush);
        reached = under;
      });
    }

    function key(event: KeyboardEvent, position: number): void {
      const step = { ArrowLeft: -1, ArrowRight: 1, " ": 0 }[event.key];
      if (step === undefined) return;
      event.preventDefault();
      const next = Math.max(0, Math.min(tagged.length - 1, position + step));
      if (step === 0) retag(tagged, position, position, toggled(position));
      else if (event.shiftKey && step > 0) {
        let first = position;
        while (continues(tagged, first)) first--;
        retag(tagged, first, next, brush);
      }
      page.querySelector<HTMLElement>(`[data-at="${next}"]`)?.focus();
    }

    function paint(): void {
      const token = (position: number) =>
        h(
          "span",
          {
            role: "button",
            tabindex: position ? -1 : 0,
            "data-at": position,
            onkeydown: (event) => key(event, position),
          },
          wordAt(setting, position),
        );
      fill(page, sentence(tagged, types, token));
    }

    paint();
    const brushes = toggles(
      [...types, OUTSIDE],
      [...types],
      (type) => type === brush,
      (type) => {
        brush = type;
      },
    );
    const hint =
      "Pick a tag, then click or drag over words. By key: arrows move, Space tags, Shift+→ extends.";
    return { element: editorBox(hint, brushes, page), value: () => tagged };
  },
};
