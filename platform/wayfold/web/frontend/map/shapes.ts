/** A dataset's trajectories as the map draws them. A row is one drawn trajectory. */
import { useApi } from "../api/hooks";
import { type Dataset, getPacked, isRun, path, type Run, withQuery } from "../api/requests";
import type { Colour } from "../colours";
import { lineData } from "./deck";

export interface Shapes {
  geographic: boolean;
  total: number;
  thinned: boolean;
  origin: [number, number];
  /** By row. */
  names: string[];
  leaves: Int32Array;
  /** By piece: a trajectory has several where it crosses the antimeridian. */
  owners: Int32Array;
  offsets: Int32Array;
  /** x and y of each fix, from the origin. */
  fixes: Float32Array;
}

/** A row's colour, or null to leave it out. */
export type Paint = (row: number) => Colour | null;

const shared = new Map<string, Promise<Shapes>>();

function read(url: string): Promise<Shapes> {
  if (!shared.has(url)) shared.set(url, getPacked(url));
  return shared.get(url)!;
}

/** The trajectories of a dataset, or those that a run saw. Runs on a whole dataset share its answer. */
export function useShapes(of: Run | Dataset) {
  const [dataset, version] = isRun(of) ? [of.dataset, of.dataset_version] : [of.name, of.version];
  const isPart = isRun(of) && of.within;
  return useApi(
    isPart ? path`/runs/${of.name}/map` : withQuery(path`/datasets/${dataset}/map`, { version }),
    { read },
  );
}

export function fixAt({ fixes, origin }: Shapes, fix: number): [number, number] {
  return [origin[0] + fixes[2 * fix], origin[1] + fixes[2 * fix + 1]];
}

/** The painted rows as line segments, and as dots where a trajectory never moves. */
export function segmentsOf(shapes: Shapes, paint: Paint) {
  const { owners, offsets, fixes, origin } = shapes;
  const most = fixes.length / 2;
  const [from, to] = [new Float64Array(2 * most), new Float64Array(2 * most)];
  const [colours, rows] = [new Uint8Array(4 * most).fill(255), new Int32Array(most)];
  const dots: { row: number; at: [number, number]; colour: Colour }[] = [];
  let length = 0;
  owners.forEach((row, piece) => {
    const colour = paint(row);
    if (!colour) return;
    const before = length;
    for (let i = 2 * offsets[piece]; i < 2 * offsets[piece + 1] - 2; i += 2) {
      if (fixes[i] === fixes[i + 2] && fixes[i + 1] === fixes[i + 3]) continue;
      for (let axis = 0; axis < 2; axis++) {
        from[2 * length + axis] = origin[axis] + fixes[i + axis];
        to[2 * length + axis] = origin[axis] + fixes[i + 2 + axis];
      }
      colours.set(colour, 4 * length);
      rows[length++] = row;
    }
    if (length === before) dots.push({ row, at: fixAt(shapes, offsets[piece]), colour });
  });
  const segments = lineData(
    from.subarray(0, 2 * length),
    to.subarray(0, 2 * length),
    2,
    colours.subarray(0, 4 * length),
  );
  return { segments, rows, dots };
}
