/** Trajectories as lines in a box that is centred on 0 and at most 2 wide. */
import type { Colour } from "../../colours";
import { near } from "../../map/camera";
import { lineData, usualRange } from "../../map/deck";
import { type CubeAxis, groundAxis, timeAxis } from "./axes";

export interface Fixes {
  geographic: boolean;
  times: string;
  time: string;
  timezone: string;
  total: number;
  thinned: boolean;
  origin: [number, number, number];
  /** By row, as in `Shapes`. */
  names: string[];
  clusters: Int32Array;
  /** By piece. */
  owners: Int32Array;
  offsets: Int32Array;
  /** x, y and the transformed time of each fix, from the origin. */
  fixes: Float32Array;
}

export interface Scene {
  axes: CubeAxis[];
  /** Half the box's size along each axis. */
  half: number[];
  /** Where a value lies along an axis. */
  place: (axis: number, value: number) => number;
  /** The two ends of each segment, and its row. */
  from: Float32Array;
  to: Float32Array;
  rows: Int32Array;
}

const HALF_HEIGHT = 0.75;
const NARROWEST = 0.4;

export function sceneOf(data: Fixes, shows: (row: number) => boolean): Scene | null {
  const { origin, fixes, offsets, geographic } = data;
  const value = (fix: number, axis: number) =>
    origin[axis] + (geographic && !axis ? near(fixes[3 * fix], 0) : fixes[3 * fix + axis]);
  const ends: number[] = [];
  const rows: number[] = [];
  data.owners.forEach((row, piece) => {
    if (!shows(row)) return;
    const [first, last] = [offsets[piece], offsets[piece + 1] - 1];
    for (let fix = first; fix < Math.max(last, first + 1); fix++) {
      const next = Math.min(fix + 1, last);
      if (geographic && Math.abs(value(fix, 0) - value(next, 0)) > 180) continue;
      ends.push(fix, next);
      rows.push(row);
    }
  });
  if (!rows.length) return null;

  const [x, y, z] = [0, 1, 2].map((axis) => {
    const values = Float64Array.from(ends, (fix) => value(fix, axis));
    const [low, high] = axis < 2 ? usualRange(values) : [values.sort()[0], values.at(-1)!];
    return { low, high, middle: (low + high) / 2, span: high - low };
  });
  const squeeze = geographic ? Math.max(Math.cos((y.middle * Math.PI) / 180), 0.05) : 1;
  const reach = Math.max(x.span * squeeze, y.span) / 2 || (geographic ? 0.001 : 1);
  const half = [x.span * squeeze, y.span].map((span) => Math.max(span / 2 / reach, NARROWEST));
  const axes = [x, y].map(({ middle }, axis) => {
    const out = (half[axis] * reach) / (axis ? 1 : squeeze);
    const title = (geographic ? ["Longitude", "Latitude"] : ["x", "y"])[axis];
    return groundAxis(title, middle - out, middle + out, Math.max(3, 6 * half[axis]));
  });
  axes.push(timeAxis(data, z.low, z.high));
  half.push(HALF_HEIGHT);
  const place = (axis: number, at: number) =>
    half[axis] * ((2 * (at - axes[axis].low)) / (axes[axis].high - axes[axis].low) - 1);
  const [from, to] = [0, 1].map((side) =>
    new Float32Array(3 * rows.length).map((_, i) =>
      place(i % 3, value(ends[2 * Math.floor(i / 3) + side], i % 3)),
    ),
  );
  return { axes, half, place, from, to, rows: Int32Array.from(rows) };
}

/** A scene's segments for a `LineLayer`; with `floor`, their shadows at that height. */
export function segments({ from, to, rows }: Scene, paint: (row: number) => Colour, floor?: number) {
  const colours = new Uint8Array(4 * rows.length).fill(255);
  rows.forEach((row, i) => colours.set(paint(row), 4 * i));
  const lowered = (ends: Float32Array) =>
    floor === undefined ? ends : ends.map((value, i) => (i % 3 === 2 ? floor : value));
  return lineData(lowered(from), lowered(to), 3, colours);
}

/** The segments that have no length, such as single fixes. */
export const dots = ({ from, to, rows }: Scene) =>
  [...rows.keys()]
    .filter((i) => [0, 1, 2].every((axis) => from[3 * i + axis] === to[3 * i + axis]))
    .map((i) => ({ row: rows[i], at: [...from.subarray(3 * i, 3 * i + 3)] as [number, number, number] }));
