import { useLayoutEffect, useState } from "preact/hooks";

/**
 * Takes a file that is dropped anywhere on the page. Left alone, the browser would leave the page to show the file,
 * and an editor would paste it into the text.
 */
export function DropZone({ onFile }: { onFile(file: File): void }) {
  const [isOver, setIsOver] = useState(false);
  useLayoutEffect(() => {
    const listening = new AbortController();
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      setIsOver(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
      const [file] = event.dataTransfer.files;
      if (event.type === "drop" && file) onFile(file);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(type, onDrag, { capture: true, signal: listening.signal });
    }
    return () => listening.abort();
  }, [onFile]);
  return isOver ? <p class="drop-zone">Drop a record to list its exchanges</p> : null;
}
