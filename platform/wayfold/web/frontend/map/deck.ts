/** What the map and the cube share: a deck.gl canvas, lines as binary data, and a note on what is drawn. */
import { Deck, type Layer } from "@deck.gl/core";
import { useEffect, useRef, useState } from "preact/hooks";
import { counted, whole } from "../format";
import type { Shapes } from "./shapes";

/** deck.gl uses up a layer once it leaves the map, so a map takes functions that make new ones from the same data. */
export type Layers = (() => Layer)[];

/** `status` is starting, drawn, or why nothing can be. */
export function useDeck() {
  const canvas = useRef<HTMLCanvasElement>(null);
  const deck = useRef<Deck<any> | null>(null);
  const [status, setStatus] = useState("starting");
  useEffect(() => {
    deck.current = new Deck({
      canvas: canvas.current,
      deviceProps: { type: "webgl" },
      pickingRadius: 5,
      // Picking runs between press and release. On a slow GPU it outlasts the usual limit for a click.
      eventRecognizerOptions: { click: { time: 5000 } },
      getCursor: ({ isDragging }) => (isDragging ? "grabbing" : "crosshair"),
      onAfterRender: () => setStatus("drawn"),
      onError: (error) =>
        setStatus(`This cannot be drawn, most often because WebGL is off: ${error.message}`),
    });
    return () => deck.current?.finalize();
  }, []);
  return { canvas, deck, status, failure: !["starting", "drawn"].includes(status) && status };
}

/** The data of a `LineLayer`, from the two ends and the four colour bytes of each segment. */
export function lineData(
  from: Float32Array | Float64Array,
  to: typeof from,
  size: number,
  colours: Uint8Array,
) {
  const attributes = {
    getSourcePosition: { value: from, size },
    getTargetPosition: { value: to, size },
    getColor: { value: colours, size: 4, normalized: true },
  };
  return { length: colours.length / 4, attributes };
}

/** The least and the greatest of nearly all values, so that one wild fix does not shrink the rest. */
export function usualRange(values: ArrayLike<number>): [low: number, high: number] {
  const [sorted, trimmed] = [Float64Array.from(values).sort(), Math.floor(values.length / 2000)];
  return [sorted[trimmed], sorted[sorted.length - 1 - trimmed]];
}

export const drawnCount = ({ names, total, thinned }: Pick<Shapes, "names" | "total" | "thinned">) =>
  `${names.length < total ? `A sample of ${whole(names.length)} of ` : ""}${counted(total, "trajectory")}${thinned ? ", simplified" : ""}`;
