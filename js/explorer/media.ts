// A task's image and sound. Python sends a local file only when asked, so that it is not saved in the notebook.
import { useSignal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import type { Picture } from "../kinds/renderer";
import type { Request } from "../shared/client";
import type { Requests, Task } from "./records";

export interface Media {
  picture?: Picture;
  audio?: string;
  problem?: string;
}

async function load(request: Request<Requests>, { code, source }: Task): Promise<Media> {
  const addressOf = async (medium: "image" | "audio") => {
    const given = source[medium];
    return given === true ? request("media", { task: code, medium }) : given;
  };
  const [address, audio] = await Promise.all([addressOf("image"), addressOf("audio")]);
  if (!address) return { audio };
  // Every annotation draws the image, so it gets a short address in place of its whole content.
  const local = address.startsWith("data:") && !address.startsWith("data:image/svg");
  const image = new Image();
  image.src = local ? URL.createObjectURL(await (await fetch(address)).blob()) : address;
  await image.decode().catch(() => {
    throw new Error(`The image could not be loaded${source.image === true ? "" : ` from ${address}`}.`);
  });
  return { audio, picture: { address: image.src, width: image.naturalWidth, height: image.naturalHeight } };
}

/** For a component that shows one task all its life. */
export function useMedia(request: Request<Requests>, task: Task): Media {
  const media = useSignal<Media>({});
  useLayoutEffect(() => {
    if (!task.source.image && !task.source.audio) return;
    const loading = load(request, task).catch((error: Error): Media => ({ problem: error.message }));
    loading.then((loaded) => (media.value = loaded));
    return () => loading.then(({ picture }) => picture && URL.revokeObjectURL(picture.address));
  }, []);
  return media.value;
}
