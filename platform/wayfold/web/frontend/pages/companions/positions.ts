/** Objects' positions, frame by frame. */
import type { Schemas } from "../../api/requests";
import { near } from "../../map/camera";
import type { Shapes } from "../../map/shapes";

export type Group = Schemas["TravelledGroup"];

export interface Positions {
  origin: [number, number];
  /** x and y from the origin, for each object of each frame; NaN where it is absent. */
  fixes: Float32Array;
}

export interface Film extends Positions {
  group: Group | null;
  names: string[];
  sampled: boolean;
  absolute: boolean;
  /** Of the whole dataset. */
  period: [number, number];
  start: number;
  step: number;
}

export const lastFrame = (film: Film) => film.fixes.length / 2 / film.names.length - 1;
export const endOf = (film: Film) => film.start + film.step * lastFrame(film);

/** Where an object is at a time, between two frames too. */
export function placeOf(film: Film, object: number, t: number, geographic: boolean): number[] | null {
  const frame = Math.min(Math.max(+((t - film.start) / film.step).toFixed(4), 0), lastFrame(film));
  const [[x0, y0], [x1, y1]] = [Math.floor(frame), Math.ceil(frame)].map((one) =>
    [0, 1].map((axis) => film.origin[axis] + film.fixes[2 * (one * film.names.length + object) + axis]),
  );
  const [x, y] = [x0 + (frame % 1) * ((geographic ? near(x1, x0) : x1) - x0), y0 + (frame % 1) * (y1 - y0)];
  return Number.isNaN(x) ? null : [x, y];
}

/** An object's places in the frames of a period, in which it must be present. They run on across the antimeridian. */
export function trail(
  film: Film,
  object: number,
  start: number,
  end: number,
  geographic: boolean,
): number[][] {
  const places: number[][] = [];
  const [first, last] = [start, end].map((t) => +((t - film.start) / film.step).toFixed(4));
  for (let frame = Math.max(Math.ceil(first), 0); frame <= Math.min(last, lastFrame(film)); frame++) {
    const at = placeOf(film, object, film.start + frame * film.step, geographic);
    if (at) places.push([geographic && places.length ? near(at[0], places.at(-1)![0]) : at[0], at[1]]);
  }
  return places;
}

/** Single points, as a map takes them. */
export function asShapes({ origin, fixes }: Positions, geographic: boolean): Shapes {
  const total = fixes.length / 2;
  const offsets = Int32Array.from({ length: total + 1 }, (_, i) => i);
  const rows = offsets.subarray(0, total);
  return { geographic, origin, fixes, total, thinned: false, names: [], leaves: rows, owners: rows, offsets };
}

export function positionsOf(places: number[][]): Positions {
  const [x, y] = places[0] ?? [0, 0];
  return { origin: [x, y], fixes: Float32Array.from(places.flatMap((at) => [at[0] - x, at[1] - y])) };
}
