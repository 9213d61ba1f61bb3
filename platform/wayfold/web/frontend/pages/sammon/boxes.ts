/** Boxes on the plane and on the map, and what they hold. */
import { useNumbers } from "../../address";
import { near } from "../../map/camera";
import { fixAt, type Shapes } from "../../map/shapes";
import type { Box } from "../../map/TrajectoryMap";

export const useBox = (name: string) => useNumbers(name, 4) as [Box | null, (box: Box | null) => void];

export const holds = ([west, south, east, north]: Box, [x, y]: number[]) =>
  west <= x && x <= east && south <= y && y <= north;

/** The rows that have a step through a box. */
export function passing(shapes: Shapes, box: Box): Set<number> {
  const found = new Set<number>();
  const middle = (box[0] + box[2]) / 2;
  shapes.owners.forEach((row, piece) => {
    const [first, last] = [shapes.offsets[piece], shapes.offsets[piece + 1] - 1];
    for (let fix = first; fix <= last && !found.has(row); fix++) {
      const [from, to] = [fixAt(shapes, fix), fixAt(shapes, Math.min(fix + 1, last))];
      const shift = [shapes.geographic ? near(from[0], middle) - from[0] : 0, 0];
      // The shares of the step between which it is within the box's range on each axis.
      const within = [0, 1].map((axis) =>
        [box[axis], box[axis + 2]].map((side) => (side - from[axis] - shift[axis]) / (to[axis] - from[axis])),
      );
      const enters = Math.max(0, ...within.map((shares) => Math.min(...shares)));
      if (enters <= Math.min(1, ...within.map((shares) => Math.max(...shares)))) found.add(row);
    }
  });
  return found;
}
