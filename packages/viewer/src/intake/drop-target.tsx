// The whole window takes drops and pastes.
import { useLayoutEffect, useState } from "react";
import { Icon } from "../parts/icon.js";
import { isTyping } from "../parts/use-key.js";
import type { Workspace } from "../use-workspace.js";
import { transferredFiles } from "./dropped-files.js";

const hasFiles = (data: DataTransfer | null) => data?.types.includes("Files") ?? false;

export function DropTarget({ add, paste }: Pick<Workspace, "add" | "paste">) {
  // The element that files are held over. The next one is entered before this one is left, and
  // one that has been removed meanwhile is never heard to be left.
  const [over, setOver] = useState<EventTarget | null>(null);

  useLayoutEffect(() => {
    const listening = new AbortController();
    const on = <Type extends keyof WindowEventMap>(
      type: Type,
      listener: (event: WindowEventMap[Type]) => void,
    ) => window.addEventListener(type, listener, { signal: listening.signal });

    // Text dragged within the page is a selection, not a log.
    let fromHere = false;
    const take = (event: Event, data: DataTransfer | null) => {
      if (!data || fromHere || (isTyping(event) && !hasFiles(data))) return;
      event.preventDefault();
      const text = data.getData("text/plain");
      if (hasFiles(data)) add((work) => transferredFiles(data, work));
      else if (text.trim()) paste(text);
    };
    on("dragstart", () => (fromHere = true));
    on("dragend", () => (fromHere = false));
    on("dragenter", (event) => {
      // Otherwise the browser refuses a drop that comes before the element's first "dragover".
      event.preventDefault();
      if (hasFiles(event.dataTransfer)) setOver(event.target);
    });
    on("dragleave", ({ target }) => setOver((last) => (last === target ? null : last)));
    on("dragover", (event) => event.preventDefault());
    on("drop", (event) => {
      setOver(null);
      take(event, event.dataTransfer);
    });
    on("paste", (event) => take(event, event.clipboardData));
    return () => listening.abort();
  }, [add, paste]);

  if (!over) return null;
  return (
    <div className="drop-veil">
      <Icon name="drop" />
      <strong>Drop to add</strong>
      <span>Files are read in this tab. Nothing is uploaded.</span>
    </div>
  );
}
