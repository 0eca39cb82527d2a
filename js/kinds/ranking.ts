import { button, fill, h } from "../shared/dom";
import type { Name, Renderer } from "./kind";
import { drag, editorBox, positionUnder, removeButton, spell } from "./parts";

/** Lights up one element in all the rankings around it. */
function follow(event: Event, name: string | null): void {
  const lists = (event.currentTarget as Element).closest(".aw-k-columns");
  for (const item of lists?.querySelectorAll<HTMLElement>("[data-element]") ?? []) {
    item.classList.toggle("aw-k-followed", item.dataset.element === name);
  }
}

export const ranking: Renderer<Name[]> = {
  arrangement: "columns",
  key: "Arrows: places above or below the answer's. Shaded: not in the answer.",

  draw(label, { answer }) {
    const places = new Map(answer.map((name, place) => [name, place]));
    const items = label.map((name, place) => {
      const rise = (places.get(name) ?? place) - place;
      return h(
        "li",
        {
          class: places.has(name) ? "" : "aw-k-unranked",
          title: spell(name),
          "data-element": spell(name),
          onpointerenter: (event) => follow(event, spell(name)),
        },
        h("span", { class: "aw-k-grow" }, spell(name)),
        rise !== 0 && h("small", {}, rise > 0 ? `↑${rise}` : `↓${-rise}`),
      );
    });
    return h("ol", { class: "aw-k-ranking", onpointerleave: (event) => follow(event, null) }, items);
  },

  edit({ label }, { labels }) {
    const order = [...label];
    const list = h("ol", { class: "aw-k-ranking aw-k-sortable" });
    const unused = h("div", { class: "aw-k-row" });

    function move(name: Name, place: number | null): void {
      if (place === null || place < 0 || place >= order.length || order[place] === name) return;
      order.splice(place, 0, ...order.splice(order.indexOf(name), 1));
      paint();
      (list.children[place] as HTMLElement).focus();
    }

    function item(name: Name, place: number): HTMLElement {
      const remove = () => {
        order.splice(place, 1);
        paint();
      };
      const element = h(
        "li",
        {
          tabindex: 0,
          "data-at": place,
          onpointerdown(event) {
            if (event.target instanceof HTMLButtonElement) return;
            element.focus();
            drag(event, (moved) => move(name, positionUnder(moved, list)));
          },
          onkeydown(event) {
            const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
            if (!step) return;
            event.preventDefault();
            move(name, place + step);
          },
        },
        h("span", { class: "aw-k-grow" }, spell(name)),
        removeButton(spell(name), remove),
      );
      return element;
    }

    function paint(): void {
      fill(list, order.map(item));
      const others = [...new Set([...label, ...labels.flat()])].filter((name) => !order.includes(name));
      const append = (name: Name) => () => {
        order.push(name);
        paint();
      };
      fill(
        unused,
        others.map((name) => button(`+ ${spell(name)}`, append(name))),
      );
    }

    paint();
    return {
      element: editorBox("Drag elements into order, or move one with ↑ and ↓.", list, unused),
      value: () => order,
    };
  },
};
