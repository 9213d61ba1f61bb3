/** A preview's paths on the map, with its stops as dots. */
import { useCallback, useEffect, useMemo } from "preact/hooks";
import { setParameter } from "../../address";
import type { Schemas } from "../../api/requests";
import { clusterColour, RED, SLATE } from "../../colours";
import type { Shapes } from "../../map/shapes";
import { TrajectoryMap } from "../../map/TrajectoryMap";
import { Key } from "../../parts/facts";

const CAMERA = "sketch";

/** The marks are rows after those of the trajectories. */
function shapesOf({ geographic, total, thinned, paths, owners, marks }: Schemas["Sketch"]): Shapes {
  const drawn = owners.at(-1)! + 1;
  const dots = Array.from({ length: marks.length / 2 }, (_, i) => marks.slice(2 * i, 2 * i + 2));
  const pieces = [...paths, ...dots];
  const origin: [number, number] = [paths[0][0], paths[0][1]];
  const offsets = new Int32Array(pieces.length + 1);
  pieces.forEach((piece, i) => (offsets[i + 1] = offsets[i] + piece.length / 2));
  return {
    geographic,
    total,
    thinned,
    origin,
    offsets,
    names: Array(drawn).fill(""),
    leaves: new Int32Array(drawn),
    owners: Int32Array.from([...owners, ...dots.map((_, i) => drawn + i)]),
    fixes: Float32Array.from(pieces.flat(), (value, i) => value - origin[i % 2]),
  };
}

export function SketchMap({ sketch, inColour }: { sketch: Schemas["Sketch"]; inColour?: boolean }) {
  const shapes = useMemo(() => shapesOf(sketch), [sketch]);
  const drawn = shapes.names.length;
  const paint = useCallback(
    (row: number) => (row >= drawn ? null : inColour ? clusterColour(row) : SLATE),
    [drawn],
  );
  const stops = useCallback((row: number) => (row >= drawn ? RED : null), [drawn]);
  useEffect(() => () => setParameter(CAMERA, null), []);
  return (
    <TrajectoryMap shapes={shapes} paint={paint} stress={stops} cameraName={CAMERA}>
      {!!sketch.marks.length && <Key colour={RED}>stop</Key>}
    </TrajectoryMap>
  );
}
