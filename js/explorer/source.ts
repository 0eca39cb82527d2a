// What the workers saw.
import type { Picture, Renderer } from "../kinds/kind";
import { type Child, h } from "../shared/dom";
import type { Task } from "./records";
import type { Store } from "./store";

export interface Media {
  picture?: Picture;
  audio?: string;
  problem?: string;
}

export async function loadMedia(store: Store, { code, source }: Task): Promise<Media> {
  const addressOf = async (medium: "image" | "audio") => {
    const given = source[medium];
    return given === true ? store.request<string>("media", { task: code, medium }) : given;
  };
  try {
    const [address, audio] = await Promise.all([addressOf("image"), addressOf("audio")]);
    if (!address) return { audio };
    // Every annotation draws the image, so it gets a short address in place of its whole content.
    const local = address.startsWith("data:") && !address.startsWith("data:image/svg");
    const image = h("img", {
      src: local ? URL.createObjectURL(await (await fetch(address)).blob()) : address,
    });
    await image.decode().catch(() => {
      throw new Error(`The image could not be loaded${source.image === true ? "" : ` from ${address}`}.`);
    });
    return { audio, picture: { address: image.src, width: image.naturalWidth, height: image.naturalHeight } };
  } catch (error) {
    return { problem: (error as Error).message };
  }
}

export function releaseMedia({ picture }: Media): void {
  if (picture?.address.startsWith("blob:")) URL.revokeObjectURL(picture.address);
}

/** The parts of the source that the annotations' own drawings do not show. */
export function sourceContent({ source }: Task, media: Media, { shows }: Renderer<unknown>): Child {
  const text = source.text ?? source.tokens?.join(" ");
  return [
    media.problem && h("div", { class: "aw-error" }, media.problem),
    text && shows !== "text" ? h("div", { class: "aw-k-text", dir: "auto" }, text) : null,
    media.picture && shows !== "image" && h("img", { src: media.picture.address, alt: "The task's image" }),
    media.audio && h("audio", { controls: true, preload: "none", src: media.audio }),
    source.facts.length > 0 &&
      h(
        "div",
        { class: "aw-x-facts" },
        source.facts.map(([name, value]) =>
          h("span", {}, h("span", { class: "aw-muted" }, name), " ", value),
        ),
      ),
  ];
}
